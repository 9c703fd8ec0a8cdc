"""Muon for the hidden layers and AdamW for the rest.

Ultralytics' MuSGD pairs Muon with SGD, under which the rows of rare classes hardly move, and always
orthogonalises in bfloat16, which most laptops emulate.
"""

from typing import Any

import torch
from torch import Tensor, nn


def orthogonalised(matrix: Tensor) -> Tensor:
    """Bring all singular values near 1 by the Newton-Schulz iteration of Jordan et al. (2024)."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445)
    return matrix


class Muon(torch.optim.AdamW):
    """Groups with `muon=True` take orthogonalised steps of the size that AdamW's would have."""

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in group["params"] if group.get("muon") else ():
                if weight.grad is None:
                    continue
                gradient, weight.grad = weight.grad.flatten(1), None  # AdamW passes over it now
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(gradient))
                momentum.lerp_(gradient, 1 - group["betas"][0])
                update = orthogonalised(gradient.lerp(momentum, group["betas"][0]))
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.add_(update.reshape(weight.shape), alpha=-0.2 * group["lr"] * max(update.shape) ** 0.5)
        return super().step(closure)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # AdamW's version expects a step count in the state of every weight.
        torch.optim.Optimizer.__setstate__(self, state)


def muon_for(model: nn.Module, outputs: list[nn.Module], rate: float, momentum: float, decay: float) -> Muon:
    hidden = [m.weight for m in model.modules() if isinstance(m, nn.Conv2d | nn.Linear) and m not in outputs]
    decayed = [layer.get_parameter("weight") for layer in outputs]
    rest = [weight for weight in model.parameters() if not any(weight is other for other in hidden + decayed)]
    groups: list[dict[str, Any]] = [
        {"params": hidden, "muon": True},
        {"params": decayed},
        {"params": rest, "weight_decay": 0.0, "param_group": "bias"},
    ]
    return Muon(groups, rate, (momentum, 0.99), weight_decay=decay, fused=True)

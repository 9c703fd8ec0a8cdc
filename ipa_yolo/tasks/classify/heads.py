"""The two ways from features to classes: a row of weights for each, or the embedding of its glyphs."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from ipa_yolo.tasks.classify.layers import Flatten
from ipa_yolo.tasks.classify.table import GUESSES, SHARPNESS, STEPS, UNKNOWN_ODDS


class LinearHead(nn.Module):
    def __init__(self, features: int, classes: int) -> None:
        super().__init__()
        self.flatten, self.classify = Flatten(), nn.Linear(features, classes)

    def forward(self, features: Tensor) -> Tensor:
        return self.classify(self.flatten(features)).float()

    def logits(self, outputs: Tensor) -> Tensor:
        return outputs

    def loss(self, outputs: Tensor, labels: Tensor, smoothing: float) -> Tensor:
        return cross_entropy(outputs, labels, label_smoothing=smoothing)

    def answers(self, outputs: Tensor) -> tuple[Tensor, ...]:
        probabilities, classes = outputs.softmax(1).topk(min(2 * GUESSES, self.classify.out_features), 1)
        return classes, probabilities


class CosineHead(nn.Module):
    """Learns only that two pictures of a character belong together. Its classes are filled in afterwards."""

    table: Tensor
    prior: Tensor
    is_complete: Tensor  # between epochs the table holds only the classes of the validation set

    def __init__(self, features: int, classes: int, width: int = 128) -> None:
        super().__init__()
        self.project = nn.Sequential(Flatten(), nn.Linear(features, width, bias=False), nn.BatchNorm1d(width))
        self.register_buffer("table", torch.zeros(classes, width, dtype=torch.int8))
        self.register_buffer("prior", torch.zeros(classes))
        self.register_buffer("is_complete", torch.tensor(False))

    def forward(self, features: Tensor) -> Tensor:
        return normalize(self.project(features).float())

    def logits(self, outputs: Tensor) -> Tensor:
        return torch.addmm(self.prior, outputs, self.table.float().T, alpha=SHARPNESS / STEPS)

    def loss(self, outputs: Tensor, labels: Tensor, _smoothing: float) -> Tensor:
        """Each picture has to pick out another of its character from the batch."""
        itself = torch.eye(len(labels), dtype=torch.bool, device=labels.device)
        partners = (labels[:, None] == labels) & ~itself
        with torch.autocast(outputs.device.type, enabled=False):
            likelihoods = (SHARPNESS * outputs @ outputs.T).masked_fill(itself, -1e4).log_softmax(1)
        losses = -(likelihoods * partners).sum(1) / partners.sum(1).clamp(min=1)
        return losses.sum() / partners.any(1).sum().clamp(min=1)

    def answers(self, outputs: Tensor) -> tuple[Tensor, ...]:
        logits, classes = self.logits(outputs).topk(min(GUESSES, len(self.prior)), 1)
        return classes, logits.exp() / (logits.exp().sum(1, keepdim=True) + UNKNOWN_ODDS), outputs

"""Get the most from a CPU: Ultralytics leaves a core idle there, and has no mixed precision."""

import ctypes
import math
import platform

import torch

from ipa_yolo.reader.threads import process_context, usable_cores
from ipa_yolo.tasks import REQUESTED_THREADS

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def use_all_cores() -> None:
    torch.set_num_threads(int(REQUESTED_THREADS) if REQUESTED_THREADS.isdigit() else usable_cores())


def tune_for_training() -> None:
    use_all_cores()
    torch.set_flush_denormal(True)
    if platform.libc_ver()[0] == "glibc":
        # Otherwise every step returns its activations to the kernel and faults them in again.
        for option in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(option, 1 << 30)


def rendering_workers() -> int:
    return math.ceil(usable_cores() / 8) if process_context().get_start_method() == "fork" else 0


def half_precision(device: torch.device, wanted: bool) -> torch.autocast:
    """Autocast to bfloat16 where the processor has instructions for it; emulation is slower than fp32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=wanted and native)

"""Kraken's line recogniser as a rival, on our rendered text. Run it in an environment with kraken 7.1.1 and ipa-yolo.

Kraken's pins stop at Python 3.13, so it needs pip's --no-deps and --ignore-requires-python.

rival.py train MODEL MINUTES DEVICE   Kraken's layers, codec and loss, on lines that are drawn as it trains
rival.py score MODEL SHARED           its errors on the real sets, with the lines that our layout finds

Like our detector, it has one class for all hanzi.
"""

import subprocess
import sys
import unicodedata
from collections.abc import Iterator
from itertools import batched, count, groupby
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import perf_counter

import cv2
import numpy as np
import torch
from kraken.lib.codec import PytorchCodec
from kraken.lib.vgsl import TorchVGSLModel

from ipa_yolo import Reader, alphabet
from ipa_yolo.data.dataset import open_dataset
from ipa_yolo.data.transcribed import transcribed_pages
from ipa_yolo.reader.load import load_pages
from ipa_yolo.reader.prepare import flatten_light
from ipa_yolo.sample import TEXT_SIZE, Label, Sample
from ipa_yolo.tasks.processor import tune_for_training

ABOVE, BELOW = 1.2, 0.55  # ems of a line, from its baseline
HEIGHT, BATCH, RATE, WARM_UP = 48, 8, 2e-3, 100
# Kraken's default network, for lines of 120 pixels, would get a few hundred steps on a CPU. This one is smaller.
LAYERS = f"1,{HEIGHT},0,1 Cr3,3,32 Mp2,2 Cr3,3,64 Mp2,2 S1(1x0)1,3 Lbx100"
CODEC = PytorchCodec("".join(sorted(set("".join(alphabet.SYMBOLS) + alphabet.UNREAD_HANZI + " "))))


def network() -> TorchVGSLModel:
    return TorchVGSLModel(vgsl=f"[{LAYERS} O1c{CODEC.max_label + 1}]")


def cut_line(grey: np.ndarray, boxes: np.ndarray, baselines: np.ndarray, em: float) -> np.ndarray:
    """Straightened along its baseline."""
    centres, step = (boxes[:, 0] + boxes[:, 2]) / 2, (ABOVE + BELOW) * em / HEIGHT
    x = np.arange(boxes[:, 0].min() - 0.25 * em, boxes[:, 2].max() + 0.25 * em, step)
    degree = min(int(np.ptp(centres) / (6 * em)), 2, len(boxes) - 1)
    y = np.polyval(np.polyfit(centres, baselines, degree), x) - ABOVE * em + step * np.arange(HEIGHT)[:, None]
    places = np.broadcast_to(x, y.shape).astype(np.float32), y.astype(np.float32)
    return cv2.remap(grey, *places, cv2.INTER_LINEAR, borderValue=(255,))


def lines_of(tile: Sample) -> Iterator[tuple[np.ndarray, str]]:
    lines: list[list[Label]] = []
    for label in (label for label in tile.labels if label.symbol not in alphabet.UNDERLINES):
        if not lines or label.baseline - lines[-1][-1].baseline > 0.4 * TEXT_SIZE:
            lines.append([])
        lines[-1].append(label)
    for line in lines:
        own = Sample.of(tile.image, line)
        text = "".join(" " * int(label.starts_word) + label.symbol for label in line).strip()
        yield cut_line(tile.image, own.boxes, own.setting[:, 0], own.text_size), alphabet.mask_hanzi(text)


def batches() -> Iterator[tuple[tuple[np.ndarray, str], ...]]:
    """Of lines of like length, so that no time goes into padding."""
    tiles = open_dataset("ipa").split("train")
    for start in count(0, 64):
        lines = [line for index in range(start, start + 64) for line in lines_of(tiles[index])]
        own = list(batched(sorted(lines, key=lambda line: -line[0].shape[1]), BATCH, strict=False))
        yield from Random(start).sample(own, len(own))


def outputs(model: TorchVGSLModel, lines: list[np.ndarray], device: str) -> tuple[torch.Tensor, torch.Tensor]:
    """Log probabilities as (step, line, class), and the steps of each line. The longest line comes first."""
    ink = np.stack([np.pad(255 - line, ((0, 0), (0, lines[0].shape[1] - line.shape[1]))) for line in lines])
    images = torch.from_numpy(ink)[:, None].to(device) / 255
    logits, steps = model(images, torch.tensor([line.shape[1] for line in lines]))
    return logits.squeeze(2).log_softmax(1).permute(2, 0, 1), steps


def train(path: Path, minutes: float, device: str) -> None:
    model = network()
    model.init_weights()
    optimizer, start = torch.optim.AdamW(model.to(device).train().parameters(), RATE), perf_counter()
    tune_for_training()
    for step, lines in enumerate(batches(), 1):
        if (left := 1 - (perf_counter() - start) / (60 * minutes)) <= 0:
            break
        optimizer.param_groups[0]["lr"] = RATE * min(step / WARM_UP, 1, 2 * left)
        likelihoods, steps = outputs(model, [image for image, _ in lines], device)
        codes = [CODEC.encode(text) for _, text in lines]
        lengths = torch.tensor([*map(len, codes)])
        loss = model.criterion(likelihoods, torch.cat(codes).to(device), steps, lengths)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        if step % 200 == 1:
            print(f"{step * BATCH} lines, loss {loss.item() / lengths.sum():.3f} a character", flush=True)
    torch.save({key: value.half().cpu() for key, value in model.state_dict().items()}, path)


@torch.inference_mode()
def score(path: Path, shared: Path) -> None:
    model, reader = network().eval(), Reader()
    model.load_state_dict(torch.load(path, weights_only=True))

    def read(image: np.ndarray) -> str:
        best = outputs(model, [image], "cpu")[0][:, 0].argmax(1)
        labels = [(label, 0, 0, 1) for label, _ in groupby(best.tolist()) if label]
        return unicodedata.normalize("NFC", "".join(found[0] for found in CODEC.decode(labels)))

    for folder in sorted(set((shared / "real").glob("*/")) - {shared / "real/chinese-books"}):
        with TemporaryDirectory() as output:
            for file in transcribed_pages(folder):
                page = reader.read_page(image := next(load_pages(file)))
                glyphs, grey = page.glyphs, flatten_light(image.grey, float(np.median(page.glyphs.sizes)))
                # Cells are read one by one, as a segmenter would give them.
                parts = (part for block in page.blocks if block.kind != "figure" for part in block.cells or [block])
                lines = (line for part in parts for line in part.lines)
                images = (
                    cut_line(grey, glyphs.boxes[n.rows], glyphs.baselines[n.rows], page.size_of(n)) for n in lines
                )
                Path(output, f"{file.stem}.txt").write_text("\n".join(map(read, images)), encoding="utf-8")
            report = subprocess.check_output([sys.executable, shared / "tools/score", folder, output], text=True)
        print(folder.name, report.splitlines()[-1], flush=True)


if __name__ == "__main__":
    command, weights, *rest = sys.argv[1:]
    train(Path(weights), float(rest[0]), rest[1]) if command == "train" else score(Path(weights), Path(rest[0]))

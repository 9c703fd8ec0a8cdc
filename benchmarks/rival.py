"""Kraken's line recogniser as a rival, on our rendered text. Run it in an environment with kraken 7.1.1 and ipa-yolo.

rival.py train MODEL MINUTES DEVICE   Kraken's default network, codec and loss, on lines that are drawn as it trains
rival.py score MODEL SHARED           its errors on the real sets, with the lines that our layout finds

Like our detector, it has one class for all hanzi.
"""

import subprocess
import sys
import unicodedata
from collections.abc import Iterator
from itertools import count, groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import cv2
import numpy as np
import torch
from kraken.configs import VGSLRecognitionTrainingConfig
from kraken.lib.codec import PytorchCodec
from kraken.lib.vgsl import TorchVGSLModel
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from ipa_yolo import Reader, alphabet
from ipa_yolo.data.dataset import open_dataset
from ipa_yolo.data.transcribed import transcribed_pages
from ipa_yolo.reader.load import load_pages
from ipa_yolo.reader.prepare import flatten_light
from ipa_yolo.sample import TEXT_SIZE, Label, Sample

ABOVE, BELOW = 1.2, 0.55  # ems of a line, from its baseline
HEIGHT, WIDTH, KRAKEN_HEIGHT = 56, 336, 120
BATCH, RATE, WARM_UP = 64, 1e-3, 100
CODEC = PytorchCodec("".join(sorted(set("".join(alphabet.SYMBOLS) + alphabet.UNREAD_HANZI + " "))))


def network() -> TorchVGSLModel:
    return TorchVGSLModel(vgsl=f"{VGSLRecognitionTrainingConfig().spec[:-1]} O1c{CODEC.max_label + 1}]")


def cut_line(grey: np.ndarray, boxes: np.ndarray, baselines: np.ndarray, em: float) -> np.ndarray:
    """Straightened along its baseline, at the size at which our detector sees it."""
    centres, step = (boxes[:, 0] + boxes[:, 2]) / 2, (ABOVE + BELOW) * em / HEIGHT
    x = np.arange(boxes[:, 0].min() - 0.25 * em, boxes[:, 2].max() + 0.25 * em, step)
    degree = min(int(np.ptp(centres) / (6 * em)), 2, len(boxes) - 1)
    y = np.polyval(np.polyfit(centres, baselines, degree), x) - ABOVE * em + step * np.arange(HEIGHT)[:, None]
    places = np.broadcast_to(x, y.shape).astype(np.float32), y.astype(np.float32)
    return cv2.remap(grey, *places, cv2.INTER_LINEAR, borderValue=(255,))


def lines_of(tile: Sample) -> Iterator[tuple[np.ndarray, str]]:
    lines: list[list[Label]] = []
    for label in tile.labels:
        if not lines or label.baseline - lines[-1][-1].baseline > 0.4 * TEXT_SIZE:
            lines.append([])
        lines[-1] += [label] * (label.symbol not in alphabet.UNDERLINES)
    for line in filter(None, lines):
        own = Sample.of(tile.image, line)
        text = "".join(" " * int(label.starts_word) + label.symbol for label in line).strip()
        yield cut_line(tile.image, own.boxes, own.setting[:, 0], own.text_size), alphabet.mask_hanzi(text)


class Lines(IterableDataset):
    def __iter__(self) -> Iterator[tuple[torch.Tensor, ...]]:
        cv2.setNumThreads(0)
        worker, tiles, lines = get_worker_info(), open_dataset("ipa").split("train"), []
        for index in count(worker.id, worker.num_workers):
            lines += [line for line in lines_of(tiles[index]) if line[0].shape[1] <= 1.3 * WIDTH]
            if len(lines) >= BATCH:
                lines.sort(key=lambda line: -line[0].shape[1])
                width, codes = int(1.3 * WIDTH), [CODEC.encode(text) for _, text in lines[:BATCH]]
                images = [np.pad(255 - image, ((0, 0), (0, width - image.shape[1]))) for image, _ in lines[:BATCH]]
                # Kraken wants its longest line to fill the batch.
                widths = torch.tensor([width, *(image.shape[1] for image, _ in lines[1:BATCH])])
                yield torch.from_numpy(np.stack(images)), widths, torch.cat(codes), torch.tensor([*map(len, codes)])
                lines = lines[BATCH:]


def outputs(model: TorchVGSLModel, ink: torch.Tensor, widths: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Log probabilities as (step, line, class), and the steps of each line."""
    scale = KRAKEN_HEIGHT / HEIGHT
    size = KRAKEN_HEIGHT, int(ink.shape[2] * scale)
    images = torch.nn.functional.interpolate(ink[:, None] / 255, size, mode="bilinear")
    logits, steps = model(images, (widths * scale).long())
    return logits.squeeze(2).float().log_softmax(1).permute(2, 0, 1), steps


def train(path: Path, minutes: float, device: str) -> None:
    model = network()
    model.init_weights()
    optimizer, start = torch.optim.AdamW(model.to(device).train().parameters(), RATE), perf_counter()
    for step, (ink, widths, codes, lengths) in enumerate(
        DataLoader(Lines(), None, num_workers=2, multiprocessing_context="fork"), 1
    ):
        if (left := 1 - (perf_counter() - start) / (60 * minutes)) <= 0:
            break
        optimizer.param_groups[0]["lr"] = RATE * min(step / WARM_UP, 1, 2 * left)
        likelihoods, steps = outputs(model, ink.to(device), widths)
        loss = model.criterion(likelihoods, codes.to(device), steps, lengths)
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
        best = outputs(model, torch.from_numpy(255 - image)[None], torch.tensor([image.shape[1]]))[0][:, 0].argmax(1)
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

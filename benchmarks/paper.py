"""The YOLO-IPA paper's comparison, on datasets/zihui.yaml. Usage: paper.py RUNS [--help].

Entries that are finished in the folder RUNS are not repeated.
"""

import argparse
import json
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from statistics import mean
from time import process_time

import numpy as np
from environments import python_with

from ipa_yolo.data.dataset import open_dataset
from ipa_yolo.data.lines import as_glyphs
from ipa_yolo.data.store import store_dataset
from ipa_yolo.evaluate.boxes import BoxErrors
from ipa_yolo.reader.detector import detect
from ipa_yolo.reader.prepare import flatten_light
from ipa_yolo.sample import Label, Sample

Finder = Callable[[np.ndarray], list[list]]  # rows of symbol, left, top, right, bottom and confidence
STOCK = "stock YOLO11n"
# The recipe of each entry, and what it changes. A name with a seed stands for one row of the table.
ENTRIES: dict[str, tuple[str, dict]] = {
    **{f"ours, seed {seed}": ("ipa", {"seed": seed}) for seed in range(3)},
    **{f"ours with a square grid, seed {seed}": ("ipa", {"seed": seed, "stride_x": 8}) for seed in range(3)},
    "our head on the YOLO11n backbone": ("ipa", {"model": "yolo11n-ipa.yaml"}),
    "the paper's network": ("ipa-paper", {}),
    "plain YOLOv2": ("ipa-paper", {"stride_x": 16, "stride_y": 16}),
    STOCK: ("", {}),
}
MEASURES = ("accuracy_large", "accuracy_small", "precision", "map50", "map50_95")
TIMED_CELLS = 12


def trained_plugin(name: str, keys: dict) -> Callable[[str], Finder]:
    import torch

    from ipa_yolo.tasks.checkpoint import load_checkpoint
    from ipa_yolo.tasks.model import train_recipe
    from ipa_yolo.tasks.torch_network import TorchNetwork

    recipe, changes = ENTRIES[name]
    model = load_checkpoint(train_recipe(recipe, keys | changes | {"imgsz": 256}) / "weights/last.pt")[0]

    def on(device: str) -> Finder:
        network = TorchNetwork(model, torch.device(device))

        def find(image: np.ndarray) -> list[list]:
            glyphs = detect(network, flatten_light(image))
            rows = np.column_stack([glyphs.boxes, glyphs.confidence]).tolist()
            return [[symbol, *row] for symbol, row in zip(glyphs.symbols, rows, strict=True)]

        return find

    return on


def trained_stock(keys: dict) -> Callable[[str], Finder]:
    """At twice the size, like YOLOv2, and without the augmentations that change what a text says."""
    import ipa_yolo.tasks  # noqa: F401, I001 (keeps Ultralytics offline)
    from ultralytics import YOLO

    model = YOLO("yolo11n.yaml")
    model.train(**keys, imgsz=512, rect=True, fliplr=0, mosaic=0, scale=0.1, amp=False, cache="ram", patience=0)
    weights = model.trainer.last

    def on(device: str) -> Finder:
        own = YOLO(weights)

        def find(image: np.ndarray) -> list[list]:
            (result,) = own.predict(np.dstack([image] * 3), device=device, verbose=False)
            return [[own.names[int(row[5])], *row[:5]] for row in result.boxes.data.tolist()]

        return find

    return on


def run_entry(name: str, runs: Path, minutes: float, device: str) -> None:
    import torch

    keys = {"data": str(runs / "training/data.yaml"), "time": minutes / 60, "device": device, "workers": 0}
    keys |= {"project": str(runs), "name": name, "exist_ok": True, "val": False, "save": False, "plots": False}
    on = trained_stock(keys) if name == STOCK else trained_plugin(name, keys)
    images = [entry.sample.image for entry in open_dataset(runs / "cells").entries() if entry.split == "val"]
    found = list(map(on(device), images))
    (find := on("cpu"))(images[0])
    torch.set_num_threads(1)
    start = process_time()
    for image in images[:TIMED_CELLS]:
        find(image)
    epochs = len((runs / name / "results.csv").read_text().splitlines()) - 1
    result = {"seconds": (process_time() - start) / TIMED_CELLS, "epochs": epochs, "found": found}
    (runs / f"{name}.json").write_text(json.dumps(result))


def scored(result: dict, truths: list[Sample]) -> dict[str, float]:
    errors = BoxErrors()
    for truth, rows in zip(truths, result["found"], strict=True):
        glyphs = as_glyphs(Sample.of(truth.image, [Label(*row[:5]) for row in rows]))
        errors.add(truth, replace(glyphs, presence=np.array([row[5] for row in rows])))
    return errors.report() | {"seconds": result["seconds"], "epochs": result.get("epochs", 0)}


def print_table(runs: Path) -> None:
    truths = [entry.sample for entry in open_dataset(runs / "cells").entries() if entry.split == "val"]
    rows = defaultdict(list)
    for file in sorted(runs.glob("*.json"), key=lambda file: (*ENTRIES, file.stem).index(file.stem)):
        rows[file.stem.split(", seed")[0]].append(scored(json.loads(file.read_text()), truths))
    print("| Entry | Large | Small | Precision | mAP50 | mAP50-95 | ms a cell | Epochs |\n" + "|---" * 8 + "|")
    for name, seeds in rows.items():
        cells = []
        for measure in MEASURES:
            values = [100 * (seed[measure] or 0) for seed in seeds]
            spread = f" ({min(values):.2f} to {max(values):.2f})" * (len(seeds) > 1 and "accuracy" in measure)
            cells.append(f"{mean(values):.2f}{spread}")
        seconds, epochs = (mean(seed[key] for seed in seeds) for key in ("seconds", "epochs"))
        print(f"| {name} | {' | '.join(cells)} | {1000 * seconds:.0f} | {f'{epochs:.0f}' if epochs else ''} |")


def store_cells(runs: Path) -> None:
    """The trainers get no test cell: where they insist on validating, they do so on a few of their own."""
    entries, names = list((dataset := open_dataset("zihui")).entries()), dataset.names
    training = [entry for entry in entries if entry.split == "train"]
    store_dataset(runs / "cells", entries, names)
    store_dataset(runs / "training", training + [entry._replace(split="val") for entry in training[:4]], names)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=lambda path: Path(path).resolve())
    parser.add_argument("--minutes", type=float, default=15, help="of training for each network")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--at-once", type=int, default=1, help="networks that train at once, at most one a core")
    parser.add_argument("--only", choices=("networks", "classical", *ENTRIES))
    options = parser.parse_args()
    runs = options.runs
    if not (runs / "training").exists():
        store_cells(runs)
    if options.only in ENTRIES:
        return run_entry(options.only, runs, options.minutes, options.device)

    def train_in_turn(slot: int) -> None:
        """On cores of its own, so that an entry with more processes gets no more time."""
        os.sched_setaffinity(0, own := cores[slot :: options.at_once])  # of this thread, and what it starts
        for name in waiting:
            with (runs / f"{name}.log").open("w") as log:
                command, threads = [sys.executable, *sys.argv, "--only", name], {"OMP_NUM_THREADS": str(len(own))}
                subprocess.run(command, env=os.environ | threads, stdout=log, stderr=log, check=True)

    cores = sorted(os.sched_getaffinity(0))
    waiting = iter([name for name in ENTRIES if not (runs / f"{name}.json").exists()])
    if options.only != "classical":
        with ThreadPoolExecutor(options.at_once) as pool:
            list(pool.map(train_in_turn, range(options.at_once)))
    if options.only != "networks":
        python = python_with(runs / "classical", "opencv-contrib-python-headless<5", "scikit-learn", "pyyaml")
        subprocess.run([python, Path(__file__).with_name("classical.py"), runs], check=True)
    print_table(runs)


if __name__ == "__main__":
    main()

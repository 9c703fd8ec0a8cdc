"""Train the classifiers of the papers. Usage: classifiers.py mnist|digits|hanzi|ablation RUNS [KEY=VALUE ...].

The first two need data=MNIST, as imported. Runs that are finished in the folder RUNS are not repeated.
"""

import csv
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean

import yaml
from matplotlib.figure import Figure
from timing import COMMAND

from ipa_yolo.config import find_yaml

ACCURACY = "metrics/accuracy_top1"
ABLATIONS = {
    "all-three": [],
    "no-augmentation": ["degrees=0", "translate=0", "scale=0", "shear=0", "ripple=0"],
    "no-batch-norm": ["batch_norm=False"],
    "adam-only": ["sgd_after=1"],
    "sgd-only": ["optimizer=SGD", "momentum=0.9", "sgd_after=1"],
}


def trained(run: Path, recipe: str, *keys: str) -> dict[str, list[float]]:
    """The columns of the run's results.csv."""
    if not list(run.glob("weights/*.onnx")):
        place = [f"project={run.parent}", f"name={run.name}", "exist_ok=True", "plots=False"]
        subprocess.run([COMMAND, "train", recipe, *place, *keys], check=True, capture_output=True)
    with (run / "results.csv").open() as file:
        rows = list(csv.DictReader(file))
    return {name: [float(row[name]) for row in rows] for name in rows[0]}


def spread(values: list[float]) -> str:
    return f"{mean(values):.2%} ({min(values):.2%} to {max(values):.2%})"


def mnist(runs: Path, keys: list[str]) -> None:
    best = trained(runs / "mnist", "mnist", *keys)
    print(f"mnist: {best[ACCURACY][-1]:.2%} in {best['time'][-1] / 60:.1f} minutes", flush=True)


def digits(runs: Path, keys: list[str]) -> None:
    figure = Figure((9, 3.2), layout="constrained")
    losses, accuracies = figure.subplots(1, 2)
    for recipe, colour in (("model-a", "C0"), ("lenet5", "C1")):
        seeds = [trained(runs / f"{recipe}-{seed}", recipe, *keys, f"seed={seed}") for seed in range(3)]
        first, last = ([run[ACCURACY][epoch] for run in seeds] for epoch in (0, -1))
        print(f"{recipe}: {spread(last)}, seed 0 {last[0]:.2%}; after one epoch {spread(first)}", flush=True)
        for run in seeds:
            losses.plot(run["epoch"], run["train/loss"], colour, linewidth=0.8, label=recipe * (run is seeds[0]))
            accuracies.plot(run["epoch"], run[ACCURACY], colour, linewidth=0.8)
    losses.set(xlabel="epoch", ylabel="training loss", yscale="log")
    accuracies.set(xlabel="epoch", ylabel="test accuracy", ylim=(0.95, 1))
    losses.legend()
    figure.savefig(runs / "digits.png")


def hanzi(runs: Path, keys: list[str]) -> None:
    print(f"googlenet: {trained(runs / 'googlenet', 'googlenet', *keys)[ACCURACY][-1]:.2%}", flush=True)
    worn = yaml.safe_load(find_yaml("hanzi-common", "datasets").read_bytes())
    worn["render"]["val"]["wear"] = 1
    (runs / "worn.yaml").write_text(yaml.safe_dump(worn))
    report = subprocess.check_output([COMMAND, "eval", runs / "worn.yaml", "--model", runs / "googlenet", "--json"])
    print(f"googlenet on worn print: {json.loads(report)['accuracy_top1']:.2%}", flush=True)


def ablation(runs: Path, keys: list[str]) -> None:
    def without(name: str) -> dict[str, list[float]]:
        return trained(runs / name, "googlenet", "time=0.17", "fraction=0.25", "val=False", *keys, *ABLATIONS[name])

    # At once, so that whatever else the machine does slows them all alike.
    with ThreadPoolExecutor(len(ABLATIONS)) as pool:
        for name, run in zip(ABLATIONS, pool.map(without, ABLATIONS), strict=True):
            print(f"{name}: {run[ACCURACY][-1]:.2%} after {len(run['epoch'])} quarter epochs")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (mnist, digits, hanzi, ablation)}
    parts[sys.argv[1]](Path(sys.argv[2]).resolve(), sys.argv[3:])

"""Measure the correction loop.

corrections.py adapt SHARED OUT SET   adapt on two pages of a set, and score its third page and the other sets
corrections.py tasks                  send 1,000 tasks to the server of `label start`, and get them back
"""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, time_ns

import numpy as np
from accuracy import scores
from timing import COMMAND

from ipa_yolo.data.dataset import open_dataset
from ipa_yolo.data.transcribed import transcribed_pages


def timed(*arguments: str | Path) -> None:
    start = perf_counter()
    subprocess.run([COMMAND, *arguments], check=True, stderr=subprocess.DEVNULL)
    print(f"{' '.join(map(str, arguments[:2]))}: {perf_counter() - start:.0f} s", flush=True)


def adapt(shared: Path, output: Path, name: str) -> None:
    pages = list(transcribed_pages(shared / "real" / name).items())
    for folder, own in (("two", pages[:2]), ("third", pages[2:3]), ("unseen", pages[2:])):
        (output / folder).mkdir(parents=True, exist_ok=True)
        for file in (*(file for pair in own for file in pair), *(shared / "real" / name).glob("unscored.txt")):
            shutil.copyfile(file, output / folder / file.name)
    if not (output / "model").exists():
        timed("adapt", output / "two", "-o", output / "model")
    others = [path for path in sorted((shared / "real").iterdir()) if path.is_dir() and path.name != name]
    for folder in (output / "third", output / "unseen", *others):
        before, after = (scores(shared, folder, options) for options in ([], ["--model", str(output / "model")]))
        print(
            folder.name,
            *(f"{key} {before[key]:.2%} -> {after[key]:.2%}" for key in ("bag", "ipa", "han") if key in after),
            sep="  ",
        )


def tasks(folder: Path) -> None:
    project = ["--project", f"benchmark {time_ns()}"]
    timed("data", "synth", "-o", folder / "sent", "--count", "910", "--width", "256")
    timed("label", "push", folder / "sent", *project)
    timed("label", "pull", "-o", folder / "back", *project)
    whole = 0
    for sent, back in zip(*(open_dataset(folder / name).entries() for name in ("sent", "back")), strict=True):
        first, second = (
            sorted(e.sample.labels, key=lambda label: (label.symbol, *np.round(label.box, 1))) for e in (sent, back)
        )
        same = [a.symbol for a in first] == [b.symbol for b in second] and np.allclose(
            [a[1:] for a in first], [b[1:] for b in second], atol=0.01
        )
        whole += same and sent._replace(sample=None) == back._replace(sample=None)
    print(f"{whole} images came back whole")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        adapt(Path(sys.argv[2]), Path(sys.argv[3]), sys.argv[4]) if sys.argv[1] == "adapt" else tasks(Path(scratch))

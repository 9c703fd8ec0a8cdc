"""Measure `browse` and `curate`.

curation.py browse SHARED   the time until 25 and 100 pages are ready to browse
curation.py swaps DATA      swap 2% of a dataset's labels, plant copies, and count what `curate` finds
"""

import json
import os
import signal
import subprocess
import sys
from itertools import cycle
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import perf_counter

import cv2
from timing import COMMAND

from ipa_yolo.data.dataset import open_dataset
from ipa_yolo.data.store import store_dataset
from ipa_yolo.data.transcribed import transcribed_pages
from ipa_yolo.sample import Sample

PAIRS = ("aɑ", "oɔ", "nŋ", "eə", "il", "uv", "sʂ", "tf", "⁵³", "²⁴", ",.", "ɛe", "hb", "ce", "49", "35", "17")
LOOK_ALIKES = {a: b for pair in PAIRS for a, b in (pair, pair[::-1])}


def browse(shared: Path, folder: Path) -> None:
    for count in (25, 100):
        (pages := folder / str(count)).mkdir()
        for index, (page, truth) in zip(range(count), cycle(transcribed_pages(shared / "real").items())):
            # Each copy differs, so that no reading can be reused.
            (pages / f"{index}{page.suffix}").write_bytes(page.read_bytes() + b"\n" * (index + 1))
            (pages / f"{index}.gt.txt").write_bytes(truth.read_bytes())
        for run in ("first", "second"):
            start, environment = perf_counter(), os.environ | {"XDG_DATA_HOME": str(folder)}
            with subprocess.Popen(
                [COMMAND, "browse", pages, "--port", "0"], stdout=subprocess.PIPE, env=environment
            ) as app:
                assert app.stdout.readline().startswith(b"Open")
                print(f"{count} pages, {run} run: {perf_counter() - start:.0f} s", flush=True)
                app.send_signal(signal.SIGINT)


def swaps(data: str, folder: Path) -> None:
    """Half of the swaps are for a look-alike, where the symbol has one."""
    rng, entries, swapped = Random(0), [], set()
    for entry in open_dataset(data).entries():
        labels = entry.sample.labels
        for row, label in enumerate(labels):
            other = (rng.random() < 0.5 and LOOK_ALIKES.get(label.symbol)) or rng.choice(entry.sample.symbols)
            if rng.random() < 0.022 and other != label.symbol:
                labels[row] = label._replace(symbol=other)
                swapped.add((f"{entry.split}/{entry.name}", row + 1))
        entries.append(entry._replace(sample=Sample.of(entry.sample.image, labels)))
    planted = []
    for number, entry in enumerate(rng.sample(entries, min(6, len(entries)))):
        grey = entry.sample.image
        copy = (grey, cv2.resize(grey, None, fx=0.7, fy=0.7, interpolation=cv2.INTER_AREA), grey[3:, 5:] // 2 + 90)[
            number % 3
        ]
        name = f"copy{number}.{'jpg' if number % 3 else 'png'}"
        entries.append(entry._replace(split="test", name=name, sample=Sample.of(copy, []), original=None))
        planted.append({f"{entry.split}/{entry.name}", f"test/{name}"})
    store_dataset(folder / "set", entries)
    start = perf_counter()
    subprocess.run(
        [COMMAND, "curate", folder / "set", "-o", folder / "out", "--no-app"], check=True, capture_output=True
    )
    report = json.loads((folder / "out/report.json").read_text(encoding="utf-8"))
    found = swapped & {(each["image"], each["box"]) for each in report["suspects"]}
    print(f"{len(found) / len(swapped):.1%} of {len(swapped)} swaps among {report['labels']} labels")
    leaks = sum(set(group) in planted for group in report["leaks"])
    print(f"{leaks} of {len(planted)} copies; {len(report['duplicates'])} groups; {perf_counter() - start:.0f} s")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        browse(Path(sys.argv[2]), Path(scratch)) if sys.argv[1] == "browse" else swaps(sys.argv[2], Path(scratch))

"""Measure the generator.

handwriting.py run HAND RUN PYTHON   its figures, its speed, and its legibility by the RapidOCR that PYTHON has
handwriting.py parts HAND RUNS       the paper's network beside the plain one, and without each of its changes
"""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from classifiers import trained
from timing import COMMAND, seconds

from ipa_yolo.handwriting.writer import Writer
from ipa_yolo.reader.network import OnnxNetwork
from ipa_yolo.synth.characters import character_set

# Its recogniser alone, on one character at a time, so that no context helps it.
RAPID = """
import sys, numpy as np
from rapidocr_onnxruntime import RapidOCR
pictures = [np.pad(picture, 6, constant_values=255)[..., None].repeat(3, 2) for picture in np.load(sys.argv[1])]
print("\\n".join(text for text, _ in RapidOCR().text_rec(pictures)[0]))
"""
SMALL = ["imgsz=64", "width=8", "blocks=3", "lr0=0.001", "fraction=200", "time=0.09", "val=False"]
PARTS = {
    "paper": ["cyclegan-paper"],
    "plain": ["cyclegan-plain"],
    "transposed": ["cyclegan-paper", "upsampling=transposed"],
    "relu": ["cyclegan-paper", "activation=relu"],
    "no-tv": ["cyclegan-paper", "tv=0"],
}


def evaluated(hand: str, run: Path) -> dict[str, float]:
    return json.loads(subprocess.check_output([COMMAND, "eval", hand, "--model", run, "--json"]))


def measure(hand: str, run: Path, python: str, scratch: Path) -> None:
    from ipa_yolo.handwriting.glyphs import font_glyphs, source_face
    from ipa_yolo.tasks.generate.measures import character_sets, generated

    print(evaluated(hand, run))
    network = OnnxNetwork(run)
    characters = character_sets(font := network.metadata["font"])[1]
    np.save(scratch / "made.npy", generated(network, font_glyphs(source_face(font), characters, network.crop_size)))
    read = subprocess.check_output([python, "-c", RAPID, scratch / "made.npy"], text=True).split("\n")
    print(f"RapidOCR reads {np.mean([a.strip() == b for a, b in zip(read, characters, strict=False)]):.1%}")
    for count in (10, 1000):
        text = character_set("common")[:count]
        command = partial(
            subprocess.run,
            [COMMAND, "generate", text, "--model", run, "-o", scratch / "a.png"],
            check=True,
            capture_output=True,
        )
        times = seconds(command, 1), seconds(partial(Writer(run).page, text), 1)
        print("{} characters: command {:.2f} s, Python {:.2f} s".format(count, *times))


def parts(hand: str, runs: Path) -> None:
    def train(name: str) -> int:
        return len(trained(runs / name, *PARTS[name], f"data={hand}", *SMALL)["epoch"])

    # At once, so that whatever else the machine does slows them all alike.
    with ThreadPoolExecutor(len(PARTS)) as pool:
        epochs = list(pool.map(train, PARTS))
    for name, count in zip(PARTS, epochs, strict=True):
        print(name, f"{count * 200} pairs", evaluated(hand, runs / name))


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        place = Path(sys.argv[3]).resolve()
        measure(sys.argv[2], place, sys.argv[4], Path(folder)) if sys.argv[1] == "run" else parts(sys.argv[2], place)

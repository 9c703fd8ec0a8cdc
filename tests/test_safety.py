"""Limits, hostile files, and the network."""

import json
import os
import resource
import struct
import subprocess
import sys
import unicodedata
from random import Random

import numpy as np
import pytest
from pages import SAMPLE
from PIL import Image
from servers import COMMAND

from ipa_yolo.data.dataset import Entry, open_dataset
from ipa_yolo.data.importers import import_dataset
from ipa_yolo.data.importers.source import Source
from ipa_yolo.data.store import store_dataset
from ipa_yolo.errors import IpaYoloError, UsageError
from ipa_yolo.sample import Sample

BOX = {"x": 10, "y": 10, "width": 50, "height": 40, "rotation": 0, "rectanglelabels": ["ŋ"]}
RESULT = {"id": "a", "type": "rectanglelabels", "from_name": "l", "to_name": "image", "value": BOX}
EXPORTS = {
    "label-studio": [{"id": 1, "data": {"image": "/data/upload/1/a.png"}, "annotations": [{"result": [RESULT]}]}],
    "label-studio-min": [{"id": 1, "annotation_id": 1, "image": "a.png", "label": [BOX]}],
    "coco": {
        "images": [{"id": 1, "file_name": "a.png", "width": 40, "height": 30}],
        "categories": [{"id": 1, "name": "ŋ"}],
        "annotations": [{"image_id": 1, "category_id": 1, "bbox": [2, 3, 10, 12]}],
    },
}
ODD_VALUES = [None, True, -1, 0, 1e308, 10**30, "", "../../a.png", "\0", "\ud800", "x" * 300, [], [[]], {}, {"x": 1}]
FILES = {
    "gnt": {"a.gnt": 2 * (struct.pack("<I2sHH", 10 + 36, "山".encode("gbk"), 6, 6) + bytes(range(0, 252, 7)))},
    "idx": {
        **{
            f"{part}-images-idx3-ubyte": struct.pack(">4I", 0x803, 1, 4, 4) + bytes(range(0, 256, 16))
            for part in ("train", "t10k")
        },
        **{f"{part}-labels-idx1-ubyte": struct.pack(">2IB", 0x801, 1, 7) for part in ("train", "t10k")},
    },
    "yolo": {
        "data.yaml": b"ipa_yolo_format: 1\npath: .\ntrain: [images]\nnames: {0: a, 1: b}\n",
        "labels/a.txt": b"0 0.5 0.5 0.2 0.2\n1 0.1 0.1 0.4 0.1 0.4 0.4\n",
        "setting/a.txt": b"0.6 0.2 1\n0.4 0.2 0\n",
    },
}
# Notes every look-up and connection, also one whose failure the caller would hide.
WATCHFUL = """
import sys
import unicodedata
def watch(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname") or (
        event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple)
    ):
        print(event, arguments, file=open("network.log", "a"))
        raise OSError("there is no network")
sys.addaudithook(watch)
from ipa_yolo.cli import main
main()
"""


def import_or_refuse(folder, files):
    """Whether it was imported. Anything but a dataset that opens or a clear error fails the test."""
    (folder / "in/images").mkdir(parents=True)
    Image.new("L", (40, 30), 200).save(folder / "in/images/a.png")
    for name, contents in files.items():
        (folder / "in" / name).parent.mkdir(exist_ok=True)
        (folder / "in" / name).write_bytes(contents)
    try:
        import_dataset(Source(folder / "in" / next((name for name in files if "json" in name), "")), folder / "out")
    except IpaYoloError as error:
        assert "in" in str(error)
        assert os.listdir(folder) == ["in"]
        return False
    assert sorted(os.listdir(folder)) == ["in", "out"]
    assert list(open_dataset(folder / "out").entries())
    return True


def with_odd_value(value, rng):
    if not isinstance(value, dict | list) or not value or rng.random() < 0.12:
        return rng.choice(ODD_VALUES)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    (value := value.copy())[key] = with_odd_value(value[key], rng)
    return value


@pytest.mark.parametrize("kind", EXPORTS)
def test_an_export_with_odd_values_is_imported_or_refused(tmp_path, kind):
    assert import_or_refuse(tmp_path / "whole", {"e.json": json.dumps(EXPORTS[kind]).encode()})
    for seed in range(100):
        import_or_refuse(
            tmp_path / str(seed), {"e.json": json.dumps(with_odd_value(EXPORTS[kind], Random(seed))).encode()}
        )


@pytest.mark.parametrize("kind", FILES)
def test_a_file_with_changed_bytes_is_imported_or_refused(tmp_path, kind):
    assert import_or_refuse(tmp_path / "whole", FILES[kind])
    for seed in range(100):
        rng = Random(seed)
        contents = bytearray(FILES[kind][name := rng.choice(list(FILES[kind]))])
        start = rng.randrange(len(contents))
        odd = rng.choice(
            [b"", rng.randbytes(1), b"\xff\xff", b"\0", b"-", b"[", b"{", b"*a", b"nan", b"1e999", b'"\\0"']
        )
        contents[start : start + rng.randrange(3)] = odd
        import_or_refuse(tmp_path / str(seed), FILES[kind] | {name: bytes(contents)})


@pytest.mark.parametrize("seed", range(10))
def test_any_names_and_boxes_survive_a_dataset(tmp_path, seed):
    rng = np.random.default_rng(seed)
    pool = [*"aŋ˥山𠊎 \t\n\"'\\#:&*!|>%@`,[]{}-?~0.e\u0303\x85\u2028\ufeff\x7f", "no", "null", "1e3"]
    symbols = ["".join(rng.choice(pool, rng.integers(1, 4))) for _ in range(30)]
    size = rng.integers(8, 3000, 2)
    boxes = np.sort(rng.uniform(0, 1, (30, 2, 2)) * size, axis=1).reshape(-1, 4).astype(np.float32)
    sample = Sample(np.zeros(size[::-1], np.uint8), boxes, symbols, np.full((30, 3), np.nan))
    store_dataset(tmp_path / "set", [Entry("train", sample)])
    back = open_dataset(tmp_path / "set").split("train")[0]
    assert back.symbols == [unicodedata.normalize("NFC", symbol) for symbol in symbols]
    assert np.allclose(back.boxes, boxes, atol=0.01)


def test_a_key_that_is_given_twice_is_named(tmp_path):
    (tmp_path / "data.yaml").write_text("train: images\nnames:\n  0: a\n  0: b\n")
    with pytest.raises(UsageError, match="'0' is given a second time in line 4"):
        open_dataset(tmp_path)


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)) + "train: *a40"


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        ("data.yaml", LAUGHS, "500,000 values"),
        ("data.yaml", "train: &a [*a]", "500,000 values"),
        ("data.yaml", "names: " + "[" * 100 + "]" * 100, "30 levels"),
        ("data.yaml", 60_000_000, "50 MB"),
        ("export.json", "[" * 100_000 + "]" * 100_000, "not valid JSON"),
        ("export.json", 3_000_000_000, "1,000 MB"),
    ],
    ids=["aliases", "loop", "deep yaml", "long yaml", "deep json", "long json"],
)
def test_text_past_its_limits_is_refused_within_little_time_and_memory(tmp_path, name, contents, cause):
    with (tmp_path / name).open("w") as file:
        file.truncate(contents) if isinstance(contents, int) else file.write(contents)

    def capped():
        resource.setrlimit(resource.RLIMIT_DATA, (700 << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    command = [COMMAND, "data", "import", name, "-o", "out"]
    result = subprocess.run(command, cwd=tmp_path, preexec_fn=capped, capture_output=True, text=True)
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1), result.stderr
    assert cause in result.stderr


def test_nothing_goes_online_and_no_dataset_runs_its_script(tmp_path):
    def offline(*arguments):
        clean = {name: value for name, value in os.environ.items() if not name.startswith("YOLO_")}
        command = [sys.executable, "-c", WATCHFUL, *arguments]
        return subprocess.run(command, cwd=tmp_path, env=clean, check=True, stdout=subprocess.PIPE, text=True).stdout

    offline("data", "synth", "digits", "--count", "4", "-o", "set")
    with (tmp_path / "set/data.yaml").open("a") as file:
        file.write("download: open('ran', 'w')\n")
    run = offline("train", "ipa", "data=set", "epochs=1", "imgsz=128").strip()
    assert "precision" in offline("eval", "set", "--model", run)
    assert "bridge" in offline("read", SAMPLE)
    assert not {"network.log", "ran"} & set(os.listdir(tmp_path))


def test_a_missing_extra_is_named(tmp_path):
    script = "import sys; sys.modules['distributed'] = None; from ipa_yolo.cli import main; main()"
    command = [sys.executable, "-c", script, "read", SAMPLE, "--scheduler", "tcp://127.0.0.1:1"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, "ipa-yolo[dask]" in result.stderr) == (2, True)

import gzip
import struct

import numpy as np
import pytest
from PIL import Image

from ipa_yolo.data.dataset import open_dataset
from ipa_yolo.data.importers import import_dataset
from ipa_yolo.data.importers.source import Source
from ipa_yolo.errors import UsageError


def bar(width):
    """White on black, and recognisable by its width."""
    image = np.zeros((28, 28), np.uint8)
    image[4:24, 5 : 5 + width] = 255
    return image


def write_mnist(folder, compress=True):
    folder.mkdir()
    for part, count in (("train", 450), ("t10k", 30)):
        labels = (9 - np.arange(count) % 10).astype(np.uint8)
        images = np.stack([bar(label + 1) for label in labels])
        for name, array in ((f"{part}-images-idx3-ubyte", images), (f"{part}-labels-idx1-ubyte", labels)):
            data = struct.pack(f">{1 + array.ndim}I", 0x800 + array.ndim, *array.shape) + array.tobytes()
            (folder / (name + ".gz" * compress)).write_bytes(gzip.compress(data) if compress else data)
    return folder


def record(character, width):
    return struct.pack("<I2sHH", 10 + 28 * 28, character.encode("gbk"), 28, 28) + (255 - bar(width)).tobytes()


def labelled_widths(folder, split):
    samples = open_dataset(folder).split(split)
    found = []
    for sample in map(samples.__getitem__, range(len(samples))):
        for symbol, (left, top, right, bottom) in zip(sample.symbols, sample.boxes.round().astype(int), strict=True):
            assert sample.image[top:bottom, left:right].max() == 0
            found.append((symbol, right - left))
    return found


@pytest.mark.parametrize("compress", [True, False])
def test_mnist_keeps_its_labels_and_its_split(tmp_path, compress):
    assert import_dataset(Source(write_mnist(tmp_path / "in", compress)), tmp_path / "out") == {
        "train": 450,
        "test": 30,
    }
    assert labelled_widths(tmp_path / "out", "val") == [(str(9 - i % 10), 10 - i % 10) for i in range(30)]
    assert open_dataset(tmp_path / "out").names == list("0123456789")
    assert open_dataset(tmp_path / "out").is_test_split("val")


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("t10k-images-idx3-ubyte", lambda data: data[:-5], "truncated"),
        ("t10k-images-idx3-ubyte", lambda data: data[:4] + b"\xff" * 12, "more than"),
        ("t10k-labels-idx1-ubyte", lambda data: data[:-1] + b"\x20", "no digit"),
        ("t10k-labels-idx1-ubyte", lambda data: data[:7] + b"\x1d" + data[8:-1], "29 labels"),
        ("train-labels-idx1-ubyte", lambda data: b"\0\0\x08\x03" + data[4:], "not an idx file of labels"),
    ],
)
def test_a_bad_idx_file_is_named_and_nothing_stays(tmp_path, name, damage, cause):
    path = write_mnist(tmp_path / "in", compress=False) / name
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(UsageError, match=f"{name}.*{cause}"):
        import_dataset(Source(tmp_path / "in"), tmp_path / "new" / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_gnt_records_arrive_under_their_characters(tmp_path):
    (tmp_path / "a.gnt").write_bytes(record("啊", 3) + record("啊", 4) + record("睏", 5) + record("!", 6))
    import_dataset(Source(tmp_path / "a.gnt"), tmp_path / "out")
    assert labelled_widths(tmp_path / "out", "train") == [("啊", 3), ("睏", 5), ("!", 6)]
    assert labelled_widths(tmp_path / "out", "val") == [("啊", 4)]


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (record("啊", 3)[:-1], "truncated"),
        (b"\1" * 30, "damaged"),
        (record("啊", 3).replace(b"\xb0\xa1", b"\xff\xff"), "label"),
    ],
)
def test_a_bad_gnt_file_is_named(cli, tmp_path, second, cause):
    (tmp_path / "a.gnt").write_bytes(record("啊", 3) + second)
    message = cli("data", "import", "a.gnt", "-o", "out", status=2).stderr
    assert all(part in message for part in ("a.gnt", cause, "record 2"))
    assert not (tmp_path / "out").exists()


def test_class_folders_with_splits(tmp_path):
    for split, name, width in (("train", "e\u0301", 3), ("train", "no", 4), ("valid", "é", 5)):
        (tmp_path / "in" / split / name).mkdir(parents=True)
        Image.fromarray(255 - bar(width)).save(tmp_path / "in" / split / name / "1.PNG")
    import_dataset(Source(tmp_path / "in"), tmp_path / "out")
    assert labelled_widths(tmp_path / "out", "train") == [("é", 3), ("no", 4)]
    assert labelled_widths(tmp_path / "out", "val") == [("é", 5)]
    (tmp_path / "in/train/no/2.png").write_bytes(b"broken")
    with pytest.raises(UsageError, match=r"2\.png"):
        import_dataset(Source(tmp_path / "in"), tmp_path / "again")

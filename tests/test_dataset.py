import numpy as np
import pytest

from ipa_yolo.data.dataset import Entry, open_dataset
from ipa_yolo.data.store import store_dataset
from ipa_yolo.errors import UsageError
from ipa_yolo.sample import Sample

AWKWARD = ["no", "1", "~", "#", '"', "\\", "-", ":", "\u0303", "˩˧", "𠊎"]


def awkward_sample(seed):
    rng = np.random.default_rng(seed)
    corners = rng.uniform(0, 60, (len(AWKWARD), 2))
    boxes = np.hstack([corners, corners + rng.uniform(1, 30, corners.shape)]).astype(np.float32)
    setting = np.column_stack([boxes[:, 3], np.full(len(boxes), 30), rng.integers(2, size=len(boxes))])
    return Sample(rng.integers(256, size=(90, 120), dtype=np.uint8), boxes, list(rng.permutation(AWKWARD)), setting)


@pytest.fixture
def folder(tmp_path):
    store_dataset(tmp_path / "set", [Entry("train", awkward_sample(0)), Entry("val", awkward_sample(1))])
    return tmp_path / "set"


def assert_same(first, second):
    assert first.symbols == second.symbols
    assert np.array_equal(first.image, second.image)
    assert np.allclose(first.boxes, second.boxes, atol=1e-3)
    assert np.allclose(first.setting, second.setting, atol=1e-3)


def test_a_stored_dataset_comes_back_whole(folder):
    assert_same(open_dataset(folder).split("val")[0], awkward_sample(1))


def test_files_saved_on_windows_read_the_same(folder):
    for path in (folder / "data.yaml", folder / "labels/val/000000.txt"):
        text = path.read_text("utf-8").replace("images/", "images\\").replace("\n", "\r\n\r\n")
        path.write_bytes(text.encode("utf-8-sig"))
    assert_same(open_dataset(folder).split("val")[0], awkward_sample(1))


@pytest.mark.parametrize(
    ("line", "cause"),
    [("0 0.5 0.5 0.1", "line 1"), ("99 0.5 0.5 0.1 0.1", "class 99"), ("0 40 50 10 10", "outside the image")],
)
def test_a_bad_label_is_named(folder, line, cause):
    (folder / "labels/val/000000.txt").write_text(line)
    with pytest.raises(UsageError, match=f"000000.txt.*{cause}"):
        open_dataset(folder).split("val")[0]


def test_a_newer_dataset_is_refused(folder):
    path = folder / "data.yaml"
    path.write_text(path.read_text("utf-8").replace("format: 1", "format: 2"), "utf-8")
    with pytest.raises(UsageError, match="newer"):
        open_dataset(folder)


def test_a_folder_in_use_is_left_alone(folder):
    with pytest.raises(UsageError, match="in use"):
        store_dataset(folder, [Entry("train", awkward_sample(5))])
    assert_same(open_dataset(folder).split("train")[0], awkward_sample(0))


def test_synth_writes_what_training_draws(cli, tmp_path):
    cli("data", "synth", "--count", 3, "-o", "drawn")
    assert_same(open_dataset(tmp_path / "drawn").split("train")[2], open_dataset("ipa").split("train")[2])


def test_an_image_of_a_kind_that_we_only_read_is_stored_as_png(tmp_path):
    store_dataset(tmp_path / "set", [Entry("train", awkward_sample(0), "photo.HEIC")])
    assert [file.name for file in open_dataset(tmp_path / "set").files()] == ["photo.png"]

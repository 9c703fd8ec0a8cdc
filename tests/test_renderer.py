import numpy as np
import pytest

from ipa_yolo import alphabet
from ipa_yolo.data.dataset import open_dataset
from ipa_yolo.synth.characters import character_set


@pytest.fixture(scope="module")
def dataset():
    return open_dataset("ipa")


def test_an_index_always_gives_the_same_image(dataset):
    first, second = dataset.split("train"), dataset.split("train")
    second[3]
    assert np.array_equal(first[7].image, second[7].image)
    assert first[7].symbols == second[7].symbols
    assert not np.array_equal(first[7].image, first[8].image)


def test_every_single_symbol_is_drawn(dataset):
    split = dataset.split("train")
    drawn = {alphabet.class_of(symbol) for index in range(2500) for symbol in split[index].symbols}
    assert drawn <= set(alphabet.SYMBOLS)
    assert set(alphabet.SYMBOLS) - set(alphabet.CONTOURS) - drawn == set()
    assert len(drawn & set(alphabet.CONTOURS)) > 0.9 * len(alphabet.CONTOURS)


def test_boxes_hold_all_the_ink_of_clean_sheets():
    split = open_dataset("hanzi-common").split("val")
    for sample in map(split.__getitem__, range(5)):
        ink = sample.image < 128
        for left, top, right, bottom in sample.boxes.round().astype(int):
            assert ink[top:bottom, left:right].any()
            ink[top - 1 : bottom + 1, left - 1 : right + 1] = False
        assert not ink.any()


@pytest.mark.parametrize("name", ["ipa", "hanzi-common", "digits"])
def test_validation_fonts_are_kept_out_of_training(name):
    spec = open_dataset(name).render
    assert not set(spec.train.fonts) & set(spec.val.fonts)


def test_the_sets_of_hanzi():
    assert [len(character_set(name)) for name in ("common", "gb2312", "cjk")] == [3755, 6763, 20992]

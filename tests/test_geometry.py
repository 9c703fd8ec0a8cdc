import numpy as np
import pytest

from ipa_yolo.reader.crops import cut_crops, loose_glyph
from ipa_yolo.reader.layout.lookalikes import LookAlikes
from ipa_yolo.reader.merge import merge_candidates
from ipa_yolo.reader.neighbours import points_in_boxes
from ipa_yolo.reader.paste import CELL, boards
from ipa_yolo.tasks.detect.anchors import assign, kmeans_anchors


@pytest.mark.parametrize("seed", range(5))
def test_points_in_boxes_equals_trying_every_pair(seed):
    rng = np.random.default_rng(seed)
    points, corners = rng.uniform(-50, 300, (200, 2)), rng.uniform(-50, 300, (80, 2))
    boxes = np.hstack([corners, corners + rng.uniform(0, 90, (80, 2))])
    inside = ((points >= boxes[:, None, :2]) & (points <= boxes[:, None, 2:])).all(2)
    assert set(zip(*points_in_boxes(points, boxes), strict=True)) == set(zip(*inside.nonzero(), strict=True))


def test_kmeans_finds_the_shapes():
    shapes = np.array([[8, 4], [14, 15], [30, 30]])
    sizes = np.repeat(shapes, 100, 0) + np.random.default_rng(0).normal(0, 0.5, (300, 2))
    assert np.allclose(kmeans_anchors(sizes, 3), shapes, atol=0.3)


def test_boxes_that_share_a_cell_each_get_a_slot():
    boxes = np.array([[20, 20, 26, 28], [21, 20, 27, 28], [20, 21, 26, 29], [20.5, 20, 26.5, 28]], np.float32)
    slots, owners, claims = assign(np.zeros(4, int), boxes, np.array([[6.0, 8], [20, 20]]), (4, 8), (1, 8, 16, 2))
    assert set(owners[claims == 1]) == {0, 1, 2, 3}
    assert len(np.unique(slots, axis=0)) == len(slots)


def merged(boxes, classes):
    rows = np.hstack([np.array(boxes, np.float32), np.tile([0.9, 0, 32, 0], (len(boxes), 1))])
    return merge_candidates(rows, np.array(classes)[:, None], np.ones((len(boxes), 1)), ["l", "\u0334"])


def test_merging_keeps_a_mark_over_its_letter_and_joins_repeats():
    assert merged([[0, 0, 10, 20], [0.5, 0, 10.5, 20], [0, 2, 10, 18]], [0, 0, 1]).symbols == ["l", "\u0334"]


@pytest.mark.parametrize(("probability", "accented", "kept"), [(0.4, True, "s"), (0.9, True, "ᵍ"), (0.4, False, "ᵍ")])
def test_only_a_doubtful_raised_letter_gives_way_under_a_mark(probability, accented, kept):
    row, guesses = np.float32([[0, 0, 10, 12, 0.9, 20, 32, 0]]), np.float32([[probability, 0.08]])
    look_alikes = LookAlikes(merge_candidates(row, np.array([[0, 1]]), guesses, ["ᵍ", "s"]))
    look_alikes.settle([0], lambda _: accented)
    assert look_alikes.glyphs.symbols == [kept]


def test_merging_has_no_cap():
    corners = np.mgrid[:200, :100].reshape(2, -1).T * 20
    assert len(merged(np.hstack([corners, corners + 12]), [0] * 20_000)) == 20_000


@pytest.mark.parametrize("side", [14, 35, 300])
def test_a_crop_is_the_same_at_any_resolution(side):
    page = np.full((4 * side, 4 * side), 255, np.uint8)
    page[side : 2 * side, side : side + side // 2] = 0
    (crop,) = cut_crops(page, np.array([[side, side, side + side // 2, 2 * side]]), 40)
    rows, columns = (crop < 128).nonzero()
    assert np.allclose([rows.min(), rows.max(), columns.min(), columns.max()], [2.5, 36.5, 11, 28], atol=1)


def test_a_loose_glyph_loses_its_colours_and_margins():
    picture = np.full((50, 60), 220, np.uint8)
    picture[10:30, 20:25] = 0
    for variant in (picture, 255 - picture):
        assert loose_glyph(variant).shape == (20, 5)
        assert loose_glyph(variant).max() < 20


@pytest.mark.parametrize("seed", range(6))
def test_pasting_keeps_all_ink_in_a_place_that_leads_back(seed):
    rng = np.random.default_rng(seed)
    page = np.full(rng.integers(300, 3000, 2), 255, np.uint8)
    page[:3] = page[:, -3:] = 100  # a frame
    for y, x in rng.integers(0, page.shape, (rng.integers(10, 600), 2)):
        page[y : y + rng.integers(1, 40), x : x + rng.integers(1, 300)] = rng.integers(150)
    back = np.full_like(page, 255)
    for board in boards(page):
        y, x = (board.image < 200).nonzero()
        own = (owners := board.owners[y // CELL, x // CELL]) >= 0
        right, down = board.shifts[owners[own]].astype(int).T
        back[y[own] + down, x[own] + right] = board.image[y[own], x[own]]
    assert np.array_equal(back, page)


def test_small_parts_are_pasted_into_the_gaps_of_large_ones():
    page = np.full((1200, 1200), 255, np.uint8)
    page[104:344, 104:136] = page[312:344, 104:344] = 0  # an L, too small to be cut
    page[800:832, 800:864] = 0
    (board,) = boards(page)
    assert board.image.shape == (256, 288)
    assert np.sum(board.image == 0) == np.sum(page == 0)

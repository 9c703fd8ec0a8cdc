import numpy as np
from samples import contents, snapshot, stored

from ipa_yolo.data.dataset import Entry
from ipa_yolo.data.store import store_dataset
from ipa_yolo.sample import Label, Sample


def plain(shade, symbol="a"):
    return Sample.of(np.full((40, 60), shade, np.uint8), [Label(symbol, 5, 5, 20, 20)])


def test_check_names_every_fault_by_file_and_line(cli, tmp_path):
    root = stored(tmp_path / "set", map(plain, range(4)))
    assert "No faults" in cli("data", "check", "set").stderr
    rows = [
        "0 .5 .5 .2 .2",
        "",
        "0 .5 .5",
        "7 .5 .5 .2 .2",
        "0 30 20 5 5",
        "0 .5 .5 .2 .2",
        "0 .95 .5 .4 .2",
        "0 nan .5 .1 .1",
    ]
    (root / "labels/train/0.txt").write_text("\r\n".join(rows))
    (root / "images/train/1.png").write_bytes(b"broken")
    (root / "images/train/2.png").unlink()
    faults = cli("data", "check", "set", status=2).stdout
    for place in [
        *(f"0.txt, line {number}:" for number in range(3, 9)),
        "1.png: not a PDF or an image",
        "2.txt: there is no image",
    ]:
        assert place in faults
    assert len(faults.splitlines()) == 8


def test_stats_counts_and_pictures_each_class(cli, tab, tmp_path):
    stored(tmp_path / "set", [plain(0, "<i>"), plain(1, "<i>"), plain(2, "\u0303")])
    assert cli("data", "stats", "set", "-o", "s.html").stdout.split() == ["train", "3", "images", "2", "<i>", "1", "◌̃"]
    tab.goto((tmp_path / "s.html").as_uri())
    assert tab.locator("td:first-child").all_inner_texts() == ["<i>", "◌̃"]
    assert tab.eval_on_selector_all("img", "all => all.map(image => image.naturalWidth)") == [88, 44]


def test_split_is_seeded_and_keeps_pages_and_books_together(cli, tmp_path):
    names = [f"{book}-{page}_jpg.rf.{copy}.png" for book in "abcd" for page in range(3) for copy in range(2)]
    store_dataset(
        tmp_path / "set",
        [Entry("train", plain(i), name) for i, name in enumerate(names)] + [Entry("val", plain(0), "twin.png")],
    )

    def sides(folder, *options):
        cli("data", "split", "set", "-o", folder, "--val", "0.25", "--test", "0.25", *options)
        return dict(name.split("/")[::-1] for name in contents(tmp_path / folder))

    pages, books = sides("pages"), sides("books", "--by-book")
    assert pages == sides("again") != sides("other", "--seed", "1")
    assert sorted(pages) == sorted([*names, "twin.png"])
    assert pages["twin.png"] == pages[names[0]]
    assert len({(name[:3], pages[name]) for name in names}) == 12
    assert len({(name[0], books[name]) for name in names}) == 4
    assert set(books.values()) == set(pages.values()) == {"train", "val", "test"}


def test_no_name_leads_out_of_the_dataset_or_hides_an_image(tmp_path):
    names = [
        "../../out.png",
        "/root.png",
        "C:\\a\\b.png",
        ".hidden.png",
        "images/x.png",
        "same.png",
        "SAME.jpg",
        "no suffix",
        "..",
    ]
    store_dataset(tmp_path / "deep/set", [Entry("train", plain(i), name) for i, name in enumerate(names)])
    assert all(path.parts[:2] == ("deep", "set") for path in snapshot(tmp_path))
    assert [len(labels) for labels in contents(tmp_path / "deep/set").values()] == [1] * len(names)

import json
from random import Random

import cv2
import numpy as np
from pages import PROSE, page_of
from samples import drawn

from ipa_yolo.curate.duplicates import Likeness, duplicate_pairs
from ipa_yolo.data.dataset import Entry
from ipa_yolo.data.store import store_dataset
from ipa_yolo.groups import connected_groups
from ipa_yolo.sample import Sample

LOOK_ALIKES = {
    a: b for pair in ("aɑ", "oɔ", "nŋ", "eə", "il", "uv", "sʂ", "tf", "⁵³", ",.") for a, b in (pair, pair[::-1])
}
COPIES = (
    lambda grey: cv2.imdecode(cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, 30])[1], 0),
    lambda grey: cv2.resize(grey, None, fx=0.6, fy=0.6, interpolation=cv2.INTER_AREA),
    lambda grey: (grey * 0.6 + 40).astype(np.uint8),
    lambda grey: np.roll(grey, (4, 7), (0, 1)),
    lambda grey: grey[4:-5, 9:-8],
    lambda grey: cv2.warpAffine(grey, cv2.getRotationMatrix2D((240, 120), 1.5, 1), grey.shape[::-1], borderValue=255),
)


def test_swapped_labels_copies_and_rare_classes_are_reported(cli, tmp_path):
    rng, entries, swapped = Random(0), [], set()
    for index, sample in enumerate(map(drawn, range(30))):
        labels = sample.labels
        for row, label in enumerate(labels):
            if (
                rng.random() < 0.02
                and (other := LOOK_ALIKES.get(label.symbol) or rng.choice(sample.symbols)) != label.symbol
            ):
                labels[row] = label._replace(symbol=other)
                swapped.add((f"train/{index}.png", row + 1))
        entries.append(Entry("train", Sample.of(sample.image, labels), f"{index}.png"))
    entries += [
        Entry("train", drawn(0), "twin.png"),
        Entry("val", Sample.of(COPIES[0](drawn(1).image), []), "leak.png"),
    ]
    store_dataset(tmp_path / "set", entries)
    cli("curate", "set", "-o", "out", "--no-app")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["report.html", "report.json"]
    report = json.loads((tmp_path / "out/report.json").read_text())
    assert len(swapped & {(each["image"], each["box"]) for each in report["suspects"]}) >= 0.9 * len(swapped) > 40
    assert report["leaks"] == [["train/1.png", "val/leak.png"]]
    assert [group["exact"] for group in report["duplicates"]] == [True, False]
    assert "a" not in report["rare_classes"]
    assert 1 in report["rare_classes"].values()


def test_copies_are_found_and_other_pages_of_the_same_layout_are_not():
    originals = [drawn(index).image for index in range(6)]
    originals += [np.asarray(page_of(Random(seed).sample(PROSE, 10))) for seed in range(12)]
    copies = [COPIES[index % 6](image) for index, image in enumerate(originals[:12])]
    pairs = duplicate_pairs([Likeness.of(image) for image in originals + copies])
    assert sorted(map(sorted, connected_groups(pairs))) == [[index, 18 + index] for index in range(12)]

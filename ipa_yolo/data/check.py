"""Find every fault of a dataset."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ipa_yolo.data.dataset import Dataset, load_image
from ipa_yolo.data.labels import companion, read_boxes, read_setting
from ipa_yolo.errors import UsageError
from ipa_yolo.progress import Progress, unseen
from ipa_yolo.reader.inputs import files_in
from ipa_yolo.reader.load import IMAGE_SUFFIXES
from ipa_yolo.sample import digest


def _label_faults(image: Path, classes: int) -> list[str]:
    path, faults, seen = companion(image, "labels"), list[str](), dict[tuple[float, ...], int]()
    rows = read_boxes(path, classes, faults.append)
    read_setting(companion(image, "setting"), len(rows) + len(faults), faults.append)
    for line, row in rows.items():
        if (first := seen.setdefault(tuple(row[1:]), line)) != line:
            faults.append(f"{path}, line {line}: the same box as in line {first}")
        elif min(row[1:]) < -0.01 or max(row[1:]) > 1.01:
            faults.append(f"{path}, line {line}: the box reaches out of the image")
    return faults


def faults_of(dataset: Dataset, progress: Progress = unseen) -> Iterator[str]:
    if dataset.render:  # opening has checked the description, and drawing checks the fonts
        for split in dataset.sources:
            dataset.split(split)[0]
        return
    yield from (
        f"{dataset.path}: the name '{name}' is there {n} times" for name, n in Counter(dataset.names).items() if n > 1
    )
    places = {place: split for split, own in dataset.sources.items() for place in own}
    for place, split in places.items():
        if not files_in(place, IMAGE_SUFFIXES):
            yield f"{dataset.path}: the split '{split}' has no images in {place}"
    if "val" in dataset.sources and dataset.sources["val"] == dataset.sources.get("train"):
        yield f"{dataset.path}: 'val' is the same as 'train'"
    owners, pictures = dict[Path, Path](), dict[str, tuple[str, Path]]()
    for split, _, image in progress(dataset.files(must_exist=False), "images"):
        if (owner := owners.setdefault(companion(image, "labels"), image)) != image:
            yield f"{image}: has the same label file as {owner}"
        try:
            yield from _label_faults(image, len(dataset.names))
        except UsageError as error:
            yield str(error)
        try:
            if (twin := pictures.setdefault(digest(load_image(image)), (split, image)))[0] != split:
                yield f"{image}: the same picture as {twin[1]}, in another split"
        except UsageError as error:
            yield str(error)
    for folder in dict.fromkeys(companion(place / "image", "labels").parent for place in places):
        yield from (f"{file}: there is no image for it" for file in files_in(folder, (".txt",)) if file not in owners)
    if owners and not any(map(Path.exists, owners)):
        yield f"{dataset.path}: no label files such as {next(iter(owners))}"

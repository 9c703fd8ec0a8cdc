"""Label Studio's JSON and JSON-MIN exports of boxes, whatever their controls are called."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ipa_yolo.config import checked
from ipa_yolo.data.dataset import Entry, load_image
from ipa_yolo.data.importers.source import Source
from ipa_yolo.data.regions import Region, Task, regions_of
from ipa_yolo.errors import UsageError
from ipa_yolo.reader.load import IMAGE_SUFFIXES
from ipa_yolo.sample import Label, Sample


def _in_full(row: Any) -> Any:
    """A row of JSON-MIN has its task's data and the values of one annotation side by side."""
    if not isinstance(row, dict) or isinstance(row.get("data"), dict) or "annotation_id" not in row:
        return row
    results = [
        {"from_name": control, "value": value}
        for control, values in row.items()
        for value in (values if isinstance(values, list) else ())
        if isinstance(value, dict)
    ]
    return {"id": row.get("id"), "data": row, "annotations": [{"result": results}]}


def _address(task: Task, region: Region, place: str) -> str:
    """The export does not say which key of the data a control shows, so it is the key that names an image."""
    index = region.first.item_index or 0
    values = {
        key: value[index] if isinstance(value, list) and value[index:] else value for key, value in task.data.items()
    }
    images = {
        key: value
        for key, value in values.items()
        if isinstance(value, str)
        and any(unquote(end).lower().endswith(IMAGE_SUFFIXES) for end in (value, value.split("?")[0]))
    }
    images = images or {key: value for key, value in values.items() if isinstance(value, str)}  # with no suffix
    if region.first.to_name in images:
        return images[region.first.to_name]
    if not images or (len(set(images.values())) > 1 and "image" not in images):
        raise UsageError(f"{place}: its data names {'several images' if images else 'no image file'}")
    return images.get("image") or next(iter(images.values()))


def _entry(source: Source, path: Path, regions: list[Region], place: str) -> Entry:
    grey, labels = load_image(path), []
    for region in regions:
        # A box with no label of its own has that of its control.
        for name in region.names or [region.first.from_name or "box"]:
            if label := Label(name, *region.box(*grey.shape[::-1])).within(*grey.shape[::-1]):
                labels.append(label)
            else:
                source.left_out.add("boxes that are empty or outside their image", place)
    return Entry("train", Sample.of(grey, labels), path.name, path.read_bytes())


def _entries(source: Source, file: Path, rows: list[Any]) -> Iterator[Entry]:
    tasks = [checked(Task, _in_full(row), f"{file}: task {number} of the file") for number, row in enumerate(rows, 1)]
    for number, task in enumerate(tasks, 1):
        name = f"task {number if task.id is None else task.id}"
        if not task.annotations:
            kind = "tasks with only unsubmitted predictions or drafts"
            source.left_out.add(kind if task.predictions or task.drafts else "tasks with no annotation", name)
        for annotation in task.annotations:
            regions = regions_of(annotation, f"{file}: {name}")
            boxes = [region for region in regions if region.rectangle]
            if annotation.was_cancelled or not boxes:
                source.left_out.add(
                    "cancelled annotations" if annotation.was_cancelled else "annotations with no boxes", name
                )
                continue
            source.left_out.add("regions that are not boxes", name, len(regions) - len(boxes))
            addresses = [_address(task, box, f"{file}: {name}") for box in boxes]
            for address in dict.fromkeys(addresses):
                own = [box for box, other in zip(boxes, addresses, strict=True) if other == address]
                yield _entry(source, source.image(address, file), own, name)


def label_studio_export(source: Source) -> Iterator[Entry] | None:
    def is_task(row: Any) -> bool:
        return isinstance(row, dict) and bool(row.keys() & {"data", "annotations", "annotation_id"})

    files = {file: values if isinstance(values, list) else [values] for file, values in source.json_files.items()}
    files = {file: rows for file, rows in files.items() if file == source.path or any(map(is_task, rows))}
    return (entry for file, rows in files.items() for entry in _entries(source, file, rows)) if files else None

"""Bring the samples of a FiftyOne dataset up to date, and carry the user's tags over."""

import os
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import fiftyone as fo
import numpy as np
from bson import ObjectId

from ipa_yolo import alphabet

Document = dict[str, Any]
LABELS = fo.Detections
_COLOURS = {"_mistakes": "#d62728", "truth": "#2a7d46", "truth_text": "#2a7d46", "page": "#777777"}
_TYPES = {str: fo.StringField, int: fo.IntField, float: fo.FloatField}


def detection(label: str, box: Sequence[float], window: Sequence[float], **attributes: object) -> Document:
    """In a picture that shows `window`, which is given as left, top, width and height."""
    x, y, width, height = window
    place = [(box[0] - x) / width, (box[1] - y) / height, (box[2] - box[0]) / width, (box[3] - box[1]) / height]
    common = {"_id": ObjectId(), "_cls": "Detection", "tags": [], "attributes": {}}
    return common | {"label": alphabet.shown(label), "bounding_box": place} | attributes


def labels(detections: Iterable[Document]) -> Document:
    return {"_cls": "Detections", "detections": list(detections)}


def picture(path: Path, width: int, height: int) -> Document:
    return {"filepath": os.path.abspath(path), "metadata": {"_cls": "ImageMetadata", "width": width, "height": height}}


def declare(dataset: Any, fields: Mapping[str, Any]) -> None:
    """`fields` gives a Python type or LABELS for each path."""
    dataset.media_type = "image"
    for path, kind in fields.items():
        if dataset.has_field(path):
            continue
        if kind is LABELS:
            dataset.add_sample_field(path, fo.EmbeddedDocumentField, embedded_doc_type=LABELS)
        else:
            dataset.add_sample_field(path, _TYPES[kind])


def _tagged_labels(sample: Document) -> Iterator[tuple[str, Document]]:
    for name, value in sample.items():
        if isinstance(value, dict) and "detections" in value:
            yield from ((name, label) for label in value["detections"] if label.get("tags"))


def _on_page(sample: Document, label: Document | None = None) -> np.ndarray:
    """The centre of a sample's picture, or of one of its labels."""
    x, y, width, height = label["bounding_box"] if label else (0, 0, 1, 1)
    return np.reshape(sample["_to_page"], (2, 3)) @ (x + width / 2, y + height / 2, 1)


def _carry_over(old: Iterable[Document], new: list[Document], ours: Iterable[str]) -> None:
    """Tags and the user's own fields go to the new sample that lies where the old one lay, and so for labels."""
    centres, known = np.array([_on_page(sample) for sample in new]), set(ours)
    for sample in old if new else ():
        distances = np.abs(centres - _on_page(sample)).sum(1) + [1e9 * (each["page"] != sample["page"]) for each in new]
        heir = new[distances.argmin()]
        heir["tags"] = list(dict.fromkeys(heir["tags"] + sample["tags"]))
        heir.update(
            {key: value for key, value in sample.items() if key not in known and key not in heir and key != "_id"}
        )
        for name, label in _tagged_labels(sample):
            if heir.get(name) is sample[name]:
                continue
            place, candidates = _on_page(sample, label), heir.get(name, labels(()))["detections"]
            reach = np.abs(np.reshape(sample["_to_page"], (2, 3))[:, :2] @ label["bounding_box"][2:]).max() / 2
            misfits = [np.abs(_on_page(heir, each) - place).max() for each in candidates]
            if misfits and min(misfits) < reach:
                candidates[np.argmin(misfits)]["tags"] += label["tags"]
            else:  # the label is gone, and what was said of it stays with its line
                heir["tags"] += [f"{tag} (was on {label['label']})" for tag in label["tags"]]


class Samples:
    """They come in units, such as the lines of a file. A unit's version says what it was made from.

    Documents go straight to the collection: through FiftyOne's classes a glyph costs fifty times as much.
    """

    def __init__(self, dataset: Any, fields: Mapping[str, Any]) -> None:
        declare(dataset, fields)
        self.dataset, self.fields, self.collection = dataset, fields, dataset._sample_collection
        self.collection.create_index("_unit")
        # Those of models that are no longer asked for.
        self.outdated = [name for name in dataset.info.get("ipa_yolo_fields", ()) if name not in fields]
        self.versions: dict[str, set[str | None]] = {}
        for sample in self.collection.find({"_unit": {"$exists": True}}, {"_unit": 1, "_version": 1}):
            self.versions.setdefault(sample["_unit"], set()).add(sample.get("_version"))

    def is_current(self, unit: str, version: str) -> bool:
        return self.versions.get(unit) == {version}

    def put(self, unit: str, version: str, samples: list[Document]) -> None:
        old, now = list(self.collection.find({"_unit": unit})), datetime.now(UTC)
        common = {"_unit": unit, "_media_type": "image", "_dataset_id": self.dataset._doc.id}
        for sample in samples:
            sample.update(common, tags=[], _rand=random.random(), created_at=now, last_modified_at=now)
        _carry_over(old, samples, ["_version", *self.outdated])
        if samples:
            self.collection.insert_many(samples)
            self.collection.delete_many({"_id": {"$in": [sample["_id"] for sample in old]}})
            # Last, so that a unit that a kill has left half done is done again.
            self.collection.update_many({"_unit": unit}, {"$set": {"_version": version}})
        else:
            self.collection.delete_many({"_unit": unit})

    def keep_only(self, units: Iterable[str]) -> None:
        self.collection.delete_many({"_unit": {"$in": sorted(self.versions.keys() - set(units))}})
        self.dataset.reload()
        if outdated := list(filter(self.dataset.has_field, self.outdated)):
            self.dataset.delete_sample_fields(outdated)
        self.dataset.info["ipa_yolo_fields"] = [path for path in self.fields if "." not in path]
        self.dataset.save()


def set_views(dataset: Any, views: Mapping[str, Any], shown: Sequence[str]) -> None:
    """Replace the saved views that we made, and choose the fields that the App shows at first."""
    for name in dataset.info.get("ipa_yolo_views", ()):
        if dataset.has_saved_view(name):
            dataset.delete_saved_view(name)
    dataset.info["ipa_yolo_views"] = [name for name in views if not dataset.has_saved_view(name)]
    dataset.app_config.active_fields = fo.core.odm.dataset.ActiveFields(paths=list(shown), exclude=False)
    colours = (
        (path, colour) for path in dataset.get_field_schema() for end, colour in _COLOURS.items() if path.endswith(end)
    )
    scheme = fo.ColorScheme(
        color_pool=["#35618f", "#6a4c93", "#555555"], fields=[{"path": p, "fieldColor": c} for p, c in colours]
    )
    dataset.app_config.color_scheme = dataset.app_config.color_scheme or scheme
    dataset.save()
    for name in dataset.info["ipa_yolo_views"]:
        dataset.save_view(name, views[name])

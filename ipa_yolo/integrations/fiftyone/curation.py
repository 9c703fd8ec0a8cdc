"""Show the findings of a curation, and read back what the user has tagged."""

from pathlib import Path
from typing import Any

import fiftyone.brain
import numpy as np
from fiftyone import ViewField as F
from PIL import Image

from ipa_yolo import alphabet
from ipa_yolo.curate.changes import Changes
from ipa_yolo.curate.findings import RARE, Findings, Picture
from ipa_yolo.data.dataset import load_image
from ipa_yolo.integrations.fiftyone.samples import LABELS, Document, Samples, detection, labels, picture, set_views
from ipa_yolo.integrations.fiftyone.workspace import Workspace
from ipa_yolo.progress import Progress
from ipa_yolo.reader.load.images import BROWSER_SUFFIXES

_FIELDS = {"page": str, "split": str, "duplicate_group": int, "leak_group": int, "truth": LABELS}
_FIELDS |= {
    f"truth.detections.{name}": kind
    for name, kind in (("row", int), ("suspicion", float), ("suggestion", str), ("class_size", int))
}
_PLOTTED = 20_000


def _viewable(own: Picture, folder: Path) -> Path:
    if own.file.path.suffix.lower() in BROWSER_SUFFIXES:
        return own.file.path
    if not (copy := folder / f"{own.digest}.png").exists():
        Image.fromarray(load_image(own.file.path)).save(copy, compress_level=1)
    return copy


def _sample(findings: Findings, own: Picture, rare: dict[str, int], folder: Path) -> Document:
    def label(row: int) -> Document:
        judged = {
            "suspicion": round(float(findings.suspicion[row]), 4),
            "suggestion": alphabet.shown(findings.suggestions[row]),
        }
        symbol = findings.symbols[row]
        return detection(
            symbol,
            findings.boxes[row].tolist(),
            (0, 0, *own.size),
            row=row,
            class_size=rare.get(symbol, RARE),
            **judged,
        )

    place = {"page": own.name, "split": own.file.split, "_to_page": [own.size[0], 0, 0, 0, own.size[1], 0]}
    return picture(_viewable(own, folder), *own.size) | place | {"truth": labels(map(label, own.rows))}


def _show_plot(dataset: Any, findings: Findings, ids: list[str]) -> None:
    if dataset.has_brain_run("glyphs"):
        dataset.delete_brain_run("glyphs")
    rows = np.union1d(np.linspace(0, len(ids) - 1, min(len(ids), _PLOTTED)).astype(int), findings.suspects[:_PLOTTED])
    points = {ids[row]: findings.points[row] for row in rows.tolist()}
    fiftyone.brain.compute_visualization(dataset, patches_field="truth", points=points, brain_key="glyphs")


def show(space: Workspace, findings: Findings, progress: Progress) -> None:
    dataset, rare, ids = space.dataset, findings.rare, []
    samples = Samples(dataset, _FIELDS)
    groups = {
        name: {member: number for number, group in enumerate(found, 1) for member in group}
        for name, found in (("duplicate_group", findings.duplicates), ("leak_group", findings.leaks))
    }
    for number, own in enumerate(progress(findings.pictures, "images")):
        sample: Document = _sample(findings, own, rare, space.folder) | {
            name: members.get(number) for name, members in groups.items()
        }
        samples.put(own.name, own.digest, [sample])
        ids += [str(label["_id"]) for label in sample["truth"]["detections"]]
    samples.keep_only(own.name for own in findings.pictures)
    _show_plot(dataset, findings, ids)
    least = round(float(findings.suspicion[findings.suspects[-1]]), 4)
    suspects = dataset.filter_labels("truth", F("suspicion") >= least).to_patches("truth", other_fields=["page"])
    views = {
        "suspect labels": suspects.sort_by("truth.suspicion", reverse=True, create_index=False),
        "duplicates": dataset.exists("duplicate_group").sort_by("duplicate_group", create_index=False),
        "leaks": dataset.exists("leak_group").sort_by("leak_group", create_index=False),
        "rare classes": dataset.filter_labels("truth", F("class_size") < RARE).to_patches(
            "truth", other_fields=["page"]
        ),
    }
    set_views(dataset, views, ["truth", "page"])


def tagged(space: Workspace, findings: Findings) -> Changes:
    changes, numbers = Changes(), {own.name: number for number, own in enumerate(findings.pictures)}
    space.dataset.reload()
    columns = space.dataset.values(["page", "tags", "truth.detections.row", "truth.detections.tags"])
    for name, tags, rows, label_tags in zip(*columns, strict=True):
        for row, own in [(None, tags), *zip(rows or (), label_tags or (), strict=True)]:
            for tag in own or ():
                changes.tag(findings, numbers[name], row, tag)
    return changes

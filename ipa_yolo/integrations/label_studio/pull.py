"""Turn what people submitted into the entries of a dataset."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from urllib.parse import unquote

import numpy as np

from ipa_yolo import alphabet
from ipa_yolo.config import checked
from ipa_yolo.data.alignment import retyped
from ipa_yolo.data.blanking import blanked, covered
from ipa_yolo.data.cutting import Cutter
from ipa_yolo.data.dataset import Entry
from ipa_yolo.data.importers.source import UPLOAD_PREFIX
from ipa_yolo.data.lines import Word, flat, read_lines
from ipa_yolo.data.regions import Annotation, Region, Task, regions_of
from ipa_yolo.errors import InputError
from ipa_yolo.integrations.label_studio.connection import Project
from ipa_yolo.integrations.label_studio.keys import typed
from ipa_yolo.integrations.label_studio.parts import Part, whole_image
from ipa_yolo.integrations.label_studio.views import View, shown_text
from ipa_yolo.progress import LeftOut, Progress, unseen
from ipa_yolo.reader.load import load_pages
from ipa_yolo.reader.neighbours import around
from ipa_yolo.reader.network import Models
from ipa_yolo.reader.reader import Reader
from ipa_yolo.sample import Label, Sample, boxes_of

_UNMOVED = 0.51  # pixels


def decoded(contents: bytes, address: str) -> np.ndarray:
    with TemporaryDirectory() as folder:
        (path := Path(folder, "image")).write_bytes(contents)
        try:
            return next(load_pages(path)).grey
        except InputError as error:
            raise InputError(str(error).replace(str(path), address)) from error


def _holds(outer: Label, inner: Label) -> bool:
    x, y = (inner.left + inner.right) / 2, (inner.top + inner.bottom) / 2
    return outer.left <= x <= outer.right and outer.top <= y <= outer.bottom


def _region_labels(
    region: Region, label: Label, sent: dict[str, Word], cutter: Cutter, view: View
) -> list[Label] | None:
    """`label` has the region's text and box. None where they cannot be made into glyphs."""
    own = sent.get(region.id)
    unmoved = own and np.abs(around(boxes_of(own)) - label.box).max() < _UNMOVED
    if own and unmoved and label.symbol == unicodedata.normalize("NFC", shown_text(own, view)):
        return own
    text = unicodedata.normalize("NFC", re.sub("◌(?=.)", "", typed(label.symbol))).strip()
    if view == "glyphs":
        symbol = alphabet.HANZI if text == alphabet.UNREAD_HANZI else text
        return [(own[0] if own else label).at(label.box)._replace(symbol=symbol)] if text else None
    if not unmoved:  # words may have been joined or parted
        kind = (region.id if own else next(iter(sent), ""))[:1]  # labelled or read
        glyphs = (glyph for name, word in sent.items() if name[:1] == kind for glyph in word)
        own = [glyph for glyph in glyphs if _holds(label, glyph)]
    return retyped(cutter, label.box, own or [], text) if text else None


class Puller:
    def __init__(self, project: Project, model: Models = None, progress: Progress = unseen) -> None:
        self.project, self.model, self.progress, self.left_out = project, model, progress, LeftOut()
        self.failures: list[InputError] = []
        self.names: list[str] = []
        self.pages: dict[str, list[tuple[Task, Part | None, Annotation]]] = defaultdict(list)
        self.unreviewed = 0
        seen = set()
        for task in sorted(progress(project.tasks(annotations=True), "tasks"), key=lambda task: int(task.id or 0)):
            stored = (task.meta or {}).get("ipa_yolo")
            part = checked(Part, stored, f"{project.url}: task {task.id}") if stored else None
            id_ = str(task.data.get("ipa_yolo_id")) if part else f"task{task.id}"
            if (annotation := self._chosen(task, part)) and id_ not in seen:
                seen.add(id_)
                self.pages[id_.rsplit("-", 1)[0]].append((task, part, annotation))
                self.names += part.names if part and part.names != self.names[-len(part.names) :] else []

    @cached_property
    def _reader(self) -> Reader:
        return Reader(self.model)

    def _chosen(self, task: Task, part: Part | None) -> Annotation | None:
        """The one marked as ground truth, or else the newest."""
        place, submitted = f"task {task.id}", [a for a in task.annotations if not a.was_cancelled]
        self.unreviewed += not task.annotations
        self.left_out.add("cancelled annotations", place, len(task.annotations) - len(submitted))
        if not submitted:
            return None
        self.left_out.add("older annotations of a task that has several", place, len(submitted) - 1)
        newest = max(submitted, key=lambda a: (bool(a.ground_truth), a.updated_at or "", a.id or 0))
        # With no box it says that the image has no text, which is believed only of one that was sent so.
        if not newest.result and (part is None or (part.read if part.labelled is None else part.labelled)):
            self.left_out.add("empty annotations", place)
            return None
        return newest

    def _own_part(self, task: Task, grey: np.ndarray) -> Part:
        name = UPLOAD_PREFIX.sub("", PurePosixPath(unquote(str(task.data.get("image")))).name)
        return whole_image(read_lines(self._reader, grey), self.project.view, "r", name)

    def _entry(self, tasks: list[tuple[Task, Part | None, Annotation]]) -> Entry:
        address = tasks[0][1].page if tasks[0][1] else str(tasks[0][0].data.get("image"))
        grey = decoded(contents := self.project.connection.download(address), address)
        parts = [part or self._own_part(task, grey) for task, part, _ in tasks]
        first, sent = parts[0], [(part.labelled or {}) | part.read for part in parts]
        known = Sample.of(grey, flat([list((part.labelled or part.read).values()) for part in parts]))
        cutter, labels, unusable = Cutter(grey, known.boxes, known.text_size), list[Label](), []
        for (task, _, annotation), part, own_sent in zip(tasks, parts, sent, strict=True):
            left, top, right, bottom = part.window
            for region in regions_of(annotation, f"{self.project.url}: task {task.id}"):
                box = (
                    np.add(region.box(right - left, bottom - top), (left, top) * 2) if region.rectangle else np.zeros(4)
                )
                label = Label(" ".join(region.names), *box.tolist()).within(*grey.shape[::-1])
                if own := label and _region_labels(region, label, own_sent, cutter, self.project.view):
                    labels += own
                else:
                    self.left_out.add("boxes with no text, or with no ink for it", f"task {task.id}")
                    unusable.append(box)
        shown = np.ones(grey.shape, bool)
        if first.parts > 1 and (first.labelled is None or len(parts) < first.parts):  # only what people have seen
            shown = covered(grey.shape, np.array([part.window for part in parts]))
            unusable += [np.array(box) for part in parts for box in part.veiled]
        shown = shown & ~covered(grey.shape, np.array(unusable), (2, 2)) | covered(grey.shape, boxes_of(labels), (1, 1))
        unchanged = shown.all() and PurePosixPath(address).suffix.lower() == PurePosixPath(first.name).suffix.lower()
        sample = Sample.of(blanked(grey, ~shown, cutter.em), labels)
        return Entry(first.split, sample, first.name, contents if unchanged else None)

    def entries(self) -> Iterator[Entry]:
        for tasks in self.progress(list(self.pages.values()), "images"):
            try:
                yield self._entry(sorted(tasks, key=lambda each: each[1].window[1::-1] if each[1] else ()))
            except InputError as error:
                self.failures.append(InputError(f"task {tasks[0][0].id}: {error}"))

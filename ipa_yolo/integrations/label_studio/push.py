"""Send pages or a dataset to Label Studio, the least sure first."""

import io
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import numpy as np
from PIL import Image
from rapidfuzz.distance import Levenshtein

from ipa_yolo import alphabet
from ipa_yolo.data.blanking import blanked, covered
from ipa_yolo.data.dataset import Entry
from ipa_yolo.data.lines import Line, Reading, flat, labelled_lines, read_lines
from ipa_yolo.files import key_of
from ipa_yolo.integrations.label_studio.connection import Project, upload_name
from ipa_yolo.integrations.label_studio.parts import Part, grouped, numbered, window_of
from ipa_yolo.integrations.label_studio.views import MODEL_VERSION, View, regions_in, results
from ipa_yolo.progress import Progress, unseen
from ipa_yolo.reader.load.images import BROWSER_SUFFIXES
from ipa_yolo.reader.neighbours import around
from ipa_yolo.reader.reader import Reader
from ipa_yolo.sample import Sample, boxes_of, digest, spelled

_BATCH = 50  # the server takes at most 100 files a request


class Pushed(NamedTuple):
    new: int
    known: int
    changed: list[str]  # images that are in the project with other labels or another reading


def _png(grey: np.ndarray) -> bytes:
    Image.fromarray(grey).save(contents := io.BytesIO(), "PNG", compress_level=2)
    return contents.getvalue()


def _sureness(part: Part, reading: Reading) -> float:
    """The mean confidence, or the agreement with a dataset's labels if that is less."""
    read = flat([list(part.read.values())])
    sureness = float(np.mean([reading.confidence[label] for label in read])) if read else 0.0
    if part.labelled is None:
        return sureness
    texts = alphabet.comparable(spelled(flat([list(part.labelled.values())])), spelled(read))
    return min(sureness, Levenshtein.normalized_similarity(*texts))


def prediction(part: Part, reading: Reading, view: View) -> dict[str, Any]:
    result = results(part.read, view, part.window)
    return {"model_version": MODEL_VERSION, "score": round(_sureness(part, reading), 4), "result": result}


def _parts(reading: Reading, truth: list[Line] | None, view: View, whole: Part) -> Iterator[tuple[Part, bytes | None]]:
    """Each with its picture, unless that is the whole image."""
    grey, lines = reading.grey, reading.lines if truth is None else truth
    em = Sample.of(grey, flat(lines)).text_size
    groups, read = list(grouped(lines, view, em)), regions_in(reading.lines, view)
    words = np.reshape([around(boxes_of(word)) for line in lines for word in line], (-1, 4))
    owners = np.repeat(range(len(groups)), [sum(map(len, group)) for group in groups])
    centres = np.reshape([around(boxes_of(region)).reshape(2, 2).mean(0) for region in read], (-1, 2))
    for index, group in enumerate(groups):
        labelled = None if truth is None else numbered("l", regions_in(group, view))
        part = whole.model_copy(update={"parts": len(groups), "labelled": labelled})
        if len(groups) == 1:
            yield part.model_copy(update={"read": numbered("r", read)}), None
            continue
        left, top, right, bottom = window = window_of(group, em, *grey.shape[::-1])
        others = words[(owners != index) & ((words[:, :2] < window[2:]) & (words[:, 2:] > window[:2])).all(1)]
        crop, corner = grey[top:bottom, left:right], np.array([left, top, left, top])
        veil = covered(crop.shape, others - corner, (2, 2)) & ~covered(
            crop.shape, boxes_of(flat(group)) - corner, (1, 1)
        )
        own = regions_in(group, view)
        if truth is not None:
            inside = np.flatnonzero(((centres >= window[:2]) & (centres < window[2:])).all(1))
            own = [read[i] for i in inside if not veil[int(centres[i, 1]) - top, int(centres[i, 0]) - left]]
        changes = {"window": window, "veiled": list(map(tuple, others.round(1).tolist())), "read": numbered("r", own)}
        yield part.model_copy(update=changes), _png(blanked(crop, veil, em))


class Pusher:
    """A task's id names its page, the way that page was cut, and its part, so nothing is ever sent twice."""

    def __init__(self, project: Project, reader: Reader, names: Sequence[str] | None) -> None:
        """`names` are those of a dataset, whose labels go along as annotations; None for bare pages."""
        self.project, self.reader, self.names = project, reader, names
        self.ids = {str(task.data.get("ipa_yolo_id")) for task in project.tasks(annotations=False)}
        self.cuts = {id_.split("-")[0]: id_.split("-")[1] for id_ in self.ids if id_.count("-") == 2}
        self.uploaded, self.waiting = set(project.uploads()), dict[str, bytes]()
        self.known, self.changed = 0, list[str]()

    def _upload(self, contents: bytes, suffix: str = ".png") -> str:
        if (name := upload_name(contents, suffix)) not in self.uploaded:
            self.uploaded.add(name)
            self.waiting[name] = contents
        if len(self.waiting) >= _BATCH or sum(map(len, self.waiting.values())) > 2e7:
            self._flush()
        return name

    def _flush(self) -> None:
        self.project.upload(self.waiting)
        self.waiting = {}

    def _tasks(self, entry: Entry) -> Iterator[dict[str, Any]]:
        view, is_page = self.project.view, self.names is None
        key = key_of(digest(entry.sample.image), *(() if is_page else (entry.split, entry.name)))
        reading = read_lines(self.reader, entry.sample.image, upright=is_page)
        truth = None if is_page else labelled_lines(entry.sample)
        cut = key_of(reading.lines if is_page else entry.sample.labels)
        if self.cuts.setdefault(key, cut) != cut:
            self.changed.append(entry.name)
            return
        suffix = PurePosixPath(entry.name).suffix.lower()
        page = (
            self._upload(entry.original, suffix)
            if entry.original and suffix in BROWSER_SUFFIXES
            else self._upload(_png(reading.grey))
        )
        height, width = reading.grey.shape
        described = {"page": page, "name": entry.name, "split": entry.split, "names": self.names or []}
        whole = Part.model_validate(described | {"window": (0, 0, width, height)})
        for index, (part, picture) in enumerate(_parts(reading, truth, view, whole)):
            if (id_ := f"{key}-{cut}-{index}") in self.ids:
                self.known += 1
                continue
            self.ids.add(id_)
            predicted = prediction(part, reading, view)
            place = entry.name + f" ({index + 1}/{part.parts})" * (part.parts > 1)
            yield {
                "data": {"image": self._upload(picture) if picture else page, "page": place, "ipa_yolo_id": id_},
                "meta": {"ipa_yolo": json.loads(part.model_dump_json())},
                "predictions": [predicted],
                "annotations": [] if part.labelled is None else [{"result": results(part.labelled, view, part.window)}],
            }

    def push(self, entries: Iterable[Entry], progress: Progress = unseen) -> Pushed:
        tasks = [task for entry in progress(entries, "images") for task in self._tasks(entry)]
        self._flush()
        addresses = self.project.uploads()
        tasks.sort(key=lambda task: task["predictions"][0]["score"])
        batch = []
        for task in progress(tasks, "tasks"):
            task["data"]["image"] = addresses[task["data"]["image"]]
            task["meta"]["ipa_yolo"]["page"] = addresses[task["meta"]["ipa_yolo"]["page"]]
            batch.append(task)
            if len(batch) == _BATCH or task is tasks[-1]:
                self.project.add(batch)
                self.project.show_predictions()
                batch = []
        if self.cuts:
            self.project.show_predictions()
        return Pushed(len(tasks), self.known, self.changed)

"""Fill a workspace with the errors of some models."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from ipa_yolo.data.dataset import open_dataset
from ipa_yolo.errors import InputError
from ipa_yolo.integrations.fiftyone.crops import crop_samples
from ipa_yolo.integrations.fiftyone.lines import line_samples
from ipa_yolo.integrations.fiftyone.samples import Document, Samples, set_views
from ipa_yolo.integrations.fiftyone.scores import score_fields, score_views
from ipa_yolo.integrations.fiftyone.sources import Model, Unit, fingerprint
from ipa_yolo.integrations.fiftyone.workspace import Workspace
from ipa_yolo.progress import Progress
from ipa_yolo.reader.threads import in_parallel

Sampler = Callable[[Unit, Sequence[Model], Path, Path], Iterator[Document]]


def sampler_for(kind: str, data: str) -> Sampler:
    if kind == "hands":
        from ipa_yolo.integrations.fiftyone.hands import hand_samples  # needs torch

        return partial(hand_samples, open_dataset(data))
    return crop_samples if kind == "crops" else line_samples


def fill(
    space: Workspace,
    units: Sequence[Unit],
    models: Sequence[Model],
    sampler: Sampler,
    progress: Progress,
    failed: Callable[[InputError], None],
) -> int:
    """Returns the number of units that were up to date."""
    dataset, names = space.dataset, [model.name for model in models]
    of_lines = sampler is line_samples
    fields = score_fields(names, glyphs=of_lines)
    samples, setting = Samples(dataset, fields), [(model.name, model.version) for model in models]
    versions = {unit.name: fingerprint(unit.picture_version, unit.truth_version, setting) for unit in units}
    stale = [unit for unit in units if not samples.is_current(unit.name, versions[unit.name])]

    def made(unit: Unit) -> tuple[Path, list[Document] | InputError]:
        # A new folder for each version, as the browser keeps the pictures that it has seen.
        pictures = space.folder / "pictures" / fingerprint(unit.name) / versions[unit.name]
        pictures.mkdir(parents=True, exist_ok=True)
        try:
            return pictures, list(sampler(unit, models, space.folder, pictures))
        except InputError as error:
            return pictures, error

    for unit, (pictures, result) in zip(progress(stale, "files"), in_parallel(made, stale), strict=True):
        if isinstance(result, InputError):
            failed(result)
            continue
        samples.put(unit.name, versions[unit.name], result)
        for older in set(pictures.parent.iterdir()) - {pictures}:
            shutil.rmtree(older)
    samples.keep_only(versions)
    shown = ["truth_text", *(f"{name}_text" for name in names), f"{names[-1]}_mistakes"]
    shown += [f"{names[-1]}_error_rate", "page"] * of_lines
    set_views(dataset, score_views(dataset, names, glyphs=of_lines), shown)
    return len(units) - len(stale)

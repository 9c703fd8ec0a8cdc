"""Write a dataset over an earlier version of itself, and keep what the user has changed there since."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel

from ipa_yolo.config import checked, read_yaml
from ipa_yolo.data.dataset import SPLITS, Entry, open_dataset
from ipa_yolo.data.labels import companion
from ipa_yolo.data.store import store_dataset, write_description
from ipa_yolo.errors import UsageError
from ipa_yolo.files import check_unused, digest_of, read_json, replacing

RECORD = ".ipa-yolo-written.json"


class _Record(BaseModel):
    origin: str
    files: dict[str, list[str]]  # for each that we wrote, the digests that it has had


def _digest(path: Path) -> str:
    return digest_of(path)[:16] if path.is_file() else ""


def _describe(folder: Path, new: Path, written: dict[str, list[str]]) -> None:
    """Make the new data.yaml cover the old one, or be the old one where the user has edited that."""
    if not (old := folder / "data.yaml").exists():
        return
    edited, wanted, known = _digest(old) not in written.get("data.yaml", ()), open_dataset(new), open_dataset(old)
    if not edited:
        splits = [split for split in SPLITS if any((root / "images" / split).is_dir() for root in (folder, new))]
        write_description(new / "data.yaml", splits, wanted.names)
    elif wanted.names == known.names and wanted.sources.keys() <= read_yaml(old, as_text=True).keys():
        (new / "data.yaml").unlink()
    else:
        raise UsageError(f"{old} was edited, and lacks classes or splits that are needed now", "Name a new folder.")


def update_dataset(
    folder: Path, origin: str, entries: Iterable[Entry], names: Sequence[str]
) -> tuple[dict[str, int], list[str]]:
    """Returns the boxes in each split, and the images that were left alone because the user has changed them."""
    written: dict[str, list[str]] = {}
    if not (folder / RECORD).exists():
        check_unused(folder)
    elif (record := checked(_Record, read_json(folder / RECORD), folder / RECORD)).origin != origin:
        raise UsageError(f"{folder} holds a dataset from {record.origin}", "Name a new folder.")
    else:
        written = record.files
    known = open_dataset(folder).names if (folder / "data.yaml").exists() else []  # they keep their numbers
    with TemporaryDirectory() as scratch:
        boxes = store_dataset(new := Path(scratch, "new"), entries, [*known, *names])
        if not sum(boxes.values()):
            return {}, []
        _describe(folder, new, written)
        files, kept = [Path("data.yaml")] * (new / "data.yaml").exists(), []
        for image in sorted(path.relative_to(new) for path in new.glob("images/**/*") if path.is_file()):
            own = [companion(image, "setting"), companion(image, "labels"), image]
            if all(
                _digest(folder / file) in ("", _digest(new / file), *written.get(file.as_posix(), ())) for file in own
            ):
                files += own
            else:
                kept.append(image.as_posix())
        # Recorded first, so that after a kill both the old and the new files are known to be ours.
        for file in files:
            written[file.as_posix()] = sorted({_digest(folder / file), _digest(new / file)} - {""})
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(folder / RECORD) as partial:
            partial.write_text(_Record(origin=origin, files=written).model_dump_json(), encoding="utf-8")
        for file in files:
            if not (new / file).exists():
                (folder / file).unlink(missing_ok=True)
            elif _digest(folder / file) != _digest(new / file):
                (folder / file).parent.mkdir(parents=True, exist_ok=True)
                with replacing(folder / file) as partial:
                    partial.write_bytes((new / file).read_bytes())
    return boxes, kept

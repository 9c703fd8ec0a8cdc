"""Read and check the YAML files that users write."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import yaml
from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, model_validator

from ipa_yolo.errors import UsageError, nearest
from ipa_yolo.files import read_text

MAX_DEPTH, MAX_VALUES = 30, 500_000  # of a YAML file
_PACKAGE = Path(__file__).parent


def one_of(value: str, choices: Collection[str], kind: str = "value") -> str:
    if value not in choices:
        raise ValueError(f"unknown {kind} '{value}'. {nearest(value, choices)}")
    return value


def among(choices: Collection[str], kind: str = "value") -> AfterValidator:
    return AfterValidator(lambda value: one_of(value, choices, kind))


class Section(BaseModel):
    """A mapping in which an unknown key is an error that names the nearest right one."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            one_of(key, cls.model_fields, "key")
        return values


def checked[M: BaseModel](model: type[M], values: object, source: object) -> M:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        if first["type"] == "value_error":
            problem = str(first["ctx"]["error"])
        else:
            problem = first["msg"] + ("" if first["type"] == "missing" else f", not {first['input']!r}")
        raise UsageError(": ".join(filter(None, (str(source), where, problem)))) from None


def _check_extent(text: str, path: Path) -> None:
    """Before anything is built: a few aliases can stand for billions of values."""
    values, anchored, opened = 0, dict[str | None, int](), list[tuple[str | None, int]]()
    for event in yaml.parse(text, yaml.CBaseLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values))
            anchored[event.anchor] = MAX_VALUES  # within itself, it has no end
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            anchored[anchor] = values - before
        values += anchored.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(opened) > MAX_DEPTH or values > MAX_VALUES:
            raise UsageError(f"{path}: more than {MAX_DEPTH} levels or {MAX_VALUES:,} values")


def _check_keys(node: yaml.Node | None) -> None:
    """YAML libraries let the later of two equal keys win in silence."""
    if isinstance(node, yaml.MappingNode):
        seen = set()
        for key, value in node.value:
            if str(key.value) in seen:
                raise ValueError(f"'{key.value}' is given a second time in line {key.start_mark.line + 1}")
            seen.add(str(key.value))
            _check_keys(value)


def read_yaml(path: Path, as_text: bool = False) -> dict[str, Any]:
    """With `as_text` every value stays a string, so that a class named 1 or no keeps its name."""
    try:
        _check_extent(text := read_text(path), path)
        _check_keys(yaml.compose(text, yaml.CBaseLoader))
        values = yaml.load(text, yaml.CBaseLoader if as_text else yaml.CSafeLoader)
    except (yaml.YAMLError, ValueError) as error:
        cause = " ".join(str(error).replace('in "<unicode string>",', "at").split())
        raise UsageError(f"{path}: not valid YAML ({cause})", "Indent with spaces." * ("\t" in text)) from error
    if not isinstance(values, dict):
        raise UsageError(f"{path}: expected lines of the form 'key: value'")
    return values


def find_yaml(name: str | Path, folder: str) -> Path:
    """The file at this path, or else the packaged one of this name in `folder`."""
    path = Path(name).expanduser()
    if path.is_file():
        return path.resolve()
    # A wheel holds the folder inside the package; a checkout has it beside the package.
    root = _PACKAGE / folder if (_PACKAGE / folder).is_dir() else _PACKAGE.parent / folder
    packaged = {file.stem: file for file in root.glob("*.yaml")}
    if path.stem in packaged and path.parent in (Path(), Path(folder)) and path.suffix in ("", ".yaml"):
        return packaged[path.stem]
    raise UsageError(f"{name}: no such file, and nothing packaged by that name", nearest(path.stem, packaged))

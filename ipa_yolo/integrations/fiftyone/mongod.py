"""FiftyOne needs MongoDB's server, and brings none on Linux."""

import importlib.util
import os
from pathlib import Path

from platformdirs import user_cache_path

from ipa_yolo.files import read_json
from ipa_yolo.integrations.conda import install_packages


def _prefix() -> Path:
    return user_cache_path("ipa-yolo") / "mongodb"


def configured_database() -> str | None:
    """The user's own, from where FiftyOne looks for it; importing FiftyOne to ask would fix its settings."""
    path = Path(os.environ.get("FIFTYONE_CONFIG_PATH", "~/.fiftyone/config.json")).expanduser()
    configured = read_json(path).get("database_uri") if path.is_file() else None
    return os.environ.get("FIFTYONE_DATABASE_URI") or configured


def find_mongod() -> Path | None:
    bundled = importlib.util.find_spec("fiftyone")
    places = [Path(place, "db/bin") for place in (bundled and bundled.submodule_search_locations) or ()]
    places += [_prefix() / "bin"] * (_prefix() / "installed").exists()
    return next(
        (file for place in places for name in ("mongod", "mongod.exe") if (file := place / name).is_file()), None
    )


def is_missing() -> bool:
    return bool(importlib.util.find_spec("fiftyone")) and not configured_database() and not find_mongod()


def install() -> Path:
    install_packages(_prefix(), ["mongodb >=6,<9"], "Install it yourself, and set FIFTYONE_DATABASE_URI.")
    (_prefix() / "installed").touch()
    return _prefix()

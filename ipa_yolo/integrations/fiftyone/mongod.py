"""FiftyOne needs MongoDB's server, and brings none on Linux."""

import importlib.util
import json
import os
import subprocess
import sys
from pathlib import Path

from platformdirs import user_cache_path

from ipa_yolo.errors import SetupError
from ipa_yolo.files import read_text

# In a process of its own that leaves at once, as rattler's threads can abort an interpreter that shuts down.
_INSTALLER = """
import asyncio, os, sys, rattler

async def install():
    machine = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], ["mongodb >=6,<9"], virtual_packages=machine)
    await rattler.install(packages, sys.argv[1], show_progress=False)
    os._exit(0)

asyncio.run(install())
"""


def _prefix() -> Path:
    return user_cache_path("ipa-yolo") / "mongodb"


def configured_database() -> str | None:
    """The user's own, from where FiftyOne looks for it; importing FiftyOne to ask would fix its settings."""
    path = Path(os.environ.get("FIFTYONE_CONFIG_PATH", "~/.fiftyone/config.json")).expanduser()
    return os.environ.get("FIFTYONE_DATABASE_URI") or (
        json.loads(read_text(path)).get("database_uri") if path.is_file() else None
    )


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
    command = [sys.executable, "-Pc", _INSTALLER, _prefix()]
    result = subprocess.run(list(map(str, command)), stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if result.returncode:
        cause = f"MongoDB could not be installed from conda-forge ({' '.join(result.stderr.split())[-300:]})"
        raise SetupError(cause, "Install it yourself, and set FIFTYONE_DATABASE_URI.")
    (_prefix() / "installed").touch()
    return _prefix()

"""Install the fonts, word lists and libraries that training needs."""

import ctypes.util
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ipa_yolo.errors import SetupError
from ipa_yolo.synth.catalogue import catalogue, installed_fonts
from ipa_yolo.synth.words import WORD_LISTS

# OpenCV's wheel for Linux links to these.
_LIBRARIES = {"GL": "libgl1", "glib-2.0": "libglib2.0-0"}


def run_installer(command: Sequence[str | Path], failure: str, remedy: str = "") -> None:
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if result.returncode:
        raise SetupError(f"{failure} ({' '.join(result.stderr.split())[-300:]})", remedy)


def missing_packages() -> list[str]:
    """By their names in Debian."""
    installed_fonts.cache_clear()
    packages = {family.package for family in catalogue().values() if not family.paths()}
    packages |= {package for package, path in WORD_LISTS.values() if not path.is_file()}
    if sys.platform == "linux":
        packages |= {package for library, package in _LIBRARIES.items() if not ctypes.util.find_library(library)}
    return sorted(packages)


def install(packages: list[str]) -> None:
    """Install through apt without prompting, or name what the user has to install."""
    names = " ".join(packages)
    if not shutil.which("apt-get"):
        raise SetupError("There is no apt-get here", f"Install what these Debian packages hold: {names}")
    as_root = [] if os.geteuid() == 0 else ["sudo", "--non-interactive"]
    apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-o", "DPkg::Lock::Timeout=120"]
    remedy = f"As root, run: apt-get install {names}"
    if as_root and not shutil.which("sudo"):
        raise SetupError("Installing needs root", remedy)
    with suppress(SetupError):  # the lists at hand may be good enough
        run_installer([*apt, "update"], "apt-get failed")
    run_installer([*apt, "install", "--yes", "--no-install-recommends", *packages], "apt-get failed", remedy)
    if left := missing_packages():
        raise SetupError(f"These packages lack the files that fonts.yaml names: {' '.join(left)}")

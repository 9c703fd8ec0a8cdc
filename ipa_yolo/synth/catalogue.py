"""The font families that we know, and where they are installed."""

import fnmatch
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

FONT_SUFFIXES = (".ttf", ".otf", ".ttc")
FONT_FOLDERS = (
    "/usr/share/fonts",
    "/usr/share/texmf/fonts/opentype",
    "/usr/local/share/fonts",
    "~/.local/share/fonts",
    "~/.fonts",
    "/Library/Fonts",
    "~/Library/Fonts",
    "C:/Windows/Fonts",
    "~/AppData/Local/Microsoft/Windows/Fonts",
)


@dataclass(frozen=True)
class Family:
    package: str
    files: list[str]
    weight: float = 1.0
    index: int = 0
    mono: bool = False
    hanzi: bool = False

    def paths(self) -> list[Path]:
        installed = installed_fonts()
        return [installed[name] for files in self.files for name in sorted(fnmatch.filter(installed, files))]


@cache
def catalogue() -> dict[str, Family]:
    entries = yaml.safe_load(Path(__file__).with_name("fonts.yaml").read_bytes())
    return {name: Family(**entry) for name, entry in entries.items()}


@cache
def installed_fonts() -> dict[str, Path]:
    return {
        name: Path(folder, name)
        for root in FONT_FOLDERS
        for folder, _, names in os.walk(os.path.expanduser(root))
        for name in names
        if name.endswith(FONT_SUFFIXES)
    }

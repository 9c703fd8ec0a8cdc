"""Peers run in environments of their own, so that their packages never meet ours."""

import subprocess
import sys
from pathlib import Path


def python_with(folder: Path, *packages: str) -> Path:
    """The interpreter of an environment in this folder, which is made unless it is there."""
    python = folder / "bin/python"
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
        (folder / "ready").touch()
    return python

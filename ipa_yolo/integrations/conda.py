"""Install programs that PyPI lacks from conda-forge."""

import sys
from pathlib import Path

from ipa_yolo.install import run_installer

# In a process of its own that leaves at once, as rattler's threads can abort an interpreter that shuts down.
_INSTALLER = """
import asyncio, os, sys, rattler

async def install():
    machine = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], sys.argv[2:], virtual_packages=machine)
    await rattler.install(packages, sys.argv[1], show_progress=False)
    os._exit(0)

asyncio.run(install())
"""


def install_packages(prefix: Path, packages: list[str], remedy: str) -> None:
    failure = f"{packages[0]} could not be installed from conda-forge"
    run_installer([sys.executable, "-Pc", _INSTALLER, prefix, *packages], failure, remedy)

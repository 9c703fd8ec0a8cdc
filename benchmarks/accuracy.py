"""Score `read` with the independent scorer. Usage: accuracy.py SHARED [READ OPTIONS], with real/ and tools/score."""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import COMMAND

MEASURES = ("ipa", "han", "marks", "bag", "page", "words", "cell")


def scores(shared: Path, pages: Path, options: list[str]) -> dict[str, float]:
    with TemporaryDirectory() as output:
        subprocess.run(
            [COMMAND, "read", pages, "-o", output, "-f", "txt,tsv", *options], check=True, capture_output=True
        )
        return json.loads(subprocess.check_output([sys.executable, shared / "tools/score", pages, output, "--json"]))


def main(shared: Path, options: list[str]) -> None:
    print(f"| Set | {' | '.join(MEASURES)} |\n|{'---|' * (1 + len(MEASURES))}")
    for pages in sorted(path for path in (shared / "real").iterdir() if path.is_dir()):
        own = scores(shared, pages, options)
        print(f"| {pages.name} | {' | '.join(f'{own[key]:.2%}' if key in own else '' for key in MEASURES)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])

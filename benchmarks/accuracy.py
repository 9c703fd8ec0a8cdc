"""Score `read` with the independent scorer. Usage: accuracy.py SHARED [READ OPTIONS], with real/ and tools/score."""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from speed import COMMAND

MEASURES = ("ipa", "han", "marks", "bag", "page", "words", "cell")


def main(shared: Path, options: list[str]) -> None:
    print(f"| Set | {' | '.join(MEASURES)} |\n|{'---|' * (1 + len(MEASURES))}")
    for pages in sorted(path for path in (shared / "real").iterdir() if path.is_dir()):
        with TemporaryDirectory() as output:
            subprocess.run(
                [COMMAND, "read", pages, "-o", output, "-f", "txt,tsv", *options], check=True, capture_output=True
            )
            scores = json.loads(
                subprocess.check_output([sys.executable, shared / "tools/score", pages, output, "--json"])
            )
        print(f"| {pages.name} | {' | '.join(f'{scores[key]:.1%}' if key in scores else '' for key in MEASURES)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])

"""Time `read` beside Tesseract 5, and the parts of reading. Usage: speed.py PAGES, a folder of sets of pages."""

import os
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from PIL import Image

import ipa_yolo
from ipa_yolo.alphabet import is_hanzi
from ipa_yolo.data.transcribed import transcribed_pages
from ipa_yolo.formats import FORMATS
from ipa_yolo.reader.load import load_pages
from ipa_yolo.reader.threads import usable_cores

COMMAND = Path(sys.executable).with_name("ipa-yolo")


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return median(times)


def tesseract_job(page: Path, truth: Path, folder: Path) -> list[str | Path]:
    """Tesseract cannot open a PDF, so it gets our rendering, and that time is not counted against it."""
    text = truth.read_text(encoding="utf-8-sig")
    if page.suffix == ".pdf":
        Image.fromarray(next(load_pages(page)).grey).save(page := folder / f"{page.stem}.png")
    return ["tesseract", page, "-", "-l", "chi_sim" if sum(map(is_hanzi, text)) > 0.1 * len(text) else "eng"]


def tesseract(jobs: list[list[str | Path]]) -> None:
    """One single-threaded process a core."""
    run = partial(subprocess.run, check=True, capture_output=True, env=os.environ | {"OMP_THREAD_LIMIT": "1"})
    with ThreadPoolExecutor(usable_cores()) as pool:
        list(pool.map(run, jobs))


def main(root: Path, scratch: Path) -> None:
    pages = transcribed_pages(root)
    jobs = {page: tesseract_job(page, truth, scratch) for page, truth in pages.items()}
    reader, photo = ipa_yolo.Reader(), next(page for page in pages if "photo" in str(page))
    print("| Work | Command | Python, loaded | Tesseract | Tesseract / command |\n|---|---|---|---|---|")
    for title, files in (
        ("The IPA pages", [page for page in pages if "chinese-books" not in page.parts]),
        ("All pages", list(pages)),
        ("One photo", [photo]),
    ):
        command = seconds(partial(subprocess.run, [COMMAND, "read", *files], check=True, capture_output=True))
        loaded = seconds(lambda files=files: list(reader.read_all(files)))
        peer = seconds(partial(tesseract, [jobs[page] for page in files]), 3 if len(files) == 1 else 1)
        print(f"| {title} ({len(files)}) | {command:.2f} s | {loaded:.2f} s | {peer:.2f} s | {peer / command:.1f} |")

    documents = [reader.read(page) for page in pages]
    print("\n| Writer | All pages |\n|---|---|")
    for name in FORMATS:
        time = seconds(lambda name=name: [ipa_yolo.write(each, scratch / name, name) for each in documents])
        print(f"| {name} | {time:.2f} s |")
    for book in root.glob("*.pdf"):
        time = seconds(partial(subprocess.run, [COMMAND, "read", book, "--pages", "101-160"], capture_output=True), 1)
        print(f"\n60 pages of {book.name}: {time:.1f} s")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))

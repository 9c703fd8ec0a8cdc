"""Time every feature beside its peers. Usage: speed.py SHARED SCRATCH [PART ...], with the parts listed in PARTS."""

import itertools
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pikepdf
from environments import python_with
from PIL import Image
from timing import COMMAND, Run, rapidocr, run, seconds, tesseract

import ipa_yolo
from ipa_yolo.alphabet import is_hanzi
from ipa_yolo.data.dataset import open_dataset
from ipa_yolo.data.importers import import_dataset
from ipa_yolo.data.importers.source import Source
from ipa_yolo.data.store import store_rendered
from ipa_yolo.data.transcribed import transcribed_pages
from ipa_yolo.document import DOUBTFUL
from ipa_yolo.evaluate.reading import evaluate_pages
from ipa_yolo.formats import FORMATS
from ipa_yolo.handwriting.writer import Writer
from ipa_yolo.reader.load import load_pages
from ipa_yolo.reader.neighbours import overlap, points_in_boxes
from ipa_yolo.reader.threads import usable_cores

SHARED, SCRATCH = (Path(argument).resolve() for argument in sys.argv[1:3])
BOOK, TRANSCRIBED = SHARED / "real/moloko-grammar.pdf", transcribed_pages(SHARED / "real")
_numbers = itertools.count()


def fresh() -> Path:
    return SCRATCH / "outputs" / str(next(_numbers))


def row(
    title: str, *arguments: object, repeats: int = 1, api: Callable[[], object] | None = None, note: str = ""
) -> Run:
    """`fresh` among the arguments stands for a new folder."""
    runs = [run(COMMAND, *(own() if own is fresh else own for own in arguments)) for _ in range(repeats)]
    middle, loaded = sorted(runs)[repeats // 2], f"{seconds(api, repeats):.2f} s" if api else ""
    memory = f"{max(middle.megabytes):,.0f} MB" if middle.megabytes else ""
    print(f"| {title} | {middle.seconds:.2f} s | {memory} | {loaded} | {note} |", flush=True)
    return middle


def mixed_pages() -> dict[Path, tuple[Path, str]]:
    """Each with the image and the language for the peers. They cannot open a PDF, and get it rendered for free."""
    texts = {page: truth.read_text(encoding="utf-8-sig") for page, truth in TRANSCRIBED.items()}
    with pikepdf.open(BOOK) as book:
        for number in (150, 300):
            (pdf := pikepdf.new()).pages.append(book.pages[number])
            pdf.save(path := SCRATCH / f"page{number}.pdf")
            texts[path] = ""
    pages = {}
    for page, text in texts.items():
        if (image := SCRATCH / f"{page.stem}.png" if page.suffix == ".pdf" else page) != page:
            Image.fromarray(next(load_pages(page)).grey).save(image)
        pages[page] = image, "chi_sim" if sum(map(is_hanzi, text)) > 0.1 * len(text) else "eng"
    return pages


def read() -> None:
    reader, pages = ipa_yolo.Reader(), mixed_pages()
    row("`--help`", "--help", repeats=9)
    for name in ("p1305", "canala-30", "kako"):
        (page,) = (page for page in pages if page.stem == name)
        note = f"Tesseract {tesseract([pages[page]], 3):.2f} s"
        row(f"`read`, one page ({name})", "read", page, repeats=5, api=partial(reader.read, page), note=note)
    rapid = rapidocr(python_with(SCRATCH / "rapidocr", "rapidocr-onnxruntime"), [image for image, _ in pages.values()])
    note = f"Tesseract {tesseract(list(pages.values())):.1f} s, RapidOCR {rapid:.1f} s"
    title = f"`read`, {len(pages)} mixed pages"
    row(title, "read", *pages, "-o", fresh, repeats=5, api=lambda: list(reader.read_all(pages)), note=note)


def write() -> None:
    reader, pages = ipa_yolo.Reader(), mixed_pages()
    documents, reading = list(reader.read_all(pages)), seconds(lambda: list(reader.read_all(pages)), 1)

    def write_all(name: str) -> None:
        for document in documents:
            ipa_yolo.write(document, fresh(), name)

    for name in FORMATS:
        note = f"writing alone {(own := seconds(partial(write_all, name))):.2f} s, {own / reading:.0%} of reading"
        row(f"The same pages to `{name}`", "read", *pages, "-f", name, "-o", fresh, note=note)


def book() -> None:
    for name in ("txt", "pdf"):
        megabytes = row(f"`read`, a book of 474 pages, to `{name}`", "read", BOOK, "-f", name, "-o", fresh).megabytes
        print("| Its peak in each fifth | | " + ", ".join(f"{max(own):.0f}" for own in np.array_split(megabytes, 5)))


def large() -> None:
    page = next(load_pages(SHARED / "real/tone-letters/na-19.pdf")).grey
    Image.fromarray(np.tile(page, (3, 5))).save(path := SCRATCH / "large.png", compress_level=1)
    reader, found = ipa_yolo.Reader(), []
    row("`read`, one scan of 100 Mpx", "read", path, api=lambda: found.extend(reader.read(path).pages))
    alone, tiled = reader.read(SHARED / "real/tone-letters/na-19.pdf").pages[0].glyphs, found[0].glyphs
    copies, size = tiled.centres // page.shape[::-1], np.array(page.shape[::-1])
    boxes, sure = tiled.boxes - np.tile(copies * size, 2), alone[alone.confidence > DOUBTFUL]
    own, twin = points_in_boxes(tiled.centres - copies * size, sure.boxes + np.array([-2, -2, 2, 2]))
    same = overlap(sure.boxes[own], boxes[twin]) > 0.3
    times = np.bincount(own[same] * 15 + (copies[twin[same]] @ (1, 5)).astype(int), minlength=15 * len(sure))
    note = f"{np.sum(times == 0)} lost and {np.sum(times > 1)} doubled of {len(times):,} that are sure on one page"
    print(f"| Its glyphs | | | | {len(tiled):,} for 15 copies of {len(alone):,}; {note} |")


def cluster() -> None:
    from distributed import LocalCluster

    with LocalCluster(usable_cores(), threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as own:
        options = "--pages", "101-200", "-o", fresh
        row("`read`, 100 pages of the book", "read", BOOK, *options)
        row("The same on a local Dask cluster", "read", BOOK, *options, "--scheduler", own.scheduler_address)


def data() -> None:
    reader, drawn = ipa_yolo.Reader(), open_dataset("ipa")

    def evaluated(pages: Path) -> None:
        evaluate_pages(reader, transcribed_pages(pages), print)

    def imported(source: Path, pages: list[range] | None = None) -> None:
        import_dataset(Source(source, pages=pages), fresh())

    def rendered(count: int) -> None:
        store_rendered(fresh(), drawn, count)

    for title, pages in (("one page", SHARED / "real/stacked-tones"), ("18 pages", SHARED / "real")):
        row(f"`eval`, {title}", "eval", pages, api=partial(evaluated, pages))
    for title, source in (("one transcribed page", SHARED / "real/stacked-tones"), ("MNIST", SHARED / "mnist")):
        row(f"`data import`, {title}", "data", "import", source, "-o", fresh, api=partial(imported, source))
    twenty = partial(imported, BOOK, [range(101, 121)])
    row("`data import`, 20 pages of a PDF", "data", "import", BOOK, "--pages", "101-120", "-o", fresh, api=twenty)
    for count in (10, 1000):
        options = "--count", count, "-o", fresh
        row(f"`data synth`, {count:,} images", "data", "synth", *options, api=partial(rendered, count))


def train() -> None:
    """On the same stored tiles, and from the second epoch, so that start-up and caching do not count."""
    from ipa_yolo.tasks.detect.tiles import Tiles
    from ipa_yolo.tasks.model import train_recipe
    from ipa_yolo.tasks.recipe import parse_overrides

    run(COMMAND, "data", "synth", "--count", 360, "-o", tiles := fresh())
    keys = [f"data={tiles / 'data.yaml'}", "epochs=3", "val=False", "plots=False", "name=run", "device=cpu"]
    stock = "import ipa_yolo.tasks, ultralytics.cfg as cfg; cfg.entrypoint()"

    def rate(project: Path, count: int) -> float:
        first, second = (float(row.split(",")[1]) for row in (project / "run/results.csv").read_text().split()[1:3])
        return count * 320 * 160 / (second - first) / 1e6

    options = "model=yolo11n.yaml", "imgsz=320", "rect=True", "fliplr=0", "mosaic=0", "cache=ram"
    run(sys.executable, "-c", stock, "detect", "train", *keys, *options, f"project={(theirs := fresh())}")
    trained = partial(train_recipe, "ipa", parse_overrides([*keys, f"project={fresh()}"]))
    row("`train ipa`, three epochs of 360 tiles", "train", "ipa", *keys, f"project={(ours := fresh())}", api=trained)
    # Our trainer cuts several tiles from an image with small text.
    cut = len(Tiles((stored := open_dataset(tiles)).split("train"), stored.classes, 320, train=True))
    print(f"| Its second epoch | | | | {rate(ours, cut):.2f} Mpx a second, stock YOLO11n {rate(theirs, 360):.2f} |")


def adapt() -> None:
    from ipa_yolo.tasks.adapt import run as adapting

    adapted = partial(adapting.adapt, page := SHARED / "real/stacked-tones", fresh(), minutes=0.5)
    row("`adapt`, one page for half a minute", "adapt", page, "--minutes", 0.5, "-o", fresh, api=adapted)


def generate() -> None:
    """The time does not depend on how long the generator was trained."""
    run(COMMAND, "train", "cyclegan", "epochs=1", "fraction=16", f"project={(project := fresh())}", "plots=False")
    for length in (10, 1000):
        text, output = "".join(map(chr, range(0x4E00, 0x4E00 + length))), project / f"{length}.png"
        written = partial(Writer(model := project / "cyclegan").page, text, 20, False)
        row(f"`generate`, {length:,} characters", "generate", text, "--model", model, "-o", output, api=written)


PARTS = {part.__name__: part for part in (read, write, book, large, cluster, data, train, adapt, generate)}

if __name__ == "__main__":
    shutil.rmtree(SCRATCH / "outputs", ignore_errors=True)
    SCRATCH.mkdir(parents=True, exist_ok=True)
    print("| Work | Command | Peak memory | Python, loaded | Beside |\n|---|---|---|---|---|")
    for part in sys.argv[3:] or PARTS:
        PARTS[part]()

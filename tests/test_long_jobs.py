import resource
import subprocess
import time

import psutil
import pytest
from pages import PROSE, SAMPLE, page_of
from servers import COMMAND

from ipa_yolo import Document, write
from ipa_yolo.batch.journal import FOLDER
from ipa_yolo.batch.packing import packed, unpacked

PAGES = 20


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    path = tmp_path_factory.mktemp("book") / "book.tif"
    first, *rest = (page_of([*PROSE[number % 7 :][:3], f"leaf {number + 11}"]) for number in range(PAGES))
    first.save(path, save_all=True, append_images=rest)
    return path


@pytest.fixture(scope="module")
def expected(book, reader):
    write(reader.read(book), path := book.with_suffix(".json"))
    return path.read_bytes()


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None
        time.sleep(0.005)


def kept(folder):
    return sum(path.read_bytes().count(b"\n") for path in folder.glob(f"{FOLDER}/*/*.pages"))


def killed_after(pages, folder, *arguments):
    with subprocess.Popen([COMMAND, "read", *arguments, "-o", folder], stderr=subprocess.DEVNULL) as process:
        wait_until(lambda: kept(folder) >= pages, process)
        workers = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    psutil.wait_procs(workers, 0.1)
    return workers


def plant(folder):
    """A change that shows whether the pages kept so far are used or read again."""
    (path,) = folder.glob(f"{FOLDER}/*/*.pages")
    path.write_bytes(path.read_bytes().replace(b'"leaf"', b'"kept"') + b'[7, "half a line')


def test_a_page_survives_packing(reader, tmp_path):
    (page,) = reader.read(SAMPLE).pages
    for name, own in (("a", page), ("b", unpacked(packed(page)))):
        write(Document(SAMPLE, [own]), tmp_path / f"{name}.json")
    assert (tmp_path / "a.json").read_bytes() == (tmp_path / "b.json").read_bytes()
    assert unpacked(packed(page)).blocks == page.blocks


def test_a_killed_job_goes_on_inside_a_file(cli, tmp_path, book, expected):
    workers = killed_after(2, out := tmp_path / "out", SAMPLE, book, "-f", "json")
    assert [path.name for path in out.glob("[!.]*")] == ["sample.json"]
    count, written = kept(out), (out / "sample.json").stat().st_mtime_ns
    plant(out)
    cli("read", SAMPLE, book, "-f", "json", "-o", out)
    result = (out / "book.json").read_bytes()
    assert result.count(b'"text":"kept"') == count < PAGES
    assert result.replace(b'"kept', b'"leaf') == expected
    assert (out / "sample.json").stat().st_mtime_ns == written
    assert sorted(path.name for path in out.iterdir()) == ["book.json", "sample.json"]
    assert all(not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE for worker in workers)


@pytest.mark.parametrize("change", ["input", "model", "pages"])
def test_a_change_is_read_again(cli, tmp_path, book, reader, change):
    (own := tmp_path / "book.tif").write_bytes(book.read_bytes())
    (model := tmp_path / "model.onnx").write_bytes(reader.networks.detector.path.read_bytes())
    killed_after(1, out := tmp_path / "out", own, "--model", model, "--pages", "1-12")
    plant(out)
    for kind, path in (("input", own), ("model", model)):
        path.write_bytes(path.read_bytes() + b"\x32\x01x" * (kind == change))  # in ONNX, a doc string
    cli("read", own, "--model", model, "--pages", "2-4" if change == "pages" else "1-12", "-o", out)
    assert "leaf" in (text := (out / "book.txt").read_text("utf-8"))
    assert "kept" not in text


def test_a_full_disk_leaves_no_half_output(cli, tmp_path, book, expected):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    command = [COMMAND, "read", book, "-f", "json", "-o", out := tmp_path / "out"]
    result = subprocess.run(command, preexec_fn=little_room, capture_output=True, text=True)
    assert (result.returncode, "Make room" in result.stderr, list(out.glob("[!.]*"))) == (1, True, [])
    assert kept(out)
    cli(*command[1:])
    assert (out / "book.json").read_bytes() == expected


def test_a_killed_worker_loses_no_page(tmp_path, book, expected):
    with subprocess.Popen([COMMAND, "read", book, "-f", "json", "-o", tmp_path]) as process:
        wait_until(lambda: kept(tmp_path), process)
        psutil.Process(process.pid).children()[-1].kill()
    assert (process.returncode, (tmp_path / "book.json").read_bytes()) == (0, expected)


def test_a_book_comes_page_by_page(reader, book):
    pages = reader.pages(book, range(3, 10**9))
    assert (next(pages).number, next(pages).lines[-1].text) == (3, "leaf 14")
    pages.close()


def test_a_long_searchable_pdf_has_every_page(reader, book, tmp_path):
    write(reader.read(book), tmp_path / "book.pdf")
    text = subprocess.check_output(["pdftotext", tmp_path / "book.pdf", "-"], text=True)
    assert [page.split()[-1] for page in text.split("\f")[:-1]] == [str(number + 11) for number in range(PAGES)]


def test_a_cluster_reads_as_one_process_does_though_a_worker_is_killed(tmp_path, book, expected):
    from distributed import LocalCluster

    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        subprocess.Popen(
            [COMMAND, "read", book, "-f", "json", "-o", tmp_path, "--scheduler", cluster.scheduler_address]
        ) as process,
    ):
        wait_until(lambda: kept(tmp_path), process)
        psutil.Process(cluster.workers[0].pid).kill()
        assert kept(tmp_path) < PAGES
    assert (process.returncode, (tmp_path / "book.json").read_bytes()) == (0, expected)


def test_outputs_below_the_input_folder_are_no_inputs(cli, tmp_path):
    page_of(PROSE[:2]).save(tmp_path / "page.png")
    for _ in range(2):
        cli("read", ".", "-f", "pdf", "-o", "out")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["page.pdf"]

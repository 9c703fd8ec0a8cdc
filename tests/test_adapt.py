import json
from random import Random

import pytest
from pages import PROSE, SAMPLE, SAMPLE_TEXT, Sheet, error_rate

from ipa_yolo import Reader
from ipa_yolo.reader.network import OnnxNetwork
from ipa_yolo.tasks.adapt import run

WORDS = " ".join(PROSE).replace("t", "ж").split()


def page(seed):
    """With a letter that the shipped alphabet lacks."""
    rng = Random(seed)
    lines = [" ".join(rng.choices(WORDS, k=4)) + " 山" + rng.choice("水火木") for _ in range(14)]
    return Sheet(22, 24).column(2, 2.5, lines).image, "\n".join(lines)


@pytest.fixture
def book(tmp_path):
    (tmp_path / "book").mkdir()
    for seed in range(2):
        image, text = page(seed)
        image.save(tmp_path / f"book/{seed}.png")
        (tmp_path / f"book/{seed}.gt.txt").write_text(text)
    return tmp_path / "book"


def test_it_learns_a_new_letter_and_the_hanzi_and_forgets_nothing(cli, book, tmp_path):
    report = cli("adapt", "book", "-o", "model", "--minutes", "1").stdout
    outcome = json.loads((tmp_path / "model/adapt.json").read_text())
    assert outcome["errors_after"] < 0.5 * outcome["errors_before"]
    assert "New symbols: ж" in report
    assert outcome["hanzi"] == 4
    assert Reader(tmp_path / "model").recogniser.classifier()[0].path.parent == tmp_path / "model/weights"
    image, text = page(2)
    image.save(tmp_path / "third.png")
    assert error_rate(text, cli("read", "third.png").stdout) > 0.05
    assert error_rate(text, cli("read", "third.png", "--model", "model").stdout) < 0.025
    assert error_rate(SAMPLE_TEXT, Reader(tmp_path / "model").read(SAMPLE).text) < 0.02
    assert "in use" in cli("adapt", "book", "-o", "model", status=2).stderr


def test_a_worse_detector_is_not_handed_back(book, tmp_path, monkeypatch):
    from ipa_yolo.tasks.adapt import detector

    monkeypatch.setitem(detector._KEYS, "lr0", 0.3)
    monkeypatch.setitem(detector._KEYS, "fraction", 48)
    monkeypatch.setitem(detector._KEYS, "warmup_epochs", 0)  # a slow machine takes only one step
    outcome = run.adapt(book, tmp_path / "model", minutes=0.03)
    assert outcome.rejected["detector"] > outcome.errors_before >= outcome.errors_after
    assert (tmp_path / "model/weights/best_int8.onnx").read_bytes() == OnnxNetwork("ipa").path.read_bytes()

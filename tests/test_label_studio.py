import json
import subprocess
import time
from copy import deepcopy

import httpx
import numpy as np
import pytest
from pages import PROSE, page_of
from samples import contents, drawn, snapshot, stored
from servers import COMMAND, Served, opened

from ipa_yolo.data.dataset import Entry, open_dataset
from ipa_yolo.data.lines import labelled_lines
from ipa_yolo.data.store import store_dataset
from ipa_yolo.integrations.label_studio.keys import CODES, GROUPS, typed
from ipa_yolo.integrations.processes import free_port
from ipa_yolo.sample import Label, Sample, spelled

LINES = ["the people keep bees", "ŋa⁵⁵ pʰɔ²¹ mã", "and grow barley"]


def project_of(studio, title):
    return next(project for project in studio.client.projects.list() if project.title == title)


def tasks_of(studio, title):
    return sorted(studio.client.tasks.list(project=project_of(studio, title).id), key=lambda task: task.id)


def as_read(task):
    prediction = task.predictions[0]
    return deepcopy(prediction["result"] if isinstance(prediction, dict) else prediction.result)


def region(result, text):
    """Its rectangle and its text."""
    name = next(each["id"] for each in result if each["value"].get("text") == [text])
    return [each for each in result if each["id"] == name]


def words_in(folder):
    samples = (entry.sample for entry in open_dataset(folder).entries())
    return [spelled(word) for sample in samples for line in labelled_lines(sample) for word in line]


def test_a_word_corrected_in_the_browser_reaches_the_dataset(studio, cli, tab, tmp_path):
    page_of(LINES).save(tmp_path / "page 一.tif")
    cli("label", "push", "page 一.tif")
    assert "no boxes have been submitted" in cli("label", "pull", "-o", "out", status=1).stderr
    tab.goto(f"{studio.account.url}/user/login/")
    tab.fill("#email", studio.account.email)
    tab.fill("#password", studio.account.password)
    tab.click("button[type=submit]")
    tab.goto(f"{studio.account.url}/projects/{project_of(studio, 'ipa-yolo').id}/data?labeling=1")
    word = tab.locator(".lsf-textarea-tag__input").nth(1)
    assert word.input_value() == "people"
    word.click()
    word.fill("p\\swople")
    word.press("Enter")
    tab.get_by_text("Vowels").click()
    tab.get_by_text("\\sw", exact=True).wait_for()
    with tab.expect_response(lambda response: "/annotations" in response.url and response.request.method == "POST"):
        tab.get_by_label("Submit current annotation").or_(tab.locator("button[name=submit]")).first.click()
    cli("label", "pull", "-o", "out")
    assert words_in(tmp_path / "out")[:4] == ["the", "pəople", "keep", "bees"]
    assert list(contents(tmp_path / "out")) == ["train/page 一.png"]
    token = studio.account.token.get_secret_value()
    assert studio.account.password in studio.output
    assert token not in studio.output + str(snapshot(tmp_path / "out"))


@pytest.mark.parametrize("view", ["words", "glyphs"])
def test_a_dataset_comes_back_whole_and_only_once(studio, cli, tmp_path, view):
    tile = drawn(1, 320)
    odd = [Label(name, 10 + 50 * i, 10, 50 + 50 * i, 60) for i, name in enumerate(["<b>", "\\ng", "◌", "\u0333", "no"])]
    entries = [
        Entry("train", drawn(0, 900), "book/large page.png"),
        Entry("val", tile, "photo.JPG"),
        Entry("test", tile, "scan.tif"),
        Entry("train", Sample.of(tile.image, odd), "odd.png"),
        Entry("train", Sample.of(np.full((50, 50), 255, np.uint8), []), "blank.png"),
    ]
    store_dataset(tmp_path / "in", entries, ["unused"])
    for _ in range(2):
        cli("label", "push", "in", "--project", view, "--view", view)
        cli("label", "pull", "--project", view, "-o", "out")
    assert contents(tmp_path / "out") == contents(tmp_path / "in")
    for name in ("data.yaml", "images/val/photo.JPG", "images/train/book/large page.png"):
        assert (tmp_path / "out" / name).read_bytes() == (tmp_path / "in" / name).read_bytes()
    tasks = tasks_of(studio, view)
    assert len(entries) < len(tasks) == len({task.data["ipa_yolo_id"] for task in tasks})
    scores = [task.predictions_score for task in tasks]
    assert scores == sorted(scores)


def test_the_rules_for_annotations(studio, cli, tmp_path):
    for number in range(5):
        page_of([*LINES, "x" * (number + 1)]).save(tmp_path / f"{number}.png")
    cli("label", "push", ".", "--project", "rules")
    tasks, submit = {task.data["page"]: task for task in tasks_of(studio, "rules")}, studio.client.annotations.create
    submit(tasks["0.png"].id, result=as_read(tasks["0.png"]), was_cancelled=True)
    submit(tasks["1.png"].id, result=[])
    submit(tasks["2.png"].id, result=as_read(tasks["2.png"]))
    newer = as_read(tasks["2.png"])
    region(newer, "keep")[1]["value"]["text"] = ["ke ep"]
    region(newer, "grow")[1]["value"]["text"] = [""]
    for each in region(newer, "bees"):
        each["value"]["rotation"] = 2
    submit(tasks["2.png"].id, result=newer)
    notes = cli("label", "pull", "--project", "rules", "-o", "out").stderr
    assert list(contents(tmp_path / "out")) == ["train/2.png"]
    assert all(
        part in notes for part in ("cancelled annotations (1)", "empty annotations (1)", "older", "2 tasks wait")
    )
    words = words_in(tmp_path / "out")
    assert words[2:5] == ["ke", "ep", "bees"]
    assert "grow" not in words

    mine = tmp_path / "out/labels/train/2.txt"
    mine.write_text(edited := mine.read_text().replace("\n", " \n"))
    submit(tasks["2.png"].id, result=as_read(tasks["2.png"]))
    submit(tasks["3.png"].id, result=as_read(tasks["3.png"]))
    assert "Kept your own changes" in cli("label", "pull", "--project", "rules", "-o", "out").stderr
    assert mine.read_text() == edited
    assert list(contents(tmp_path / "out")) == ["train/2.png", "train/3.png"]
    assert words_in(tmp_path / "out")[:3] == ["the", "people", "ke"]


def test_parts_that_nobody_reviewed_are_painted_over(studio, cli, tmp_path):
    page_of(PROSE * 2).save(tmp_path / "long.png")
    cli("label", "push", "long.png", "--project", "parts")
    first, *others = tasks_of(studio, "parts")
    studio.client.annotations.create(first.id, result=as_read(first))
    cli("label", "pull", "--project", "parts", "-o", "out")
    ((_, sample, *_),) = open_dataset(tmp_path / "out").entries()
    assert others
    assert len(words_in(tmp_path / "out")) == len(as_read(first)) // 2
    ink = sample.image < 100
    for left, top, right, bottom in sample.boxes.round().astype(int):
        ink[top - 3 : bottom + 3, left - 3 : right + 3] = False
    assert ink.sum() < 20


def test_a_killed_push_is_finished_by_the_next(studio, cli, tmp_path):
    stored(
        tmp_path / "in",
        [Sample.of(np.full((40, 60), 255 - i, np.uint8), [Label("a", 5, 5, 20, 20)]) for i in range(110)],
    )
    pushing = subprocess.Popen([COMMAND, "label", "push", "in", "--project", "killed"], cwd=tmp_path)
    while not any(p.title == "killed" and p.task_number for p in studio.client.projects.list()):
        time.sleep(0.05)
    pushing.kill()
    cli("label", "push", "in", "--project", "killed")
    assert len(tasks_of(studio, "killed")) == 110


def test_the_backend_pre_labels_an_upload(studio, cli, tmp_path):
    page_of(["first"]).save(tmp_path / "first.png")
    page_of(LINES).save(tmp_path / "new.png")
    cli("label", "push", "first.png", "--project", "backend")
    number, headers, url = project_of(studio, "backend").id, studio.client.get_auth_headers(), studio.account.url
    httpx.post(
        f"{url}/api/projects/{number}/import",
        files={"file": ("new.png", (tmp_path / "new.png").read_bytes())},
        headers=headers,
    )
    with Served(["label", "serve", "--port", "0"], tmp_path) as served:
        address = served.wait_for(r"http://\S+[0-9]")[0]
        studio.client.ml.create(project=number, url=address, title="ipa-yolo")
        chosen = {"selectedItems": {"all": False, "included": [tasks_of(studio, "backend")[1].id]}}
        action = f"{url}/api/dm/actions?id=retrieve_tasks_predictions&project={number}"
        httpx.post(action, json=chosen, headers=headers, timeout=100).raise_for_status()
        assert httpx.get(f"{address}/health", headers={"Origin": "http://127.0.0.1"}).status_code == 403
        assert httpx.post(f"{address}/predict", content=b"[").status_code == 400
    task = tasks_of(studio, "backend")[1]
    studio.client.annotations.create(task.id, result=as_read(task))
    cli("label", "pull", "--project", "backend", "-o", "out")
    assert list(contents(tmp_path / "out")) == ["train/new.png"]
    assert words_in(tmp_path / "out")[:4] == LINES[0].split()


def test_a_personal_access_token_serves_until_it_is_revoked(studio, cli, tmp_path):
    token = studio.client.tokens.create().token
    server = ["--url", studio.account.url, "--token", token, "--project", "personal"]
    cli("label", "push", stored(tmp_path / "in", [drawn(2, 320)]), *server)
    cli("label", "pull", "-o", "out", *server)
    assert contents(tmp_path / "out") == contents(tmp_path / "in")
    studio.client.tokens.blacklist(refresh=token)
    (line,) = cli("label", "pull", "-o", "out", *server, status=2).stderr.splitlines()
    assert "refuses the token" in line
    assert token not in line


def test_failures_get_one_line_and_change_nothing(studio, cli, tmp_path):
    before = snapshot(stored(tmp_path / "out", [drawn(2, 320)]))
    cli("label", "push", "out", "--project", "failures")
    for options, status, cause in (
        (["--token", "wrong-secret"], 2, "refuses the token"),
        (["--token", "wrong-secret", "--url", f"http://127.0.0.1:{free_port()}"], 1, "does not answer"),
        (["--url", f"http://127.0.0.1:{free_port()}"], 2, "needs a token"),
        (["--project", "failurs"], 2, "Did you mean 'failures'"),
        (["--project", "failures"], 2, "in use"),
    ):
        (line,) = cli("label", "pull", "-o", "out", *options, status=status).stderr.splitlines()
        assert cause in line
        assert "wrong-secret" not in line
    assert snapshot(tmp_path / "out") == before
    assert "already running" in cli("label", "start", "--port", "0", status=2).stderr


def test_curate_applies_tags_and_sends_what_was_tagged(studio, tab, tmp_path):
    images = [drawn(index) for index in range(4)]
    labels = images[0].labels
    row = next(row for row, label in enumerate(labels) if label.symbol == "a")
    labels[row] = labels[row]._replace(symbol="q")
    before = snapshot(stored(tmp_path / "set", [Sample.of(images[0].image, labels), *images[1:]]))
    with Served(["curate", "set", "-o", "out", "--port", "0", "--project", "curated"], tmp_path) as served:
        address, samples = opened(served)
        tab.goto(f"{address}?view=suspect-labels")
        tab.locator("[data-cy=looker]").get_by_text("q", exact=True).first.wait_for()
        assert samples.database.runs.find_one({"key": "glyphs"})
        for page, field, tag in (
            (0, f"truth.detections.{row}.tags", "relabel"),
            (1, "tags", "drop"),
            (2, "truth.detections.0.tags", "drop"),
            (2, "truth.detections.1.tags", "relabel: ʘ"),
            (3, "tags", "label-studio"),
            (3, "tags", "nice"),
        ):
            samples.update_one({"page": f"train/{page}.png"}, {"$push": {field: tag}})
    assert snapshot(tmp_path / "set") == before
    images[2] = Sample.of(images[2].image, [images[2].labels[1]._replace(symbol="ʘ"), *images[2].labels[2:]])
    expected = contents(stored(tmp_path / "expected", images))
    del expected["train/1.png"]
    assert contents(tmp_path / "out") == expected
    assert json.loads((tmp_path / "out/report.json").read_text())["ignored_tags"] == ["'nice' in train/3.png"]
    (project,) = (project for project in studio.client.projects.list() if project.title == "curated")
    assert {task.data["page"].split()[0] for task in studio.client.tasks.list(project=project.id)} == {"3.png"}


def test_codes_for_missing_keys():
    assert typed(r"\ngi\~^\^213 t\^h\sw\t3\t5 \\ng \qq") == "ŋi\u0303²¹³ tʰə˧˥ \\ng \\qq"
    assert sum(map(len, GROUPS.values())) == len(CODES)
    assert all(typed("\\" + code) == symbol for code, symbol in CODES.items())

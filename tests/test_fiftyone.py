import json
import re
from pathlib import Path

import psutil
import pymongo
from pages import PROSE, page_of
from samples import drawn, stored
from servers import Served, opened

from ipa_yolo.integrations.fiftyone.mongod import find_mongod
from ipa_yolo.integrations.processes import free_port, serving
from ipa_yolo.reader.network import OnnxNetwork


def errors_by_eval(cli, *arguments):
    report = json.loads(cli("eval", *arguments, "--json").stdout)
    return round(
        report["cer"] * report["characters"] if "cer" in report else (1 - report["accuracy_top1"]) * report["boxes"]
    )


def total(samples, field):
    return sum(sample[field] for sample in samples.find())


def renamed_detector(path, old, new):
    """The shipped one, which now misnames one class."""
    import onnx

    model, names = onnx.load((network := OnnxNetwork("ipa")).path), network.names
    next(p for p in model.metadata_props if p.key == "names").value = json.dumps(
        [new if n == old else n for n in names]
    )
    onnx.save(model, path)


def test_a_known_confusion_shows_in_its_view_and_tags_last(cli, tab, tmp_path):
    (pages := tmp_path / "pages").mkdir()
    for name, lines in (("a", PROSE[:5]), ("b", PROSE[5:])):
        page_of(lines).save(pages / f"{name}.png")
        (pages / f"{name}.gt.txt").write_text("\n".join(lines).replace("k", "$").replace("tones", "tõnes"))
    with Served(["browse", "pages", "--port", "0"], tmp_path) as served:
        address, samples = opened(served)
        assert total(samples, "shipped_errors") == errors_by_eval(cli, "pages") >= 6
        line = samples.find_one({"page": "a.png", "line": 5})
        assert (line["truth_text"], line["shipped_text"]) == (PROSE[4].replace("tones", "tõnes"), PROSE[4])
        assert [label["label"] for label in line["shipped_mistakes"]["detections"]] == ["◌̃ → ∅"]
        tab.goto(address)
        tab.get_by_text(PROSE[4], exact=True).wait_for()
        tab.goto(f"{address}?view={samples.database.views.find_one({'name': re.compile('^confusion 01')})['slug']}")
        tab.locator("[data-cy=looker]").get_by_text("$ → k").first.wait_for()
        samples.update_one({"_id": line["_id"]}, {"$set": {"tags": ["mine"], "truth.detections.2.tags": ["odd"]}})
        started = psutil.Process(served.process.pid).children(recursive=True)
        listening = [c.laddr.ip for each in started for c in each.net_connections() if c.status == "LISTEN"]
        assert listening == ["127.0.0.1"] * 2
        assert "--port" in cli("browse", "pages", "--port", re.search(r":([0-9]+)", address)[1], status=2).stderr
    assert not psutil.wait_procs(started, 5)[1]

    renamed_detector(tmp_path / "other.onnx", "k", "$")
    (pages / "a.gt.txt").write_text("\n".join(PROSE[:5]))
    readings = {
        path: path.stat().st_mtime_ns
        for path in Path(re.search(r"kept in (\S+),", served.output)[1]).glob("readings/*")
    }
    with Served(["browse", "pages", "--port", "0", "--model", "ipa", "--model", "other.onnx"], tmp_path) as served:
        _, samples = opened(served)
        line = samples.find_one({"page": "a.png", "line": 5})
        assert (line["tags"], line["truth"]["detections"][2]["tags"], line["shipped_errors"]) == (["mine"], ["odd"], 0)
        assert (total(samples, "other_fixed"), total(samples, "other_broke")) == (4, 1)
        assert total(samples, "other_errors") == errors_by_eval(cli, "pages", "--model", "other.onnx")
        assert len(readings) == 2
        assert all(path.stat().st_mtime_ns == time for path, time in readings.items())
        samples.update_one({"_id": line["_id"]}, {"$set": {"other.detections.0.tags": ["theirs"]}})

    with Served(["browse", "pages", "--port", "0"], tmp_path) as served:
        line = opened(served)[1].find_one({"page": "a.png", "line": 5})
        assert line["tags"] == ["mine", "theirs (was on c)"]
        assert not [field for field in line if field.startswith("other")]


def test_a_classifier_in_the_users_own_database(cli, tmp_path):
    stored(tmp_path / "set", [drawn(0, 320)])
    (tmp_path / "db").mkdir()
    port = free_port()
    command = [find_mongod(), "--dbpath", tmp_path / "db", "--port", str(port), "--nounixsocket"]
    with serving(command, port, tmp_path / "db.log"):
        environment = {"FIFTYONE_DATABASE_URI": f"mongodb://127.0.0.1:{port}"}
        datasets = pymongo.MongoClient("127.0.0.1", port).fiftyone.datasets
        with Served(["browse", "set", "--model", "hanzi", "--port", "0"], tmp_path, environment) as served:
            _, samples = opened(served, environment["FIFTYONE_DATABASE_URI"])
            assert samples.count_documents({}) == len(drawn(0, 320).symbols)
            assert total(samples, "shipped_errors") == errors_by_eval(cli, "set", "--model", "hanzi")
            theirs = datasets.find_one({}, {"_id": 0}) | {"name": "theirs", "slug": "theirs", "persistent": False}
            datasets.insert_one(theirs | {"sample_collection_name": "samples.theirs"})
        assert datasets.find_one({"name": "theirs"})

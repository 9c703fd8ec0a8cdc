import os
import shutil
import subprocess
import tempfile
from types import SimpleNamespace

import pytest
from servers import COMMAND, Served

# Before Ultralytics is imported, so that the tests leave the user's settings alone.
os.environ["YOLO_CONFIG_DIR"] = tempfile.mkdtemp(prefix="ipa-yolo-tests-")
os.environ["XDG_DATA_HOME"] = tempfile.mkdtemp(prefix="ipa-yolo-tests-")
for name in ("LABEL_STUDIO_URL", "LABEL_STUDIO_API_KEY", "FIFTYONE_DATABASE_URI"):
    os.environ.pop(name, None)
os.environ["FIFTYONE_CONFIG_PATH"] = os.path.join(os.environ["XDG_DATA_HOME"], "no-fiftyone-config.json")


@pytest.fixture(scope="session")
def reader():
    from ipa_yolo import Reader

    return Reader()


@pytest.fixture(scope="module")  # a forked loader would keep its pipes open
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium") or "chromium")


@pytest.fixture
def tab(browser):
    """A page that can reach only this machine."""
    page = browser.new_page(viewport={"width": 1500, "height": 900})
    page.set_default_timeout(90_000)
    page.route(lambda url: not url.startswith(("http://127.0.0.1", "file:")), lambda route: route.abort())
    yield page
    page.close()


@pytest.fixture(scope="session")
def studio(tmp_path_factory):
    """A real Label Studio from `label start`, with the SDK's client and what the command printed."""
    from label_studio_sdk import LabelStudio

    from ipa_yolo.integrations.label_studio.server import own_account

    with Served(
        ["label", "start", "--port", "0", "--allow-local-backend"], tmp_path_factory.mktemp("studio")
    ) as served:
        served.wait_for("Ctrl-C")
        account = own_account()
        client = LabelStudio(base_url=account.url, api_key=account.token.get_secret_value())
        yield SimpleNamespace(account=account, client=client, output=served.output)


@pytest.fixture
def cli(tmp_path):
    """Run the real command in the test's folder, and check its exit status."""

    def run(*arguments, status=0):
        command = [COMMAND, *map(str, arguments)]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", errors="replace")
        assert result.returncode == status, result.stderr[-3000:]
        assert "Traceback" not in result.stderr
        return result

    return run


@pytest.fixture
def read(reader, tmp_path):
    """Read a Pillow image as a user would: from a file."""

    def read_image(image):
        image.save(tmp_path / "page.png", compress_level=1)
        return reader.read(tmp_path / "page.png").pages[0]

    return read_image

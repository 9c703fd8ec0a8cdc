import os
import subprocess
import sys
import tempfile

import pytest

# Before Ultralytics is imported, so that the tests leave the user's settings alone.
os.environ["YOLO_CONFIG_DIR"] = tempfile.mkdtemp(prefix="ipa-yolo-tests-")


@pytest.fixture(scope="session")
def reader():
    from ipa_yolo import Reader

    return Reader()


@pytest.fixture
def cli(tmp_path):
    """Run the real command in the test's folder, and check its exit status."""

    def run(*arguments, status=0):
        command = [os.path.join(os.path.dirname(sys.executable), "ipa-yolo"), *map(str, arguments)]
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

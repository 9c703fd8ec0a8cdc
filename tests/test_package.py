import os
import subprocess
import sys
from pathlib import Path

from pages import SAMPLE, SAMPLE_TEXT, error_rate


def test_the_wheel_reads_and_trains_from_any_folder(tmp_path):
    install = ["install", "--quiet", "--no-deps", "--target", tmp_path / "site", Path(__file__).parents[1]]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)

    def run(*arguments):
        script = "import ipa_yolo.cli as cli; assert '/site/' in cli.__file__; cli.main()"
        command, environment = [sys.executable, "-c", script, *arguments], os.environ | {"PYTHONPATH": "site"}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, check=True, stdout=subprocess.PIPE
        ).stdout.decode()

    assert error_rate(SAMPLE_TEXT, run("read", SAMPLE)) < 0.02
    folder = run("train", "model-a", "epochs=1", "plots=False").strip()
    assert Path(folder, "weights/best.onnx").exists()

"""The command line: the only place that prints or exits. Commands import what they need when they run."""

import os
import sys
import warnings
from typing import Annotated

import typer

from ipa_yolo.cli import adapt, browse, curate, data, evaluate, generate, hanzi, label, models, read, setup
from ipa_yolo.cli.messages import say
from ipa_yolo.errors import IpaYoloError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    read.read,
    setup.setup,
    models.train,
    models.predict,
    models.export,
    adapt.adapt,
    browse.browse,
    curate.curate,
    generate.generate,
):
    app.command()(command)
app.command("eval")(evaluate.evaluate)
app.add_typer(data.app, name="data")
app.add_typer(label.app, name="label")
app.add_typer(hanzi.app, name="hanzi")

_EXTRAS = dict.fromkeys(("torch", "torchvision", "ultralytics", "onnx", "matplotlib"), "train")
_EXTRAS |= dict.fromkeys(("label_studio_sdk", "httpx"), "label-studio")
_EXTRAS |= {"fiftyone": "fiftyone", "distributed": "dask"}


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(version("ipa-yolo"))
        raise typer.Exit


@app.callback()
def _options(
    _version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Read pages in the International Phonetic Alphabet mixed with Chinese."""


def main() -> None:
    # NumPy's idle BLAS threads spin, and take a core from the pages being read.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    warnings.filterwarnings("ignore", module="PIL")  # what matters of a damaged file comes as an error
    try:
        app()
    except IpaYoloError as error:
        say(error)
        sys.exit(error.exit_status)
    except OSError as error:
        say(f"{error.filename}: {error.strerror}" if error.filename else error)
        sys.exit(1)
    except ImportError as error:
        if error.name in _EXTRAS:
            say(f"This command needs {error.name}. Install ipa-yolo with its extra: ipa-yolo[{_EXTRAS[error.name]}]")
        elif "libGL" in str(error) or "libgthread" in str(error):
            say(f"OpenCV cannot start ({error}). Run: ipa-yolo setup")
        else:
            raise
        sys.exit(2)

"""A folder and a FiftyOne dataset that belong to one source of data, and last from run to run."""

import atexit
import importlib.util
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_data_path

from ipa_yolo.errors import SetupError, UsageError
from ipa_yolo.files import key_of, replacing
from ipa_yolo.integrations.fiftyone.mongod import configured_database, find_mongod
from ipa_yolo.integrations.processes import LOOPBACK, free_port, is_listening, serving

_MARK = "ipa_yolo_source"


class Workspace(NamedTuple):
    dataset: Any
    folder: Path
    database: str | None  # the address of the one that we started

    def __str__(self) -> str:
        return f"{self.folder}, whose database is at {self.database}" if self.database else "your own database"


def _own_database(folder: Path, stack: ExitStack) -> str:
    if not (mongod := find_mongod()):
        raise SetupError("FiftyOne needs MongoDB", "Run 'ipa-yolo setup', or set FIFTYONE_DATABASE_URI to your own.")
    (folder / "database").mkdir(exist_ok=True)
    if (record := folder / "port").exists() and is_listening(int(record.read_text())):
        raise UsageError("This data is open in another ipa-yolo", "Stop that one first.")
    with replacing(record) as partial:
        partial.write_text(str(port := free_port()))
    stack.callback(record.unlink, missing_ok=True)
    options = ["--bind_ip", LOOPBACK, "--port", str(port), "--wiredTigerCacheSizeGB", "1"]
    if os.name != "nt":
        options.append("--nounixsocket")
    # Otherwise its journal takes 300 MB from the start.
    options += ["--wiredTigerEngineConfigString", "log=(prealloc=false,file_max=8MB)"]
    stack.enter_context(serving([mongod, "--dbpath", folder / "database", *options], port, folder / "database.log"))
    return f"mongodb://{LOOPBACK}:{port}"


def _dataset(name: str, source: str) -> Any:
    import fiftyone
    from fiftyone.core.odm import database

    try:
        exists = fiftyone.dataset_exists(name)
    except (OSError, RuntimeError, fiftyone.core.config.FiftyOneConfigError) as error:
        raise SetupError(
            "FiftyOne's database does not answer", "Start it, or correct FIFTYONE_DATABASE_URI."
        ) from error
    # As the last client to leave, FiftyOne would delete the user's datasets that are not persistent.
    atexit.unregister(database._delete_non_persistent_datasets_if_allowed)
    if not exists:
        dataset = fiftyone.Dataset(name, persistent=True)
        dataset.info = {_MARK: source}
        return dataset
    if (dataset := fiftyone.load_dataset(name)).info.get(_MARK, None if len(dataset) else source) != source:
        raise UsageError(f"FiftyOne has a dataset called {name} that is not ours", "Rename it.")
    return dataset


@contextmanager
def workspace(purpose: str, data: Path, variant: str = "") -> Iterator[Workspace]:
    """One for each process, as FiftyOne reads its settings when it is imported."""
    if not importlib.util.find_spec("fiftyone"):
        raise ImportError(name="fiftyone")
    source = f"{purpose} {data.resolve()} {variant}"
    title = re.sub(
        r"[^a-zA-Z0-9]+", "-", data.resolve().parent.name if data.name == "data.yaml" else data.resolve().stem
    )
    name = f"ipa-yolo-{purpose}-{title[:30].strip('-')}-{key_of(source)[:8]}"
    (folder := user_data_path("ipa-yolo") / "fiftyone" / name).mkdir(0o700, parents=True, exist_ok=True)
    with ExitStack() as stack:
        database = None if configured_database() else _own_database(folder, stack)
        os.environ.update({"FIFTYONE_DATABASE_URI": database} if database else {})
        os.environ.update(
            FIFTYONE_DO_NOT_TRACK="true", FIFTYONE_SHOW_PROGRESS_BARS="false", FIFTYONE_LOGGING_LEVEL="ERROR"
        )
        yield Workspace(_dataset(name, source), folder, database)


def serve_app(space: Workspace, port: int, ready: Callable[[str], None]) -> None:
    """Until KeyboardInterrupt. The server is started here, as one that FiftyOne starts can outlive us."""
    import fiftyone

    command = [sys.executable, "-Pm", "fiftyone.server.main", "--address", LOOPBACK, "--port", str(free_port(port))]
    with serving(command, port, space.folder / "app.log") as server:
        config = fiftyone.app_config.copy()
        config.show_confidence = False
        os.environ["FIFTYONE_DISABLE_SERVICES"] = "1"  # the session only tells our server what to show
        fiftyone.launch_app(space.dataset, port=port, address=LOOPBACK, remote=True, config=config)
        try:
            ready(f"http://{LOOPBACK}:{port}/datasets/{space.dataset.name}")
            server.wait()
            raise SetupError("The FiftyOne App has stopped", f"See {space.folder / 'app.log'}")
        finally:
            fiftyone.close_app()

"""ipa-yolo label ..."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ipa_yolo.cli.messages import progress, report_dataset, say, until_stopped
from ipa_yolo.cli.options import ModelOption, PagesOption, ProjectOption, TokenOption, UrlOption, page_numbers
from ipa_yolo.errors import InputError, IpaYoloError, UsageError

app = typer.Typer(no_args_is_help=True, help="Correct readings in Label Studio.", rich_markup_mode=None)


class ViewName(StrEnum):
    WORDS = "words"
    GLYPHS = "glyphs"


@app.command()
def start(
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8080,
    allow_local_backend: Annotated[
        bool, typer.Option("--allow-local-backend", help="Turn off its SSRF guard, as 'label serve' needs.")
    ] = False,
) -> None:
    """Install Label Studio if need be, and run it on this machine until Ctrl-C."""
    from ipa_yolo.integrations.label_studio import server

    if not server.is_installed():
        say(f"Installing Label Studio {server.VERSION}, which takes a minute and 1 GB.")
        server.install()
    say("Starting Label Studio. The first time, this takes a minute.")
    with until_stopped(), server.running(port, allow_local_backend) as (account, process):
        say(f"Open {account.url} and log in as {account.email} with the password {account.password}")
        say(f"Its work is kept in {server.data_folder()}. Ctrl-C stops it.")
        process.wait()
        raise IpaYoloError("Label Studio has stopped", f"See {server.data_folder() / 'server.log'}")


@app.command()
def push(
    inputs: Annotated[list[Path], typer.Argument(help="Pages, folders of them, or one dataset.")],
    project: ProjectOption = "ipa-yolo",
    view: Annotated[ViewName | None, typer.Option(help="Of a new project; words by default.")] = None,
    model: ModelOption = None,
    pages: PagesOption = None,
    url: UrlOption = None,
    token: TokenOption = None,
) -> None:
    """Send pages or a dataset with our reading, the least sure first."""
    from ipa_yolo.data.dataset import is_dataset, open_dataset
    from ipa_yolo.data.pages import page_entries
    from ipa_yolo.integrations.label_studio.connection import connected
    from ipa_yolo.integrations.label_studio.push import Pusher
    from ipa_yolo.reader.reader import Reader

    failures = list[InputError]()
    if missing := [path for path in inputs if not path.exists()]:
        raise UsageError(f"{missing[0]}: no such file or folder")
    dataset = open_dataset(inputs[0]) if any(map(is_dataset, inputs)) and len(inputs) == 1 else None
    if not dataset and any(map(is_dataset, inputs)):
        raise UsageError("A dataset is pushed on its own")
    entries = dataset.entries() if dataset else page_entries(inputs, page_numbers(pages), failures.append)
    reader = Reader(model)
    with connected(url, token) as connection:
        target = connection.project(project, "glyphs" if view == "glyphs" else "words")
        if view and view != target.view:
            raise UsageError(f"The project '{project}' shows {target.view}", "Name another with --project.")
        pushed = Pusher(target, reader, dataset.names if dataset else None).push(entries, progress)
    for name in pushed.changed:
        say(f"{name} is in the project already, with other boxes. To send it anew, name another --project.")
    say(f"Sent {pushed.new} tasks to {target.url}" + f"; {pushed.known} were there already" * bool(pushed.known))
    for failure in failures:
        say(failure)
    raise typer.Exit(int(bool(failures)))


@app.command()
def pull(
    output: Annotated[Path, typer.Option("--output", "-o", help="A new folder, or that of an earlier pull.")],
    project: ProjectOption = "ipa-yolo",
    model: ModelOption = None,
    url: UrlOption = None,
    token: TokenOption = None,
) -> None:
    """Make a dataset of what people submitted."""
    from ipa_yolo.data.update import update_dataset
    from ipa_yolo.integrations.label_studio.connection import connected
    from ipa_yolo.integrations.label_studio.pull import Puller

    with connected(url, token) as connection:
        puller = Puller(connection.project(project), model, progress)
        boxes, kept = update_dataset(output, puller.project.identity, puller.entries(), puller.names)
    notes = [*puller.left_out.lines(), *(f"Kept your own changes to {output / name}." for name in kept)]
    for note in notes + [f"{puller.unreviewed} tasks wait for review."] * bool(puller.unreviewed) + puller.failures:
        say(note)
    if not boxes:
        raise IpaYoloError(f"Nothing was written, as no boxes have been submitted in {puller.project.url}")
    report_dataset(output, boxes)
    raise typer.Exit(int(bool(puller.failures)))


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535)] = 9090,
    model: ModelOption = None,
    url: UrlOption = None,
    token: TokenOption = None,
) -> None:
    """Pre-label the images that are added to a project, as its ML backend, until Ctrl-C."""
    from ipa_yolo.integrations.label_studio.backend import Backend
    from ipa_yolo.integrations.label_studio.connection import connected
    from ipa_yolo.reader.reader import Reader

    with until_stopped(), connected(url, token) as connection, Backend(port, connection, Reader(model), say) as backend:
        connection.client.users.whoami()
        say(f"Serving at {backend.url}. In the project, add it under Settings, Model. Ctrl-C stops it.")
        backend.serve_forever()

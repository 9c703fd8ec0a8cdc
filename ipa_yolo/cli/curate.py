"""ipa-yolo curate"""

from pathlib import Path
from typing import Annotated

import typer

from ipa_yolo.cli.messages import emit, progress, report_dataset, say, until_stopped
from ipa_yolo.cli.options import AppPort, ModelOption, ProjectOption, TokenOption, UrlOption
from ipa_yolo.errors import UsageError


def curate(
    data: Annotated[str, typer.Argument(help="A data.yaml, or its folder.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A new folder, or one with only an earlier report.")],
    app: Annotated[bool, typer.Option(help="Without the App, only the report is written.")] = True,
    model: ModelOption = None,
    port: AppPort = 5151,
    project: ProjectOption = "ipa-yolo",
    url: UrlOption = None,
    token: TokenOption = None,
) -> None:
    """Find duplicates, leaks and wrong labels. Tag them in FiftyOne, and Ctrl-C writes the mended dataset."""
    from ipa_yolo.curate.changes import Changes
    from ipa_yolo.curate.findings import examine
    from ipa_yolo.curate.report import REPORTS, write_report
    from ipa_yolo.data.dataset import open_dataset
    from ipa_yolo.data.store import store_dataset
    from ipa_yolo.files import check_unused
    from ipa_yolo.integrations.fiftyone.workspace import serve_app, workspace
    from ipa_yolo.integrations.processes import free_port

    dataset, changes = open_dataset(data), Changes()
    check_unused(output, but=REPORTS)
    if any(output.resolve().is_relative_to(place.resolve()) for places in dataset.sources.values() for place in places):
        raise UsageError(f"{output} lies among the dataset's own images", "Name a folder outside them.")
    if not app:
        findings = examine(dataset, model, progress)
    else:
        port = free_port(port)
        with workspace("curation", dataset.path) as space:
            from ipa_yolo.integrations.fiftyone.curation import show, tagged

            show(space, findings := examine(dataset, model, progress), progress)
            say("Tag images or labels with drop, relabel, relabel:SYMBOL or label-studio.")
            say(f"Your tags are kept in {space}")
            with until_stopped():
                serve_app(space, port, lambda address: emit(f"Open {address} (Ctrl-C applies the tags)"))
            changes = tagged(space, findings)
        report_dataset(output, store_dataset(output, changes.entries(findings), dataset.names, beside=REPORTS))
    report = write_report(output, findings, changes)
    counts = (
        f"{len(found)} {key.replace('_', ' ')}" for key, found in report.items() if not isinstance(found, int) and found
    )
    say(f"Wrote {output / REPORTS[1]}: {', '.join(counts)}")
    if changes.sent_pictures:
        from ipa_yolo.integrations.label_studio.connection import connected
        from ipa_yolo.integrations.label_studio.push import Pusher
        from ipa_yolo.reader.reader import Reader

        with connected(url, token) as connection:
            pusher = Pusher(connection.project(project, "glyphs"), Reader(model), dataset.names)
            pushed = pusher.push(changes.entries(findings, changes.sent_pictures))
        say(f"Sent {pushed.new} tasks to {pusher.project.url}")

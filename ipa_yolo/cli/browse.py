"""ipa-yolo browse"""

from typing import Annotated

import typer

from ipa_yolo.cli.messages import emit, progress, say, until_stopped
from ipa_yolo.cli.options import AppPort, SplitOption


def browse(
    data: Annotated[str, typer.Argument(help="Pages with NAME.gt.txt beside them, or a dataset.")],
    model: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="Several are compared with the first; 'ipa' is the shipped one."),
    ] = None,
    port: AppPort = 5151,
    split: SplitOption = None,
) -> None:
    """Look at a model's errors in FiftyOne, until Ctrl-C."""
    from ipa_yolo.data.dataset import is_dataset
    from ipa_yolo.integrations.fiftyone.sources import open_models, units_of
    from ipa_yolo.integrations.fiftyone.workspace import serve_app, workspace
    from ipa_yolo.integrations.processes import free_port

    port, models, (source, units) = free_port(port), open_models(model), units_of(data, split)
    tasks = {each.network.task for each in models}
    kind = "hands" if tasks == {"generate"} else "crops" if tasks == {"classify"} and is_dataset(data) else "lines"
    if kind == "hands":  # one sheet of characters, however many images the hand has
        units = [units[0]._replace(name="unseen characters", truth_version=repr([unit[1:3] for unit in units]))]
    with until_stopped(), workspace(kind, source, split or "") as space:
        from ipa_yolo.integrations.fiftyone.browse import fill, sampler_for

        if reused := fill(space, units, models, sampler_for(kind, data), progress, say):
            say(f"{reused} of {len(units)} files were unchanged.")
        for each in models:
            say(f"{each.name}: {space.dataset.sum(f'{each.name}_errors')} errors in {len(space.dataset)} samples")
        say(f"Your tags are kept in {space}")
        serve_app(space, port, lambda address: emit(f"Open {address} (Ctrl-C stops it)"))

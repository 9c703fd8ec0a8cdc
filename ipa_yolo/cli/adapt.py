"""ipa-yolo adapt"""

from typing import Annotated

import typer

from ipa_yolo.cli.messages import emit, say
from ipa_yolo.cli.models import ultralytics_session
from ipa_yolo.cli.options import ModelOption, NewFolder


def adapt(
    data: Annotated[str, typer.Argument(help="Pages with NAME.gt.txt beside them, or a dataset.")],
    output: NewFolder,
    model: ModelOption = None,
    minutes: Annotated[float, typer.Option(min=0.1, max=1e4, help="How long to train.")] = 4,
    device: Annotated[str | None, typer.Option(help="As in Ultralytics: cpu, or the number of a GPU.")] = None,
) -> None:
    """Tune the reader to one book."""
    with ultralytics_session():
        from ipa_yolo.alphabet import shown
        from ipa_yolo.tasks.adapt import run

        outcome = run.adapt(data, output, model, minutes, device, say)
    before, after, total = outcome.errors_before, outcome.errors_after, outcome.characters
    lines = [f"On {outcome.lines} lines ({total} characters) that it did not train on:"]
    lines += [
        f"  {title:7}{count:5} errors, {count / total:.2%}" for title, count in (("before", before), ("after", after))
    ]
    lines += [f"The tuned {name} made {n} errors, so the untuned one stays." for name, n in outcome.rejected.items()]
    lines += ["These lines show no gain."] * (after == before)
    new = [shown(symbol) if symbol.isprintable() else f"U+{ord(symbol[0]):04X}" for symbol in outcome.new_symbols]
    lines += [f"New symbols: {' '.join(new)}"] * bool(new)
    lines += [f"Hanzi learned: {outcome.hanzi}"] * bool(outcome.hanzi)
    emit("\n".join(lines))
    say(f"Wrote {output}. Read with it: ipa-yolo read --model {output} ...")

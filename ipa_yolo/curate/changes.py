"""Apply what a user has tagged."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

from ipa_yolo.curate.findings import Findings
from ipa_yolo.data.dataset import Entry
from ipa_yolo.sample import Sample

DROP, RELABEL, SEND = "drop", "relabel", "label-studio"


@dataclass
class Changes:
    """Pictures and labels go by their numbers in the findings."""

    dropped_pictures: set[int] = field(default_factory=set)
    sent_pictures: set[int] = field(default_factory=set)
    dropped_labels: set[int] = field(default_factory=set)
    relabelled: dict[int, str] = field(default_factory=dict)
    ignored: list[str] = field(default_factory=list)

    def tag(self, findings: Findings, picture: int, row: int | None, tag: str) -> None:
        """`row` is None for a tag on the whole picture."""
        action, _, symbol = (part.strip() for part in tag.partition(":"))
        action = action.lower()
        if action == SEND:
            self.sent_pictures.add(picture)
        elif action == DROP and row is None:
            self.dropped_pictures.add(picture)
        elif action == DROP and row is not None:
            self.dropped_labels.add(row)
        elif action == RELABEL and row is not None and (symbol or findings.suggestions[row]):
            if symbol or row not in self.relabelled:  # what was typed wins over the suggestion
                self.relabelled[row] = unicodedata.normalize(
                    "NFC", symbol.removeprefix("◌") or symbol or findings.suggestions[row]
                )
        else:
            self.ignored.append(f"'{tag}' in {findings.pictures[picture].name}")

    def entries(self, findings: Findings, only: set[int] | None = None) -> Iterator[Entry]:
        wanted = set(range(len(findings.pictures))) - self.dropped_pictures if only is None else only
        for number, picture in enumerate(findings.pictures):
            if number in wanted:
                entry = findings.dataset.entry(picture.file)
                labels = [
                    label._replace(symbol=self.relabelled.get(row, label.symbol))
                    for row, label in zip(picture.rows, entry.sample.labels, strict=True)
                    if row not in self.dropped_labels
                ]
                yield entry._replace(sample=Sample.of(entry.sample.image, labels))

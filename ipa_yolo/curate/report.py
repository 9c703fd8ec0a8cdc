"""The report of a curation: whole in JSON, and with pictures in HTML."""

import json
from collections.abc import Iterable
from functools import lru_cache
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from ipa_yolo import alphabet
from ipa_yolo.curate.changes import Changes
from ipa_yolo.curate.findings import RARE, Findings
from ipa_yolo.data.dataset import load_image
from ipa_yolo.data.html import html_page, html_picture
from ipa_yolo.files import replacing
from ipa_yolo.reader.crops import cut_crops

REPORTS = ("report.json", "report.html")
_PICTURED, _PLOTTED = 200, 3000


def summary(findings: Findings, changes: Changes) -> dict[str, Any]:
    pictures = findings.pictures

    def names(numbers: Iterable[int]) -> list[str]:
        return [pictures[number].name for number in numbers]

    def label(row: int) -> dict[str, Any]:
        picture = pictures[findings.owners[row]]
        return {"image": picture.name, "box": row - picture.rows.start + 1, "label": findings.symbols[row]}

    exact = [len({pictures[number].digest for number in group}) == 1 for group in findings.duplicates]
    return {
        "images": len(pictures),
        "labels": len(findings.symbols),
        "duplicates": [
            {"images": names(group), "exact": same} for group, same in zip(findings.duplicates, exact, strict=True)
        ],
        "leaks": list(map(names, findings.leaks)),
        "repeated_glyphs": [list(map(label, group)) for group in findings.repeated_glyphs],
        "rare_classes": findings.rare,
        "suspects": [
            label(row)
            | {"suspicion": round(float(findings.suspicion[row]), 3), "suggestion": findings.suggestions[row]}
            for row in findings.suspects
        ],
        "dropped_images": names(sorted(changes.dropped_pictures)),
        "dropped_labels": list(map(label, sorted(changes.dropped_labels))),
        "relabelled": [label(row) | {"now": symbol} for row, symbol in sorted(changes.relabelled.items())],
        "for_label_studio": names(sorted(changes.sent_pictures)),
        "ignored_tags": changes.ignored,
    }


def _plot(findings: Findings) -> str:
    rows = np.linspace(0, len(findings.symbols) - 1, min(len(findings.symbols), _PLOTTED)).astype(int).tolist()
    points = 20 + 860 * (findings.points - findings.points.min(0)) / np.ptp(findings.points, axis=0).clip(1e-6)
    suspects = set(findings.suspects)
    texts = (
        f'<text x="{points[row, 0]:.0f}" y="{points[row, 1]:.0f}" fill="{"#c00" if row in suspects else "#555"}">'
        f"{escape(alphabet.shown(findings.symbols[row])[:12])}</text>"
        for row in rows
    )
    return f'<svg viewBox="0 0 920 900" width="920" font-size="12">{"".join(texts)}</svg>'


def _html(findings: Findings, report: dict[str, Any]) -> str:
    image, crops = lru_cache(1)(load_image), {}
    for row in sorted(findings.suspects[:_PICTURED]):
        side = np.ptp(findings.boxes[row].reshape(2, 2), axis=0).max()
        box = findings.boxes[row] + 0.6 * side * np.array([-1, -1, 1, 1])
        crops[row] = html_picture(cut_crops(image(findings.pictures[findings.owners[row]].file.path), box[None], 64)[0])

    def section(title: str, lines: Iterable[str]) -> str:
        items = "".join(f"<li>{escape(line)}" for line in lines)
        return f"<h2>{title}</h2><ul>{items or '<li>None'}</ul>"

    def place(label: dict[str, Any]) -> str:
        return f"{label['image']}, box {label['box']} ({alphabet.shown(label['label'])})"

    suspects = "".join(
        f"<tr><td>{escape(alphabet.shown(each['label']))}<td>{crops[row]}<td>{escape(alphabet.shown(each['suggestion']))}"
        f"<td>{each['suspicion']:.2f}<td>{escape(each['image'])}, box {each['box']}"
        for row, each in zip(findings.suspects[:_PICTURED], report["suspects"], strict=False)
    )
    changes = [f"Dropped {name}" for name in report["dropped_images"] + list(map(place, report["dropped_labels"]))]
    changes += [f"Relabelled {place(each)} as {alphabet.shown(each['now'])}" for each in report["relabelled"]]
    changes += [f"For Label Studio: {name}" for name in report["for_label_studio"]]
    parts = (
        f"<h1>{report['images']} images, {report['labels']} labels</h1>",
        section("Changes", changes + [f"Not applied: {tag}" for tag in report["ignored_tags"]]),
        section(
            "Duplicates",
            (("Exact: " if d["exact"] else "Near: ") + ", ".join(d["images"]) for d in report["duplicates"]),
        ),
        section("Leaks between splits", map(", ".join, report["leaks"])),
        section(
            "Identical glyphs", ("; ".join(map(place, group[:5])) for group in report["repeated_glyphs"][:_PICTURED])
        ),
        section(
            f"Classes with under {RARE} boxes",
            [", ".join(f"{alphabet.shown(s)} {n}" for s, n in report["rare_classes"].items())],
        ),
        f"<h2>Suspects</h2><table><tr><th>label<th><th>perhaps<th>suspicion<th>place{suspects}</table>",
        f"<h2>Embedding, with suspects in red</h2>{_plot(findings)}",
    )
    return html_page("Curation", "\n".join(parts))


def write_report(folder: Path, findings: Findings, changes: Changes) -> dict[str, Any]:
    report = summary(findings, changes)
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in zip(
        REPORTS, (json.dumps(report, ensure_ascii=False, indent=1), _html(findings, report)), strict=True
    ):
        with replacing(folder / name) as partial:
            partial.write_text(text, encoding="utf-8", errors="backslashreplace")
    return report

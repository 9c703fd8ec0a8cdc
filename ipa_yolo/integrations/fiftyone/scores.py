"""The fields that hold each model's mistakes, and the saved views that lead to them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from fiftyone import ViewField as F

from ipa_yolo import alphabet
from ipa_yolo.evaluate.lines import Mistake
from ipa_yolo.integrations.fiftyone.samples import LABELS, Document, detection, labels

CONFIDENT = 0.9
_CONFUSIONS = 12


def _label(mistake: Mistake, window: Sequence[float]) -> Document:
    kind = "confusion" if mistake.printed and mistake.read else "missed" if mistake.printed else "surplus"
    printed, read = (alphabet.shown(symbol) or "∅" for symbol in mistake[:2])
    return detection(f"{printed} → {read}", mistake.box, window, kind=kind, confidence=mistake.confidence)


def scores(mistakes: Mapping[str, list[Mistake]], characters: int, window: Sequence[float]) -> Document:
    """Each model after the first is compared with that."""
    sample: Document = {}
    places = [Counter((mistake.position, bool(mistake.printed)) for mistake in own) for own in mistakes.values()]
    for (model, own), wrong in zip(mistakes.items(), places, strict=True):
        sample[f"{model}_mistakes"] = labels(_label(mistake, window) for mistake in own)
        sample |= {
            f"{model}_errors": len(own),
            f"{model}_error_rate": round(len(own) / max(characters, len(own), 1), 3),
        }
        if wrong is not places[0]:
            sample |= {f"{model}_fixed": (places[0] - wrong).total(), f"{model}_broke": (wrong - places[0]).total()}
    return sample


def score_fields(models: Sequence[str], glyphs: bool) -> dict[str, Any]:
    fields: dict[str, Any] = {"page": str, "line": int, "truth_text": str} | ({"truth": LABELS} if glyphs else {})
    for model in models:
        fields |= {f"{model}_text": str, f"{model}_errors": int, f"{model}_error_rate": float}
        fields |= {f"{model}_mistakes": LABELS, f"{model}_mistakes.detections.kind": str}
        fields |= {model: LABELS} if glyphs else {}
        fields |= {f"{model}_fixed": int, f"{model}_broke": int} if model != models[0] else {}
    return fields


def score_views(dataset: Any, models: Sequence[str], glyphs: bool) -> dict[str, Any]:
    views: dict[str, Any] = {}
    for model in models:
        field, wrong = f"{model}_mistakes", dataset.match(F(f"{model}_errors") > 0)
        own = {
            "worst lines" if glyphs else "wrong crops": wrong.sort_by(
                [(f"{model}_errors", -1), (f"{model}_error_rate", -1)], create_index=False
            )
        }
        for kind in ("missed", "surplus") * glyphs:
            own[f"{kind} glyphs"] = wrong.filter_labels(field, F("kind") == kind)
        own["confident mistakes"] = wrong.filter_labels(field, F("confidence") >= CONFIDENT)
        if model != models[0]:
            for change in ("fixed", "broke"):
                own[f"what it {change}"] = dataset.match(F(f"{model}_{change}") > 0)
        counts = wrong.filter_labels(field, F("kind") == "confusion").count_values(f"{field}.detections.label")
        # A name becomes an ASCII slug, which the rank keeps apart from the others.
        for rank, (label, count) in enumerate(Counter(dict(sorted(counts.items()))).most_common(_CONFUSIONS), 1):
            view = wrong.filter_labels(field, F("label") == F.literal(label))
            own[f"confusion {rank:02}: {label[:40]} ({count})"] = (
                view.to_patches(field, other_fields=["page", "line"]) if glyphs else view
            )
        views |= {f"{model}: " * (len(models) > 1) + name: view for name, view in own.items()}
    return views

"""A CLDF Wordlist. A form's Value is as printed, and its Form is spelt by the chosen profile."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ipa_yolo.document import Document
from ipa_yolo.formats.markup import source_name
from ipa_yolo.formats.options import Folder, Options
from ipa_yolo.lists.entries import Table, contents
from ipa_yolo.lists.profiles import PROFILES
from ipa_yolo.lists.readings import long_form
from ipa_yolo.lists.text import joined, underlined

_TERMS = "http://cldf.clld.org/v1.0/terms.rdf#"
_NAMED = {"ID": "id", "Name": "name"}
_FORM = {"ID": "id", "Language_ID": "languageReference", "Parameter_ID": "parameterReference", "Form": "form"}
_FORM |= {"Value": "value"} | dict.fromkeys(("Headword", "Heading", "Page", "Underlines", "Confidence"), "")


class _Form(NamedTuple):
    language: str
    meaning: str
    value: str
    headword: str
    heading: str
    page: int
    underlines: str
    confidence: float


def _forms(document: Document) -> Iterator[_Form]:
    book = source_name(document)
    for part in contents(document):
        if isinstance(part, Table):
            for character, place, reading, underlines in long_form(part):
                yield _Form(
                    place.text or book,
                    character.text,
                    reading.text,
                    "",
                    "",
                    part.page.number,
                    underlines,
                    reading.confidence,
                )
        elif part.kind == "entry":
            headword, sound, gloss = (field.text for field in part.fields())
            facts = part.heading, part.page.number, underlined(part.signs), joined(part.signs).confidence
            yield _Form(book, gloss or headword, sound or headword, headword, *facts)


def _unbracketed(value: str) -> str:
    return value[1:-1].strip() if len(value) > 2 and value[0] + value[-1] in ("[]", "//") else value


def _csv(columns: Iterable[str], rows: Iterable[Iterable[object]]) -> bytes:
    output = io.StringIO()
    csv.writer(output).writerows([columns, *rows])
    return output.getvalue().encode()


def _table(url: str, component: str, columns: dict[str, str], **references: str) -> dict[str, Any]:
    described = [{"name": name} | ({"propertyUrl": _TERMS + term} if term else {}) for name, term in columns.items()]
    keys = [
        {"columnReference": [column], "reference": {"resource": resource, "columnReference": ["ID"]}}
        for column, resource in references.items()
    ]
    schema = {"columns": described, "primaryKey": ["ID"], "foreignKeys": keys}
    return {"url": url, "dc:conformsTo": _TERMS + component, "tableSchema": schema}


def write(document: Document, options: Options) -> Folder:
    languages: dict[str, int] = {}
    meanings: dict[str, int] = {}
    rows = []
    for number, form in enumerate(_forms(document), 1):
        language = languages.setdefault(form.language, len(languages) + 1)
        meaning = meanings.setdefault(form.meaning, len(meanings) + 1)
        spelled = PROFILES[options.profile](_unbracketed(form.value))
        rows.append([number, language, meaning, spelled, *form[2:-1], f"{form.confidence:.2f}"])
    metadata = {
        "@context": ["http://www.w3.org/ns/csvw", {"@language": "en"}],
        "dc:conformsTo": _TERMS + "Wordlist",
        "dc:title": source_name(document),
        "dc:description": f"Read by ipa-yolo. Forms are spelt by its profile '{options.profile}'.",
        "dialect": {"commentPrefix": None},
        "tables": [
            _table("forms.csv", "FormTable", _FORM, Language_ID="languages.csv", Parameter_ID="parameters.csv"),
            _table("languages.csv", "LanguageTable", _NAMED),
            _table("parameters.csv", "ParameterTable", _NAMED),
        ],
    }
    files = {
        "forms.csv": _csv(_FORM, rows),
        "languages.csv": _csv(_NAMED, enumerate(languages, 1)),
        "parameters.csv": _csv(_NAMED, enumerate(meanings, 1)),
        "Wordlist-metadata.json": json.dumps(metadata, ensure_ascii=False, indent=2).encode(),
    }
    return Folder(files.items())

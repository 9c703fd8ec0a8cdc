"""Validate the ALTO and PAGE of real pages. Usage: schemas.py SHARED, with real/ and schemas/. Needs lxml."""

import sys
from pathlib import Path

from lxml import etree

from ipa_yolo import Reader
from ipa_yolo.evaluate.reading import transcribed_pages
from ipa_yolo.formats import FORMATS, Options


def main(shared: Path) -> None:
    documents = list(Reader().read_all(transcribed_pages(shared / "real")))
    for name in ("alto", "page"):
        (path,) = (shared / "schemas").glob(f"*{name}*.xsd")
        schema = etree.XMLSchema(file=str(path))
        for document in documents:
            schema.assertValid(etree.fromstring(FORMATS[name].write(document, Options())))
        print(f"{len(documents)} files are valid against {path.name}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

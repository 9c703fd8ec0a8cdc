"""OCR for the International Phonetic Alphabet mixed with Chinese."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ipa_yolo.api import Reader, read
    from ipa_yolo.document import Document
    from ipa_yolo.errors import IpaYoloError
    from ipa_yolo.formats import write
    from ipa_yolo.formats.json import load_json
    from ipa_yolo.tasks.model import YOLOIPA

__all__ = ["YOLOIPA", "Document", "IpaYoloError", "Reader", "load_json", "read", "write"]

# Imported on first use, so that reading never loads torch and --help loads nothing.
_MODULES = {
    "Document": "document",
    "IpaYoloError": "errors",
    "Reader": "api",
    "read": "api",
    "load_json": "formats.json",
    "write": "formats",
    "YOLOIPA": "tasks.model",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'ipa_yolo' has no attribute '{name}'")
    return getattr(import_module(f"ipa_yolo.{_MODULES[name]}"), name)

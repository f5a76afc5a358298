"""Counted, cited answers to subjective questions, from customer reviews and FAQs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wordofmouth.answer import Answer
    from wordofmouth.assistant import Assistant
    from wordofmouth.errors import WomError

__all__ = ["Answer", "Assistant", "WomError"]

# Imported on first use, so that `wom --help` loads no model library.
_MODULES = {"Answer": "answer", "Assistant": "assistant", "WomError": "errors"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

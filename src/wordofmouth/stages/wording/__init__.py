"""The `fluent` and `llm` styles: a model writes, checks filter, and `counted` is the fallback."""

from wordofmouth.answer import Style
from wordofmouth.errors import needs_extra
from wordofmouth.files import cache_root
from wordofmouth.models.bundle import Bundle
from wordofmouth.stages.protocols import Responder
from wordofmouth.stages.wording.responder import CheckedResponder


def load_responder(style: Style, bundle: Bundle) -> Responder:
    if style == "llm":
        from wordofmouth.stages.wording.llm import LlmWriter

        return CheckedResponder(LlmWriter.from_environment())
    with needs_extra("fluent"):
        from wordofmouth.models.generator import Generator
    from wordofmouth.stages.wording.fluent import FluentWriter

    return CheckedResponder(FluentWriter(Generator(bundle, cache_root() / "generators")))

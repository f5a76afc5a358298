"""The texts of answers: `counted` by rules alone, `fluent` and `llm` with a model's clauses."""

from wordofmouth.answer import Style
from wordofmouth.errors import needs_extra
from wordofmouth.files import cache_root
from wordofmouth.models.bundle import Bundle
from wordofmouth.stages.protocols import Responder


def load_responder(style: Style, bundle: Bundle) -> Responder:
    from wordofmouth.stages.wording.responder import CheckedResponder

    if style == "llm":
        from wordofmouth.stages.wording.llm import LlmWriter

        return CheckedResponder(LlmWriter.from_environment())
    with needs_extra("fluent"):
        from wordofmouth.models.generator import Generator
    from wordofmouth.stages.wording.local import LocalWriter

    return CheckedResponder(LocalWriter(Generator(bundle, cache_root() / "generators")))

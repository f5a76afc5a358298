"""Telling English from other languages, in texts as short as one word."""

import re
from functools import cache
from typing import Any

# Words that are frequent in English reviews and rare in other languages.
_ENGLISH = frozenset(
    """the and with were this that very they you our have had not but would there it great good nice
    clean place stay room staff friendly helpful quiet from which when my your she his really lovely
    bed breakfast awesome amazing wonderful thanks thank everything comfy works love loved too
    small beautiful superb tasty delicious food""".split()  # noqa: SIM905
)
_LANGUAGES = """en es fr de it pt nl ca pl cs sk sv da no fi ro hu tr ru uk bg el he ar fa hi bn ta
    th vi id zh ja ko hr sr sl lt lv et""".split()  # noqa: SIM905
# Short English often scores best as another language, though never by this much.
_ODDS_AGAINST = 20
_JUDGED_CHARACTERS = 1_000


def is_english(text: str) -> bool:
    text = text[:_JUDGED_CHARACTERS].lower()
    words = re.findall(r"[a-z]+|[^\W\d_]", text)
    if 6 * sum(word in _ENGLISH for word in words) >= len(words):
        return True
    ranked = _identifier().rank(text)
    return ranked[0][1] < _ODDS_AGAINST * dict(ranked)["en"]


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(_LANGUAGES)
    return identifier

"""Telling a review's language, in texts as short as one word."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import islice
from typing import Any

from wordofmouth.languages.vocabulary import words

_LANGUAGES = """en es fr de it pt nl ca pl cs sk sv da no fi ro hu tr ru uk bg el he ar fa hi bn ta
    th vi id zh ja ko hr sr sl lt lv et""".split()  # noqa: SIM905
# Short English often scores best as another language, though never by this much.
_ODDS_AGAINST = 20
_JUDGED_CHARACTERS = 1_000
_FEW_WORDS = 6
_NOT_LATIN = re.compile(r"[^\W\d_\x00-\u024f]")


def language_of(text: str, among_english: bool = True) -> str:
    """An ISO 639-1 code. `among_english` says that English is usual in the rest of the file."""
    text = text[:_JUDGED_CHARACTERS].lower()
    pieces = re.findall(r"[a-z]+|[^\W\d_]", text)
    if 6 * sum(map(words("language.english").__contains__, pieces)) >= len(pieces):
        return "en"
    if among_english and _is_short(text) and _may_be_english(text):
        return "en"
    ranked = _identifier().rank(text)
    return "en" if ranked[0][1] < _ODDS_AGAINST * dict(ranked)["en"] else ranked[0][0]


def is_english_usual(texts: Iterable[str]) -> bool:
    """Judged by the texts that are long enough to tell."""
    long = islice((text for text in texts if not _is_short(text)), 50)
    languages = [language_of(text) for text in long]
    return 5 * languages.count("en") >= len(languages)


def _is_short(text: str) -> bool:
    return len(text.split()) <= _FEW_WORDS and not _NOT_LATIN.search(text)


def _may_be_english(text: str) -> bool:
    return words("language.foreign").isdisjoint(re.findall(r"\w+", text))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(_LANGUAGES)
    return identifier

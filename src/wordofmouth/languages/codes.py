"""Languages as people and exports name them."""

import re
from functools import cache, lru_cache

from wordofmouth.languages.vocabulary import unaccented

MAJOR = ("en", "es", "fr", "de", "it", "pt", "nl", "ru", "ar", "hi", "zh")

_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z\d]{2,8})*")
# Old codes, and Steam's names.
_OTHERS = {
    **{"nb": "no", "nn": "no", "iw": "he", "in": "id", "fil": "tl", "tl": "tl", "mandarin": "zh"},
    **{"schinese": "zh", "tchinese": "zh", "koreana": "ko", "brazilian": "pt", "latam": "es"},
    "castellano": "es",
}


@lru_cache(maxsize=256)
def language_code(given: str) -> str | None:
    """The ISO 639-1 code for "es", "es-ES", "spa", "Spanish", "Spanish (Mexico)" or "español"."""
    name = unaccented(given.casefold()).partition("(")[0].strip()
    if tag := _TAG.fullmatch(name):
        name = tag[1]
    return name if name in MAJOR else _OTHERS.get(name) or _codes().get(name)


@cache
def _codes() -> dict[str, str]:
    """By code, by three-letter code, and by name in a major language or in its own."""
    from babel import Locale
    from babel.core import get_global

    codes = {code: code for code in map(str, Locale("en").languages) if len(code) == 2}
    aliases = get_global("language_aliases").items()
    names: dict[str, str] = {
        old: code[:2] for old, code in aliases if code.partition("_")[0] in codes
    }
    for own in (*MAJOR, "ja", "ko", "pl", "tr", "sv", "da", "ca", "th"):
        for code, name in Locale(own).languages.items():
            if code.partition("_")[0] in codes and (own in MAJOR or code == own):
                names.setdefault(unaccented(name.casefold()), code[:2])
    return {name: _OTHERS.get(code, code) for name, code in (names | codes).items()}

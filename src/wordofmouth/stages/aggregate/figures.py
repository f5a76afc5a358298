"""The figures that sentences give in answer to how much, how long, how far or how many."""

import re
from functools import cache

from wordofmouth.languages.vocabulary import english

_DIGITS = r"\d+(?:[.,:/]\d+)*k?\+?"
_SIGN = "[$£€¥₹]"


def figures_in(text: str, question: str) -> list[str]:
    """Those in the units that the question asks for, as they are written."""
    measures = english("figures")["measures"].items()
    asked = tuple(name for name, own in measures if re.search(own["asked"], question, re.I))
    return [match[0] for match in _pattern(asked).finditer(text)]


@cache
def _pattern(asked: tuple[str, ...]) -> re.Pattern[str]:
    words = english("figures")
    measures = words["measures"]
    unit = "|".join(unit for name in asked or measures for unit in measures[name]["units"])
    spelt, articles, to = ("|".join(words[key]) for key in ("number_words", "articles", "ranges"))
    number = rf"(?:{_DIGITS}|(?:{spelt})\b)"
    amount = rf"{number}(?: ?(?:{to}) ?{_SIGN}?{number})?"
    forms = [rf"(?:{amount}[ -]?|(?:{articles}) )(?:{unit})(?!\w)"]
    if "money" in asked or not asked:
        forms.insert(0, rf"{_SIGN} ?{amount}")
    if not asked:
        forms.append(rf"(?!one\b|a few|several){amount}(?:[ -]?[^\W\d_]{{3,}}|[a-z]+)?")
    elif "money" in asked:
        # Some exports have lost their currency signs and decimal points.
        forms.append(rf"{_DIGITS}(?: \d\d)?(?= (?:per|a|each|for)\b)")
    return re.compile(rf"(?<![\w.,])(?:{'|'.join(forms)})", re.IGNORECASE)

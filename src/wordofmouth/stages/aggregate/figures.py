"""The figures that sentences give in answer to how much, how long, how far or how many."""

import re
from functools import cache

from wordofmouth.languages.vocabulary import table

_DIGITS = r"\d+(?:[.,:/]\d+)*k?\+?"
_UNSPACED = "\u0e00-\u0e7f\u3040-\u9fff"
_SIGN = "[$£€¥₹]"


def figures_in(text: str, question: str, written_in: str = "en", asked_in: str = "en") -> list[str]:
    """Those in the units that the question asks for, as they are written.

    A language with no `figures.toml` asks for any figure, and has English's digits and symbols.
    """
    measures = table(asked_in, "figures").get("measures", {}).items()
    asked = tuple(name for name, own in measures if re.search(own["asked"], question, re.I))
    return [match[0] for match in _pattern(asked, written_in).finditer(text)]


@cache
def _pattern(asked: tuple[str, ...], language: str) -> re.Pattern[str]:
    words = table(language, "figures") or table("en", "figures")
    measures = words["measures"]
    unit = "|".join(unit for name in asked or measures for unit in measures[name]["units"])
    keys = "number_words", "articles", "ranges", "vague", "rates"
    spelt, articles, to, vague, per = ("|".join(words[key]) for key in keys)
    number = rf"(?:{_DIGITS}|(?:{spelt})\b)"
    amount = rf"{number}(?: ?(?:{to}) ?{_SIGN}?{number})?"
    forms = [rf"(?:{amount}[ -]?|(?:{articles}) )(?:{unit})(?!\w)"]
    if "money" in asked or not asked:
        forms.insert(0, rf"{_SIGN} ?{amount}")
    if not asked:
        forms.append(rf"(?!(?:{vague})\b){amount}(?:[ -]?[^\W\d_]{{3,}}|[a-z]+)?")
    elif "money" in asked:
        # Some exports have lost their currency signs and decimal points.
        forms.append(rf"{_DIGITS}(?: \d\d)?(?= (?:{per})\b)")
    return re.compile(rf"(?<![^\W{_UNSPACED}])(?<![.,])(?:{'|'.join(forms)})", re.IGNORECASE)

"""The sentences of a reply, from each language's `replies.toml`.

Plurals, numbers, lists and dates follow CLDR, through Babel. Its data takes 25 ms to load, so
English has its own few rules.
"""

import calendar
import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, Literal

from wordofmouth.languages.vocabulary import LANGUAGES, table

if TYPE_CHECKING:
    from babel import Locale


class Replies:
    """Call it with a template's key and its values: `say("topic.unmentioned", name="Acorn")`."""

    def __init__(self, language: str, file: str = "replies") -> None:
        self.language, self._file = language, file

    def __call__(self, key: str, /, **values: object) -> str:
        for name, value in values.items():
            if isinstance(value, int):
                values[name] = _Count(value, self)
        return self.templates[key].format_map(values)

    @cached_property
    def templates(self) -> dict[str, str]:
        """By keys such as "clarify.which"."""
        tables = table(self.language, self._file)
        return {f"{name}.{key}": text for name in tables for key, text in tables[name].items()}

    def plural(self, count: int) -> str:
        return _locale(self.language).plural_form(count)

    def number(self, number: float) -> str:
        from babel.numbers import format_decimal

        return format_decimal(number, locale=_locale(self.language))

    def listed(self, items: Sequence[str], conjunction: Literal["and", "or"] = "and") -> str:
        from babel.lists import format_list

        style: Literal["standard", "or"] = "or" if conjunction == "or" else "standard"
        return format_list(items, style, _locale(self.language))

    def day(self, date: datetime.date | str) -> str:
        from babel.dates import format_date

        return format_date(datetime.date.fromisoformat(str(date)), "long", _locale(self.language))

    def language_name(self, code: str) -> str:
        return _locale(self.language).languages.get(code, code)


class _English(Replies):
    def plural(self, count: int) -> str:
        return "one" if count == 1 else "other"

    def number(self, number: float) -> str:
        return f"{number:,}" if isinstance(number, int) else f"{number:g}"

    def listed(self, items: Sequence[str], conjunction: Literal["and", "or"] = "and") -> str:
        *most, last = items
        return f"{', '.join(most)} {conjunction} {last}" if most else last

    def day(self, date: datetime.date | str) -> str:
        date = datetime.date.fromisoformat(str(date))
        return f"{date.day} {calendar.month_name[date.month]} {date.year}"


ENGLISH: Replies = _English("en")


def replies(language: str) -> Replies:
    """In that language, or in English where it has no folder."""
    return ENGLISH if language == "en" else every_language().get(language, ENGLISH)


@cache
def fluent_replies(language: str) -> Replies:
    """The sentences of the `fluent` and `llm` styles, for a language that has them."""
    return type(replies(language))(language, "fluent")


@cache
def every_language() -> dict[str, Replies]:
    codes = sorted(path.parent.name for path in LANGUAGES.glob("*/replies.toml"))
    return {code: Replies(code) for code in codes} | {"en": ENGLISH}


@dataclass(slots=True)
class _Count:
    """`{n:0=none|one=# is|other=# are}` chooses by the number, or else by its CLDR category."""

    count: int
    say: Replies

    def __format__(self, choices: str) -> str:
        number = self.say.number(self.count)
        if not choices:
            return number
        forms = dict(choice.split("=", 1) for choice in choices.split("|"))
        keys = str(self.count), self.say.plural(self.count), "other"
        return next(forms[key] for key in keys if key in forms).replace("#", number)


@cache
def _locale(language: str) -> "Locale":
    from babel import Locale

    return Locale.parse(language)

"""Labelled turns from templates. training-data/README.md has the markup."""

import random
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from wordofmouth.errors import WomError
from wordofmouth.languages.vocabulary import unaccented
from wordofmouth.models.heads import TURN_LABELS
from wordofmouth.models.vectors import NAME_MASK
from wordofmouth.store.lexicon import ENGLISH, WORD, Language, stem

Allowed = Mapping[str, tuple[str, ...]]
MARKS = {
    "n": ("span", "name"),
    "o": ("span", "pointer"),
    "p": ("span", "period"),
    "r": ("span", "rating"),
    "w": ("span", "travellers"),
    "?": ("span", "none", "pointer"),
    "t": ("topic", "yes"),
    "=": ("role", "asked"),
    "-": ("role", "refused"),
    "~": ("role", "aside"),
    "+": ("role", "rival"),
}
_GROUPS = {
    "any": TURN_LABELS["intent"],
    "asks": ("opinion", "fact", "database"),
    "host": ("database", "other"),
}
_POINTING = ("generic", "counter", "page", "other", "previous", "pair", "all")
_KNOWN = "§"  # Stands for the mask, whose brackets would be read as a mark.
_CHOICE = re.compile(r"\(([^()]*)\)")
_SLOT = re.compile(r"<(\w+)>|\{([-~+nu]?)\}")
_PIECE = re.compile(r"\[(\S) |(\])|([^\[\]]+)")


@dataclass(frozen=True)
class Example:
    """`labels` has those that are right for each head that is taught. `marks` lie in `text`.

    A word outside every mark may have any of the `unmarked` span labels.
    """

    text: str
    labels: Allowed
    marks: list[tuple[str, int, int]] = field(default_factory=list)
    unmarked: tuple[str, ...] = ("none",)
    language: Language = ENGLISH

    def labels_of(self, start: int, end: int) -> Allowed:
        """Those of one word. Topics are taught only by turns that mark them."""
        has_topics = any(mark == "t" for mark, *_ in self.marks)
        own = {MARKS[m][0]: MARKS[m][1:] for m, a, b in self.marks if a < end and b > start}
        return {"span": self.unmarked, **({"topic": ("no",)} if has_topics else {}), **own}


@dataclass(frozen=True)
class Template:
    """In a `loose` one, pointers, roles and topics are not marked."""

    text: str
    labels: Allowed
    loose: bool = False


def read_templates(path: Path) -> Iterator[Template]:
    labels: dict[str, tuple[str, ...]] = {}
    loose = False
    for line in filter(None, path.read_text(encoding="utf-8").splitlines()):
        if not line.startswith("# "):
            yield Template(line, labels, loose)
            continue
        settings = (setting.partition("=") for setting in line[2:].split())
        labels = {head: _GROUPS.get(own) or tuple(own.split(",")) for head, _, own in settings}
        loose = bool(labels.pop("tags", None))
        if any(not set(own) <= set(TURN_LABELS.get(head, ())) for head, own in labels.items()):
            raise WomError(f"{path} has an unknown label in {line!r}. See its folder's README.")


def read_slots(path: Path) -> dict[str, list[str]]:
    lines = path.read_text(encoding="utf-8").split("\n")
    return {
        name[2:]: re.split(r"\|(?![^(]*\))", own)
        for name, own in zip(lines[::2], lines[1::2], strict=False)
    }


def literal(text: str) -> str:
    """A text whose names are masked, as a template."""
    return re.sub(r"[()\[\]<>{}§]", "", text.replace(NAME_MASK, "\0")).replace("\0", "{n}")


class Writer:
    """Fills templates in, and varies their case, punctuation and spelling as people do."""

    def __init__(self, slots: Mapping[str, list[str]], language: Language = ENGLISH) -> None:
        self.slots, self.language, self.random = slots, language, random.Random(0)
        nouns = language.stems(" ".join(slots.get("kind", []) + slots.get("kinds", [])))
        classes = (language.words[name] for name in _POINTING)
        self._pointing = {*nouns, *language.meanings("ordinals")}.union(*language.kinds, *classes)

    def write(self, template: Template, untidy: bool = True) -> Example:
        text = self._filled(template.text)
        text, marks = _unmarked(self._untidy(text, template) if untidy else text)
        labels = dict(template.labels)
        if template.loose:
            marks = [mark for mark in marks if mark[0] != "=" or labels["act"] == ("topic",)]
            marks = self._possible_pointers(text) + marks
        elif labels["act"][0] in ("ranking", "compare", "trend", "ellipsis"):
            labels["specific"] = ("yes" if any(mark == "t" for mark, *_ in marks) else "no",)
        return Example(text, labels, marks, language=self.language)

    def slipped(self, text: str) -> str:
        """With one letter of one word dropped, doubled, mistaken or swapped."""
        if not (words := list(re.finditer(r"[a-z]{4,}", text))):
            return text
        word = self.random.choice(words)
        at = self.random.randrange(word.start() + 1, word.end() - 1)
        slips = "", text[at] * 2, self.random.choice("aeiou"), text[at + 1] + text[at]
        slip = self.random.choice(slips)
        return text[:at] + slip + text[at + 1 + (slip is slips[-1]) :]

    def _possible_pointers(self, text: str) -> list[tuple[str, int, int]]:
        words = [(stem(word[0]), word) for word in WORD.finditer(self.language.spaced(text))]
        if self._pointing.isdisjoint(own for own, _ in words):
            return []
        allowed = self._pointing | self.language.function
        return [("?", *word.span()) for own, word in words if own in allowed]

    def _filled(self, text: str) -> str:
        while _CHOICE.search(text):
            text = _CHOICE.sub(lambda found: self.random.choice(found[1].split("|")), text)
        return _SLOT.sub(lambda found: self._filled(self._slot(*found.groups())), text)

    def _slot(self, name: str | None, role: str) -> str:
        if name:
            return self.random.choice(self.slots[name])
        mark, chance = role.strip("nu") or "=", self.random.random()
        if chance < 0.2 and role not in ("n", "u"):
            return f"[{mark} [o <pointer>]]"
        article, own = self.random.choice(self.slots.get("article", [""])), self._filled("<name>")
        if chance > 0.55 and role != "u":
            return f"{article}[{mark} [n {_KNOWN}]]"
        if own.lower().startswith("the "):
            article, own = "the ", own[4:]
        own = own.lower() if self.random.random() < 0.4 else own
        return f"{article}[{mark} {own}]" if mark == "~" else f"{article}[{mark} [n {own}]]"

    def _untidy(self, text: str, template: Template) -> str:
        def sometimes(share: float) -> bool:
            return self.random.random() < share

        is_short = template.labels["act"][0] in ("chat", "help", "pick")
        if sometimes(0.04 if is_short else 0.13):
            text = f"{self.random.choice(self.slots['opener'][: 4 if is_short else None])} {text}"
        elif template.labels["act"][0] in TURN_LABELS["act"][:5] and sometimes(0.08):
            text = f"{self.random.choice(self.slots['reason'])} {text}"
        text = self.slipped(text) if sometimes(0.12) else text
        if self.language is not ENGLISH and sometimes(0.15):
            text = re.sub("[¿¡]", "", unaccented(text))
        if sometimes(0.35):
            text = text.rstrip("?.")
        elif text[-1].isalpha() or text[-1] == "]":
            text += self.random.choice(["", "", ".", ".", "?", "!"])
        if sometimes(0.3):
            return text.lower().replace("'", self.random.choice(["'", ""]))
        return re.sub(r"^([¿¡]?(?:\[\S )*)(\w)", lambda first: first[1] + first[2].upper(), text)


def _unmarked(marked: str) -> tuple[str, list[tuple[str, int, int]]]:
    text, opened, marks = "", [], []
    for mark, closes, words in _PIECE.findall(re.sub(" +", " ", marked).strip()):
        text += words.replace(_KNOWN, NAME_MASK)
        if mark:
            opened.append((mark, len(text)))
        elif closes:
            marks.append((*opened.pop(), len(text)))
    return text, marks

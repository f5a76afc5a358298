"""The turns that the heads learn from: written ones, reviews' questions and public dialogues."""

import gzip
import json
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import cycle
from pathlib import Path

from wordofmouth.answer import SEEKING
from wordofmouth.files import read_json
from wordofmouth.ingest.labels import read_split
from wordofmouth.stages.understand.language import language_of
from wordofmouth.store.lexicon import ENGLISH, language, word_list
from wordofmouth.training.data import public_source
from wordofmouth.training.understanding.markup import (
    Allowed,
    Example,
    Template,
    Writer,
    literal,
    read_slots,
    read_templates,
)

_HELD_OUT_POOLS, _HELD_OUT_TURNS = 20, 10  # One in this many.
_AS_UNLISTED = 0.1
_TERSE = 28  # Characters.
# Questions on these are a booking database's in MultiWOZ, so nothing may teach otherwise.
_DATABASE_FIELDS = re.compile(
    r"(?i)park|wi-?fi|internet|address|phone|post ?code|price|cost|\bfee\b|how much|\bstars?\b|book"
)
_OPENINGS = {
    "yes_no": re.compile(r"(?i)(?:is|are|was|do|does|did|can|will|would|has) (?!you |.* or )"),
    "figure": re.compile(r"(?i)how (?:much|many|long|far|tall|wide|heavy)\b"),
    "open": re.compile(r"(?i)(?:how(?: is| are| was| has| do|'s)|tell me|and the|what .*about)\b"),
}
_COMPARES = re.compile(r"(?i)\b(?:which|whichever|compar\w+|than|or|between|best|better|most)\b")
_CHOOSES = re.compile(r"(?i)which (?:one|place|hotel|restaurant|of|is|has)\b")
_SUBJECT = re.compile(r"(?i)(?<=^is )it\b|(?<=^does )(?:it|this(?= \w+ (?:a|with)\b))\b")
_ABOUT_ONE_THING: Allowed = {"act": ("topic", "ellipsis"), "side": ("both",), "specific": ("yes",)}
_ANY_QUESTION: Allowed = {**_ABOUT_ONE_THING, "intent": (*SEEKING, "database")}
_HOST_ACTS = ("chat", "topic", "compare", "themes", "again", "pick", "ellipsis", "help", "more")


def is_held_out(text: str) -> bool:
    return zlib.crc32(text.encode()) % _HELD_OUT_TURNS == 0


def bare(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))


def held_out_turns(written: Path, writer: Writer) -> list[Example]:
    templates = read_templates(written / "turns" / "held-out" / "turns.txt")
    return [writer.write(template, untidy=False) for template in templates]


def writer_for(written: Path, data: Path) -> Writer:
    slots = read_slots(written / "slots.txt")
    faqs = public_source(data, "dstc9-faqs/knowledge.json")
    places = read_json(faqs) if faqs else {}
    public = [entity["name"] for own in places.values() for entity in own.values()]
    names = (written / "names.txt").read_text(encoding="utf-8").splitlines()
    slots["name"] = [literal(name) for name in 3 * names + public if name] + 15 * slots["brand"]
    slots["name"] += 70 * slots["invented"]
    slots["word"] = sorted(word_list("dictionary"))
    slots["plain"] = sorted(word for word in word_list("everyday") if len(word) > 3)
    slots["Plain"] = [word.title() for word in slots["plain"]]
    writer = Writer(slots)
    slots["misspelt"] += [writer.slipped(own) for own in 3 * slots["topic"] + 3 * slots["topics"]]
    slots["slip"] = list(map(writer.slipped, slots["plain"]))
    return writer


def translator_for(folder: Path, english: Writer) -> Writer:
    """For a language's folder, which need not exist. Half of its unknown names are English ones."""
    if not (folder / "slots.txt").is_file():
        slots = {"opener": [""], "reason": [""]}
    else:
        slots = read_slots(folder / "slots.txt")
    names = [english.write(Template("<name>", {"act": ("",)}), False).text for _ in range(1_000)]
    own = slots.get("brand", []) + 5 * slots.get("invented", [])
    slots["name"] = list(map(literal, names)) + own * (len(names) // max(len(own), 1))
    return Writer(slots, language(folder.name))


def as_detected(example: Example, writer: Writer) -> Example:
    """As a first turn or a later one, whose language may be mistaken, or one that we lack."""
    if writer.random.random() < _AS_UNLISTED:
        return replace(example, language=language("und"))
    earlier = writer.random.choice([ENGLISH, example.language, example.language])
    return replace(example, language=language_of(example.text, earlier))


def written_turns(paths: Iterable[Path], writer: Writer, loose: bool) -> Iterator[Example]:
    """Without end, and each template as often as its alternatives deserve."""
    templates = [
        own for path in sorted(paths) for own in read_templates(path) if own.loose == loose
    ]
    templates = [own for own in templates for _ in range(1 + min(own.text.count("|") // 5, 3))]
    writer.random.shuffle(templates)
    for template in cycle(templates):
        labels = {**template.labels, **({"specific": ("yes",)} if loose else {})}
        example = writer.write(replace(template, labels=labels))
        is_terse = len(example.text) < _TERSE and labels["intent"] == ("opinion",)
        if is_terse and _DATABASE_FIELDS.search(example.text):
            labels = {**example.labels, "intent": (*labels["intent"], "database")}
            example = replace(example, labels=labels)
        yield _with_form(example)


def pool_questions(
    data: Path, written: Path, held_out: bool = False
) -> Iterator[tuple[str, Template]]:
    """The reader's questions, with their languages. Kind and stances give `factual` and `form`."""
    for number, line in enumerate(_lines(data, "labelled/pools.jsonl.gz")):
        pool = json.loads(line)
        for own in pool["questions"] * ((number % _HELD_OUT_POOLS == 0) == held_out):
            stances = [item["stance"] for item in own["evidence"]]
            codes = {"question": "en", "opposite": "en", "translated": pool.get("language")}
            for key in filter(own.get, codes):
                has_stance = any(stances) if stances else None
                yield codes[key], _pool_question(own[key], own["kind"], has_stance)
    paths = [*written.glob("pools/*.txt"), *data.glob("pools/*.txt")]
    for path in () if held_out else sorted([*paths, *written.glob("languages/*/pools.txt")]):
        code = "en" if path in paths else path.parent.name
        for line in path.read_text(encoding="utf-8").splitlines():
            kind, *fields = map(str.strip, line.split("|"))
            if kind.isalpha() and fields[1:]:
                stance = bool(re.search("[yn]", fields[1])) if fields[1] else None
                yield code, _pool_question(fields[0].replace("{}", "[MASK]"), kind, stance)
    for path in () if held_out else sorted(written.glob("paraphrases/*.txt")):
        for text in re.findall(r"(?m)(?:^|\| )\? ([^|]+) ", path.read_text(encoding="utf-8")):
            yield "en", Template(literal(text), _ANY_QUESTION, loose=True)


def _pool_question(text: str, kind: str, has_stance: bool | None) -> Template:
    is_fact = kind in ("fact", "number")
    labels = {
        **_ABOUT_ONE_THING,
        "intent": SEEKING if is_fact or kind == "absent" else ("opinion",),
    }
    if _DATABASE_FIELDS.search(text):
        labels["intent"] = (*SEEKING, "database")
    if kind != "absent":
        labels["factual"] = ("yes" if is_fact else "no",)
    if kind == "number" or has_stance is not None:
        labels["form"] = ("figure" if kind == "number" else "yes_no" if has_stance else "open",)
    if kind != "broad":  # "Clean and quiet" is one question to a pool's labeller.
        labels["several"] = ("no",)
    return Template(literal(text), labels, loose=True)


def shoppers_questions(data: Path) -> Iterator[Template]:
    asked = {json.loads(line)["question"] for line in _lines(data, "labelled/hetpqa.jsonl.gz")}
    return (Template(literal(text), _ANY_QUESTION, loose=True) for text in sorted(asked))


def in_context(template: Template, writer: Writer) -> Example:
    """A question that names nothing is sometimes given a name, or a filter."""
    text, chance = template.text, writer.random.random()
    if writer.language is not ENGLISH:
        named = writer.random.choice(["{n}: ", "{n}, ", "{n} ", "{u}: ", "{u} "])
        text = named + text if chance < 0.15 else text
    elif chance < 0.45 and _SUBJECT.search(text):
        text = _SUBJECT.sub("{}", text)
    elif chance < 0.2 and text.count("?") == text.endswith("?") == 1 and "," not in text:
        has_subject = re.search(r"(?i)\b(?:it|they|this|there)\b", text)
        text = text[:-1] + (" <filter>?" if chance < 0.05 else "?" if has_subject else " at {}?")
    return _with_form(writer.write(replace(template, text=text), untidy=chance % 0.1 < 0.05))


def track_turns(data: Path, track: Path, mask: Callable[[str], str]) -> Iterator[Template]:
    """The last turns of DSTC11, and MultiWOZ, on which its other turns are built."""
    seeks = dict.fromkeys(_lines(data, "other-turns/multiwoz.txt.gz"), False)
    for path in track.glob("train/questions.txt"):
        seeks |= dict.fromkeys(path.read_text().splitlines(), True)
    for split in ("train", "val"):
        for turns, label in zip(*read_split(track / split), strict=True):
            seeks[turns[-1].text] = label.target
    for text, own in {literal(mask(text)).strip(): own for text, own in seeks.items()}.items():
        labels = {"intent": ("database", "other"), "act": _HOST_ACTS, "side": ("both",)}
        if own:
            acts = ("topic", "ellipsis", *["compare"] * bool(_COMPARES.search(text)))
            acts = ("compare",) if _CHOOSES.match(text) else acts
            labels = {**_ABOUT_ONE_THING, "intent": ("opinion",), "act": acts}
        yield Template(text, labels, loose=True)


def from_track(template: Template, writer: Writer) -> Example:
    """MultiWOZ names stations and museums, which no mask hides."""
    is_host = "other" in template.labels["intent"]
    known = replace(template, text=template.text.replace("{n}", "[n §]"))
    example = writer.write(known if is_host or writer.random.random() < 0.7 else template, False)
    return (
        replace(example, unmarked=("none", "pointer", "name")) if is_host else _with_form(example)
    )


def _with_form(example: Example) -> Example:
    """Where no label gives a question's form, its opening often does."""
    forms = tuple(form for form, opening in _OPENINGS.items() if opening.match(example.text))
    is_told = "form" in example.labels or example.language is not ENGLISH
    if not forms or is_told or "topic" not in example.labels["act"]:
        return example
    return replace(example, labels={**example.labels, "form": forms})


def some(templates: Iterable[Template], count: int, writer: Writer) -> list[Example]:
    own = list(templates)
    return [in_context(one, writer) for one in writer.random.sample(own, min(count, len(own)))]


def _lines(data: Path, name: str) -> list[str]:
    path = public_source(data, name)
    return gzip.decompress(path.read_bytes()).decode().strip().split("\n") if path else []

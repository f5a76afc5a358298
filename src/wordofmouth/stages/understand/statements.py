"""What a turn does with its names, judged without the encoder: offers them, or asks which."""

import re
from itertools import pairwise

from wordofmouth.dialogue import Turn
from wordofmouth.stages.understand.history import History, Meant, Step, distinct
from wordofmouth.stages.understand.mentions import LIKELY, Mention
from wordofmouth.stages.understand.phrases import Phrase
from wordofmouth.store.lexicon import EVERYDAY

# A few characters more than a name, in quotation marks, are a review.
_QUOTED, _ROUND = re.compile(r'(?<!\d)"[^"]*"|[“„«][^”“»]*[”“»]'), 8
_BEFORE, _AFTER = 20, 100  # Characters that may say which branch of a chain is meant.
_LIST_NUMBER = re.compile(r"(?:^|(?<=[\s(]))(\d\d?)[.)]\s")
_CAPITALISED = re.compile(r"(?<=[a-z,] )[A-Z]\w+(?: [A-Z]\w+)+")
_LAST_BREAK = re.compile(r".*(?=[.?!;]\s|\n)|.*(?=,| and | or | but )|", re.DOTALL)


def stated_step(turn: Turn, mentions: list[Mention], history: History, asks: bool) -> Step | None:
    """`asks` says that it asks which entity is meant."""
    text, step, language = turn.text, Step(history.turn, turn.speaker == "U"), history.language
    quotes = [quote.span() for quote in _QUOTED.finditer(text)]
    numbers: list[int] = []
    for number in _LIST_NUMBER.finditer(text):
        numbers += [number.end()] * (int(number[1]) == len(numbers) + 1)
    found: dict[Mention, Meant] = {}
    for own in mentions:
        is_quoted = any(a < own.start < b > a + own.end - own.start + _ROUND for a, b in quotes)
        is_likely = own.strength >= LIKELY and (len(own.phrase.words) > 1 or not history.steps)
        stands = (own.phrase.has_core or own.phrase.leading) and (own.start in numbers or is_likely)
        counts = not is_quoted and (own.phrase.whole or not quotes)
        if counts and (meant := named(own, text, history, stands or not own.faint)):
            found[own] = meant
    gaps = [_LAST_BREAK.match(text, one.end, following.start) for one, following in pairwise(found)]
    cuts = pairwise([0, *(gap.end() for gap in gaps if gap), len(text)])
    for meant, (start, end) in zip(found.values(), cuts, strict=False):
        step.said |= {e: step.said.get(e, "") + text[start:end] for e in meant.entities}
    sure = {own.start: meant.entities[0] for own, meant in found.items() if not meant.unsure}
    if asks or not sure:
        step.listed = step.choices = tuple(step.said)
        # The host offers a "Belvoir Hotel" that we lack. It also talks of stations and museums.
        for name in () if found or quotes else _CAPITALISED.findall(text)[::-1]:
            is_rare = max(map(language.rarity, words := language.terms(name))) > EVERYDAY
            step.unknown = name if is_rare and language.tags(words) else step.unknown
        step.unknown = history.latest.unknown if asks else step.unknown
        return step if found or step.unknown or asks else None
    step.entities, step.numbered = distinct(sure.values()), len(numbers) > 1
    if step.numbered:
        items = pairwise([*numbers, len(text)])
        step.listed = tuple(next((sure[at] for at in sure if a <= at < b), None) for a, b in items)
        step.entities = distinct(step.listed) or step.entities
    elif len(step.entities) > 1 and set(step.entities) != set(history.latest.entities):
        step.listed = step.entities
    return step


def named(mention: Mention, text: str, history: History, is_name: bool) -> Meant | None:
    """Which of a name's entities is meant: by the words beside it, or by what came up."""
    phrase, crowded = mention.phrase, mention.phrase.crowded and not mention.phrase.whole
    if is_name and len(phrase.entities) == 1 and not crowded:
        return Meant(phrase.entities)
    known = Phrase(phrase.words, history.recent(), False).entities if crowded else phrase.entities
    known = tuple(entity for entity in history.recent() if entity in known)
    if not is_name:
        is_likely = mention.strength >= LIKELY and (phrase.leading or phrase.has_core)
        return Meant(known[:1]) if known and (is_likely or history.latest.choices) else None
    entities = distinct((*known, *phrase.entities))
    tagged = tuple(e for e in entities if text.startswith(f"{e.name} ({e.id})", mention.start))
    beside = history.language.terms(text[max(mention.start - _BEFORE, 0) : mention.end + _AFTER])
    entities = tagged or history.described(beside, entities, None) or entities
    known = tuple(entity for entity in known if entity in entities)
    entities = tuple(e for e in history.latest.entities if e in known) or known or entities
    return Meant(entities, len(entities) > 1 or (crowded and not known))

"""Noticing the name of a place or product that the knowledge lacks."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice, pairwise

from wordofmouth.stages.understand.inquiry import Inquiry
from wordofmouth.stages.understand.tracking.context import (
    HERE,
    INDEFINITE,
    LANDMARKS,
    NAMING,
    OWNER_VERBS,
    asks_about_something_else,
)
from wordofmouth.stages.understand.tracking.kinds import FAMILY_WORDS
from wordofmouth.stages.understand.tracking.words import Words
from wordofmouth.store.lexicon import (
    COINED,
    EVERYDAY,
    FUNCTION_WORDS,
    TYPE_WORDS,
    VARIANTS,
    is_misspelt_word,
    rarity,
    stem_set,
    topic_words,
)
from wordofmouth.store.pool import Entity

# Wording earns a phrase points, and the encoder adds up to its share.
_ENOUGH = 3.0
_ENCODER_SHARE = 1.5
_SUSPECTED = 0.5
_LONGEST = 10
_MOST_RUNS = 50
_IF_REVIEWED = 1.25

_ABOUT_IT = stem_set("at than versus vs recommend suggest try book booked")
_MAYBE_ABOUT_IT = stem_set("about are is was hows of on in and or for like") | {""}
_COMPARING = stem_set("compare compared comparison")
_NOT_OPENERS = FUNCTION_WORDS | _ABOUT_IT | _COMPARING
_TYPES = FAMILY_WORDS | TYPE_WORDS - stem_set("guest group net room suite")
_LINKS = stem_set("and of the de du")
_TOPIC_NOUNS = stem_set("""
    ale app beef beer bread breakfast burger cake chicken chip chop cocktail coffee crab curry
    driver duck dumpling eggs feature fish fries lamb lobster menu mode noodle oyster pancake
    pasta pie pizza pork port prawn pudding rib rice roast roll salad salmon sandwich sauce setting
    shrimp soup steak stew tart tea tuna waffle wine wing
""")
_SERVES_THE_FOCUS = {(to, it) for to in ("on", "with", "in") for it in ("it", "them", "their")}
_TIMES = stem_set("am pm night noon midnight all least times")


class StrangerCheck:
    """One turn. `taken` are the words in known names, and `focus` is what the talk was about."""

    def __init__(
        self,
        inquiry: Inquiry,
        turn: int,
        words: Words,
        taken: Collection[int],
        focus: tuple[Entity, ...],
    ) -> None:
        self._inquiry, self._turn, self._words = inquiry, turn, words
        self._taken, self._focus = taken, focus

    def find(self) -> tuple[int, int] | None:
        """The first and stop words of an unknown name."""
        for first, stop in islice(self._odd_runs(), _MOST_RUNS):
            if self._convinces(self._points(first, stop), first, stop):
                return first, stop
        if self._turn == len(self._inquiry.turns) - 1 and self._suspicion() > _SUSPECTED:
            runs = self._runs(range(len(self._words.stems)), self._could_be_a_name)
            for first, stop in islice(runs, _MOST_RUNS):
                judged = self._words.is_capitalised(first)
                if not judged and self._convinces(self._points(first, stop), first, stop):
                    return first, stop
        return None

    def find_typed(self) -> tuple[int, int] | None:
        """The same for a name that says what it is, like "Belvoir Hotel", by wording alone."""
        for first, stop in self._odd_runs():
            typed = not FAMILY_WORDS.isdisjoint(self._words.stems[first:stop])
            if typed and self._points(first, stop) >= _ENOUGH + _ENCODER_SHARE:
                return first, stop
        return None

    def _suspicion(self) -> float:
        return self._inquiry.read(self._inquiry.masked(self._turn)).stranger

    def _is_tagged_as_a_dish(self, at: int) -> bool:
        return self._words.written[at] in self._inquiry.read(self._inquiry.masked(self._turn)).dish

    def _convinces(self, points: float, first: int, stop: int) -> bool:
        if points + _ENCODER_SHARE < _ENOUGH:
            return False
        if points < _ENOUGH + _IF_REVIEWED:
            if self._is_tagged_as_a_dish(first):
                return False
            points += _ENCODER_SHARE * math.sqrt(self._suspicion())
        if points >= _ENOUGH + _IF_REVIEWED:
            return True
        return points >= _ENOUGH and not self._is_reviewed(first, stop)

    def _is_reviewed(self, first: int, stop: int) -> bool:
        """What the current entity's own reviews speak of is one of its dishes or features."""
        phrase = re.compile(rf"\b{re.escape(self._words.cut(first, stop))}", re.IGNORECASE)
        store = self._inquiry.store
        focus = store.entities(1, 0) if store.entity_count() == 1 else self._focus
        pools = map(self._inquiry.pool, focus)
        return any(phrase.search(snippet.text) for pool in pools for snippet in pool.snippets)

    def _odd_runs(self) -> Iterator[tuple[int, int]]:
        """The runs that begin with a capital, a coined word or a model's name."""
        words = self._words
        odd = [
            at
            for at, word in enumerate(words.stems)
            if word not in FUNCTION_WORDS
            and at not in self._taken
            and (not words.written[at].islower() or word in VARIANTS or rarity(word) == COINED)
        ]
        starts = sorted({start for at in odd for start in (max(at - 1, 0), at)})
        return self._runs(starts, self._looks_like_a_name)

    def _runs(
        self, starts: Iterable[int], belongs: Callable[[int], bool]
    ) -> Iterator[tuple[int, int]]:
        words, stop = self._words, 0
        for at in starts:
            if at >= stop and at not in self._taken and belongs(at):
                stop = at + 1
                while stop - at < _LONGEST and (step := self._continuation(stop, belongs)):
                    stop += step
                opener = at > 0 and words.opens_sentence(at - 1) and words.written[at - 1].istitle()
                joins = opener and words.before(at) and words.before(at) not in _NOT_OPENERS
                yield at - bool(joins and at - 1 not in self._taken), stop

    def _continuation(self, at: int, belongs: Callable[[int], bool]) -> int:
        """How many more words a name takes in from here."""
        words = self._words
        if at >= len(words.stems) or at in self._taken or words.gaps[at] not in (" ", "-", "."):
            return 0
        word, last = words.stems[at], words.stems[at - 1]
        if last in FAMILY_WORDS and not words.is_capitalised(at):
            return 0
        if word in _TYPES or word in VARIANTS or word[0].isdigit() or belongs(at):
            return 1
        linked = word in _LINKS and words.after(at + 1) and at + 1 not in self._taken
        return 2 if linked and words.is_capitalised(at + 1) else 0

    def _looks_like_a_name(self, at: int) -> bool:
        words = self._words
        word = words.stems[at]
        if word in FUNCTION_WORDS:
            return False
        if words.is_capitalised(at):
            return True
        return rarity(word) == COINED or self._is_another_model(at)

    def _could_be_a_name(self, at: int) -> bool:
        """Any content word, but for the one that ends "is the grand plaza quiet?"."""
        words = self._words
        word = words.stems[at]
        if word in FUNCTION_WORDS or word in OWNER_VERBS or word in _ABOUT_IT:
            return False
        is_predicate = words.earlier_in_sentence(at)[:1] in (["is"], ["are"]) and not words.after(
            at + 1
        )
        return not (
            is_predicate and words.before(at) not in FUNCTION_WORDS and "at" not in words.stems
        )

    def _is_another_model(self, at: int) -> bool:
        """ "Pixel 9", where the knowledge has other Pixels."""
        words = self._words
        after = words.after(at + 1)
        follows = after in VARIANTS or (after[:1].isdigit() and words.written[at + 1][0].isdigit())
        counts = words.after(at + 2) in ("star", "minute", "hour", "people", "night", "day")
        return follows and not counts and self._inquiry.finder.in_a_name(words.stems[at])

    def _points(self, first: int, stop: int) -> float:
        words = self._words
        own = [w for w in words.stems[first:stop] if w not in _TYPES and w not in FUNCTION_WORDS]
        if all(word in topic_words() or word in _TIMES or word.isdigit() for word in own):
            return 0.0
        capitals = any(map(words.is_capitalised, range(first, stop)))
        last = words.stems[stop - 1]
        typed = last in _TYPES or words.stems[first] in FAMILY_WORDS
        if not typed and (last in LANDMARKS or words.after(stop) in LANDMARKS):
            return 0.0
        is_town = (
            stop - first == 1
            and words.before(first) != "the"
            and self._inquiry.finder.in_a_name(last)
        )
        if is_town:
            return 0.0
        frame = self._frame_points(first, stop)
        if frame < _ENOUGH and not typed and self._is_dish_or_feature(own, stop):
            return 0.0
        if not capitals and all(rarity(word) == COINED and is_misspelt_word(word) for word in own):
            return 0.0
        points = frame + capitals
        if any(map(self._is_another_model, range(first, stop))):
            points += 2.5
        elif typed:
            points += 2.0 if capitals or "." in words.cut(first, stop) else 0.5
        elif any(word in topic_words() for word in own):
            points -= 1.0
        elif not capitals and words.before(first) == "the" and rarity(own[0]) == COINED:
            points += 0.5
        if all(rarity(word) <= EVERYDAY for word in own):
            is_venue = capitals and words.stems[max(first - 2, 0) : first] == ["in", "the"]
            points -= 1.5 if stop - first == 1 else 0.0 if is_venue else 0.5
        return points

    def _is_dish_or_feature(self, own: list[str], stop: int) -> bool:
        """As "Peking Duck" is, and "Transparency" in "the Transparency mode"."""
        modifies = self._words.after(stop) in _TOPIC_NOUNS and rarity(own[-1]) < COINED
        return modifies or own[-1] in _TOPIC_NOUNS

    def _frame_points(self, first: int, stop: int) -> float:
        """Whether the words on either side make it the thing asked about, or part of the topic."""
        words = self._words
        at = first - (words.before(first) == "the")
        governor, after = words.before(at), words.after(stop)
        compared = governor in ("to", "with") and not _COMPARING.isdisjoint(
            words.earlier_in_sentence(at)
        )
        if governor in NAMING or governor == "than" or compared:
            return 3.0
        if governor in INDEFINITE:
            return -2.0
        if governor in ("and", "or") and at - 2 in self._taken:
            return 3.0
        if self._taken and words.after(stop) not in ("and", "or") and "than" not in words.stems:
            return 0.0
        if governor == "at":
            return 3.0
        if asks_about_something_else(words, at) or after in HERE:
            return 0.0
        if any(pair in _SERVES_THE_FOCUS for pair in pairwise(words.stems[stop : stop + 5])):
            return 0.0
        owns = words.written[stop - 1].endswith(("'s", "’s"))
        if governor in _ABOUT_IT or (governor == "does" and after in OWNER_VERBS) or owns:
            return 3.0
        if not HERE.isdisjoint(words.stems[stop:]) and words.gaps[stop].strip() == "":
            return 0.5
        return 2.0 if governor in _MAYBE_ABOUT_IT or governor in ("does", "do") else 0.5

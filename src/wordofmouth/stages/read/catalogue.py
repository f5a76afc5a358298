"""Reads a catalogue for a ranking: all of a small one, and a shortlist of a large one.

The shortlist comes from an index of words, in rounds. The first looks for the wishes' own words.
What the reader then finds shows which words mark a review for or against, and those choose the
next. So only the shortlist is ever encoded, and the counts are always the reader's.
"""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from wordofmouth.models.vectors import Floats, Rows
from wordofmouth.stages.aggregate.ranking import OPPOSITES, Wanted, combined, merit, side_of
from wordofmouth.stages.hits import Hit, Hits
from wordofmouth.stages.plan import Plan, Question
from wordofmouth.stages.read.overall import rated
from wordofmouth.stages.read.phrases import phrases
from wordofmouth.stages.read.signals import word_weights
from wordofmouth.stages.read.words import WORD, stem
from wordofmouth.store import inventory
from wordofmouth.store.filters import Filters
from wordofmouth.store.pool import Details, Entity
from wordofmouth.store.schema import read_state
from wordofmouth.store.store import Store
from wordofmouth.store.wordindex import WordIndex

WHOLE_REVIEWS, WHOLE_ENTITIES = 5_000, 200
# The most entities and reviews that each round adds. It adds `_FEWEST` entities however large.
_ROUNDS = ((6, 500), (10, 1_500), (16, 2_000))
_FEWEST, _SHORTLIST = 3, sum(most for most, _ in _ROUNDS)
_SENTENCES, _MARKS, _UNSEEN_REVIEWS = 150, 25, 3
_OWN_WORD = 0.8
_NOT_A_WORD = "Ø"

Read = Callable[[Sequence[str]], list[tuple[Hits, ...]]]


class Catalogue:
    """The reviewed entities of a store at one `generation`."""

    def __init__(self, store: Store) -> None:
        self.generation, self._database = store.generation, store.database
        self._stamp = read_state(store.database, "generation") or "", store.multilingual
        kinds = inventory.entity_kinds(store.database)
        self._ids, self._kinds = list(kinds), list(kinds.values())
        if index := WordIndex.stored(store.database, *self._stamp):
            sizes = index.sizes.tolist()
        else:
            counts = inventory.review_counts(store.database, store.multilingual)
            sizes = [counts.get(own, 0) for own in self._ids]
        self._index, self._counts = index, np.array(sizes, np.intp)
        self._members: dict[str | None, Rows] = {}
        self._indexing = threading.Lock()

    def members(self, category: str | None) -> Rows:
        if category not in self._members:
            places = [
                at
                for at in self._counts.nonzero()[0].tolist()
                if category in (None, self._kinds[at])
            ]
            self._members[category] = np.array(places, np.intp)
        return self._members[category]

    def read(self, read: Read, plan: Plan, wanted: Sequence[Wanted]) -> list[tuple[Hits, ...]]:
        """The hits for each wish, of every entity that may be among the best."""
        members, wishes = self.members(plan.category), plan.questions or [None]
        if self._is_small(members):
            return read([self._ids[place] for place in members])
        with self._indexing:
            self._index = self._index or WordIndex.build(
                self._database, *self._stamp, self._ids, _keys
            )
        search = _Search(self._index, plan.filters, plan.language)
        for most, budget in _ROUNDS:
            guesses = [
                search.merits(n, *own) for n, own in enumerate(zip(wishes, wanted, strict=True))
            ]
            scores = combined(np.array(guesses))[members]
            scores[np.isin(members, search.places) | (search.sizes[members] == 0)] = -np.inf
            best = members[np.argsort(-scores, kind="stable")[:most]]
            fitting = np.count_nonzero(search.sizes[best].cumsum() <= budget)
            places = best[: max(fitting, _FEWEST)].tolist()
            places = [place for place in places if place not in search.places]
            search.places += places
            search.found += read([self._ids[place] for place in places])
        return search.found

    def peers(self, entity: Entity) -> tuple[list[str], int]:
        """The others of its kind, or an even sample of them, and how many there are."""
        members = self.members(entity.kind)
        ids = [own for place in members if (own := self._ids[place]) != entity.id]
        step = 1 if self._is_small(members) else -(-len(ids) // _SHORTLIST)
        return ids[::step], len(ids)

    def _is_small(self, members: Rows) -> bool:
        if len(members) > WHOLE_ENTITIES:
            return False
        return len(members) <= _SHORTLIST or self._counts[members].sum() <= WHOLE_REVIEWS


@dataclass
class _Search:
    """The entities read so far, by their `places` in the index, and what was `found` in them."""

    index: WordIndex
    filters: Filters
    language: str
    places: list[int] = field(default_factory=list)
    found: list[tuple[Hits, ...]] = field(default_factory=list)

    @cached_property
    def sizes(self) -> Floats:
        return self._by_entity(np.ones(len(self.index.owners), np.float32))

    def merits(self, number: int, wish: Question | None, wanted: Wanted) -> Floats:
        """What each entity is likely to score on one wish."""
        sides: dict[str | None, list[Hit]] = defaultdict(list)
        for own in self.found:
            for hit in own[number].found:
                sides[side_of(hit, wanted)].append(hit)
        marks = {_rating_word(wanted): _OWN_WORD}
        if wish:
            is_topical = phrases(self.language).is_topical
            weights = {k: w for k, w in word_weights(wish.vectors).items() if is_topical(k)}
            marks = {k: _OWN_WORD * (w / max(weights.values())) ** 2 for k, w in weights.items()}
        if sides[wanted]:
            marks = self._marks(sides[wanted], list(marks), by_rating=not wish)
        pro = self._reviews(marks)
        con = self._reviews(self._marks(sides[OPPOSITES[wanted]], [], by_rating=not wish))
        return merit(pro, con, pro + con, self.sizes, wanted)

    def _marks(self, hits: Sequence[Hit], given: list[str], by_rating: bool) -> dict[str, float]:
        """The hits' commonest words, each with the share of its reviews so far that are hits."""
        step = len(hits) // _SENTENCES + 1
        holders: Counter[str] = Counter()
        for hit in hits[::step]:
            details = hit.snippet.details
            holders.update(
                _keys(hit.snippet.text, details if by_rating else details._replace(rating=None))
            )
        keys = sorted(holders, key=lambda key: (-holders[key], key))[:_MARKS] + given
        bounds = np.searchsorted(
            self.index.owners, [[at, at + 1] for at in self.places] or [[0, 0]]
        )
        admitted, marks = self.index.admitted(self.filters), {}
        for key in keys:
            reviews = self.index.reviews_with(key)
            spans = np.searchsorted(reviews, bounds.astype(reviews.dtype)).tolist()
            seen = sum(int(admitted[reviews[start:end]].sum()) for start, end in spans)
            marks[key] = min(step * holders[key] / (seen + _UNSEEN_REVIEWS), 1)
        strongest = max(marks.values(), default=0)
        return {key: share for key, share in marks.items() if share >= strongest / 3}

    def _reviews(self, marks: dict[str, float]) -> Floats:
        """How many of each entity's reviews are expected to be hits, each by its best mark."""
        chances = np.zeros(len(self.index.owners), np.float32)
        for key in sorted(marks, key=marks.__getitem__):
            chances[self.index.reviews_with(key)] = marks[key]
        return self._by_entity(chances)

    def _by_entity(self, values: Floats) -> Floats:
        admitted = self.index.admitted(self.filters)
        return np.bincount(self.index.owners, values * admitted, len(self.index.sizes)).astype(
            np.float32
        )


def _keys(text: str, details: Details) -> set[str]:
    """The topical stems, and a mark for the side of the rating."""
    words = set(WORD.findall(text.lower()))
    return {*(_key(word, details.language) for word in words), _rating_word(rated(details))} - {""}


def _rating_word(side: str | None) -> str:
    return f"{_NOT_A_WORD}{side}" if side else ""


@lru_cache(maxsize=1 << 15)
def _key(word: str, language: str | None) -> str:
    return key if phrases(language).is_topical(key := stem(word)) else ""

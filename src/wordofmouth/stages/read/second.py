"""The second reading: the user's LLM confirms the doubtful sentences of a turn, and their sides."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from wordofmouth.models.endpoint import Endpoint, EndpointError
from wordofmouth.stages.hits import Hit, Hits, Reading
from wordofmouth.stages.plan import Question
from wordofmouth.stages.protocols import Query, Selection
from wordofmouth.stages.read.reader import Reader
from wordofmouth.stages.read.second_request import Doubt, Judgement, judged
from wordofmouth.stages.read.sides import hits_of

MAX_SENTENCES, MAX_WAITING, MAX_JUDGEMENTS = 120, 32, 50_000
# With these, a faultless judge reaches an F1 of 0.99 on the held-out pools.
_RUNNERS_UP, _LEAST_SCORE = 30, 0.002
# A confirmed sentence is at least this probable. Above that, the local order holds.
_CONFIRMED = 0.9


@dataclass(frozen=True, slots=True, eq=False)
class _FirstReading:
    """One question in one pool, as the local reader has it."""

    question: Question
    selection: Selection
    hits: Hits

    def risks(self) -> dict[int, float]:
        """For the hits and the best of the rest, the probability that each is read wrongly.

        A score of 0 or 1 is a label's, and stands.
        """
        scores = self.selection.scores
        rest = np.setdiff1d(np.flatnonzero(scores >= _LEAST_SCORE), self.selection.rows)
        best = np.argsort(-scores[rest], kind="stable")[: max(_RUNNERS_UP, len(self.hits.found))]
        hits = {h.row: 1 - h.score * h.certainty for h in self.hits.found if h.score < 1}
        return hits | {row: float(scores[row]) for row in rest[best].tolist()}

    def revised(self, reader: Reader, judgements: dict[int, Judgement]) -> Hits:
        rows = np.array([row for row, sides in judgements.items() if sides], np.intp)
        chosen, pool = replace(self.selection, rows=rows), self.hits.pool
        found = [hit for hit in self.hits.found if hit.row not in judgements]
        for hit in hits_of(reader.encoder.matcher, self.question, pool, chosen).found:
            found.append(self._confirmed(hit, judgements[hit.row]))
        return Hits(pool, tuple(sorted(found, key=lambda hit: -hit.score)))

    def _confirmed(self, hit: Hit, judgement: Judgement) -> Hit:
        assert judgement
        polarity = judgement[0] if hit.snippet.kind == "review" else None
        stance = judgement[1] if self.question.form == "yes_no" else None
        agreed = (polarity, stance) == (hit.polarity, hit.stance)
        score, certainty = (
            _CONFIRMED + (1 - _CONFIRMED) * own for own in (hit.score, agreed * hit.certainty)
        )
        serious = hit.serious and polarity == "negative"
        return Hit(hit.row, hit.snippet, score, polarity, stance, certainty, serious)


class SecondReader:
    """Threads may share it. Judgements are kept in memory, by hash, until the store changes."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._places = threading.Semaphore(MAX_WAITING)
        self._lock = threading.Lock()
        self._kept: OrderedDict[bytes, Judgement] = OrderedDict()
        self._generation = -1

    def read(self, reader: Reader, queries: Sequence[Query], generation: int) -> Reading:
        """All the queries and their pools share one request. `generation` is the store's."""
        firsts = [_first_readings(reader, query) for query in queries]
        doubtful = _most_doubtful([first for own in firsts for first in own])
        doubts = [Doubt(f.question, f.hits.pool, row) for f in doubtful for row in doubtful[f]]
        try:
            judgements = iter(self._judgements(doubts, generation))
        except EndpointError as error:
            return Reading([[first.hits for first in own] for own in firsts], "local", str(error))
        revised = {
            first: first.revised(reader, {row: next(judgements) for row in rows})
            for first, rows in doubtful.items()
        }
        found = [[revised[first] for first in own] for own in firsts]
        return Reading(found, "llm" if doubts else "local")

    def _judgements(self, doubts: Sequence[Doubt], generation: int) -> list[Judgement]:
        keys = [doubt.key(self._endpoint.model) for doubt in doubts]
        with self._lock:
            # A review that has been removed may have swayed the judgement of others.
            if generation > self._generation:
                self._kept, self._generation = OrderedDict(), generation
            kept = self._kept
            known = {key: kept[key] for key in keys if key in kept}
        if new := {key: own for key, own in zip(keys, doubts, strict=True) if key not in known}:
            known.update(zip(new, self._asked(list(new.values())), strict=True))
        with self._lock:
            for key, judgement in known.items():
                kept[key] = judgement
                kept.move_to_end(key)
            while len(kept) > MAX_JUDGEMENTS:
                kept.popitem(last=False)
        return [known[key] for key in keys]

    def _asked(self, doubts: Sequence[Doubt]) -> list[Judgement]:
        if not self._places.acquire(blocking=False):
            raise EndpointError(f"The LLM has yet to answer {MAX_WAITING} earlier questions.")
        try:
            return judged(self._endpoint, doubts)
        finally:
            self._places.release()


def _first_readings(reader: Reader, query: Query) -> list[_FirstReading]:
    query, matcher = reader.respelt(query), reader.encoder.matcher
    return [
        _FirstReading(query.question, own, hits_of(matcher, query.question, pool, own))
        for pool, own in zip(query.pools, reader.selector.select(query), strict=True)
    ]


def _most_doubtful(firsts: Sequence[_FirstReading]) -> dict[_FirstReading, list[int]]:
    """Each one's rows, in reading order. They take turns, so that none uses up the request."""
    turns = sorted(
        (place, at, row)
        for at, risks in enumerate(first.risks() for first in firsts)
        for place, row in enumerate(sorted(risks, key=risks.__getitem__, reverse=True))
    )
    sent = turns[:MAX_SENTENCES]
    return {first: sorted(r for _, own, r in sent if own == at) for at, first in enumerate(firsts)}

"""Finds the points that a pool's reviews make on one side, and reads for each.

A word stands for a point when the sentences that have it are close to each other. The likeliest
is named, and read for like any question. What it finds no longer counts towards the next.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from weakref import WeakKeyDictionary

import numpy as np

from wordofmouth.answer import Polarity
from wordofmouth.models.vectors import Floats
from wordofmouth.stages.hits import Hit, Point
from wordofmouth.stages.plan import Plan, Question
from wordofmouth.stages.protocols import Query
from wordofmouth.stages.read.overall import opinions
from wordofmouth.stages.read.phrases import Phrases, own_stems, phrases
from wordofmouth.stages.read.reader import Reader
from wordofmouth.stages.read.words import WORD, stem, word_index
from wordofmouth.store.pool import Pool

_SENTENCES, _KEYS, _NAMED_FROM = 800, 250, 60
# Among many sentences the likeliest words are nearly always points, so fewer need trying.
_TRIES, _SPARE_TRIES, _MANY = 30, 2, 1_000
# What a word of one review is worth, and the share kept by one that is no noun or adjective.
_ALONE, _VERB, _USUAL_ROLE = 0.02, 0.1, 0.4
# What a sentence still counts for, once a point has it. Among many, a word is not tried if
# most of its sentences are taken.
_TAKEN, _MOSTLY_TAKEN = 0.25, 0.7

_points: WeakKeyDictionary[Pool, dict[tuple[Polarity, int], list[Point]]] = WeakKeyDictionary()


@dataclass(frozen=True)
class _Keys:
    """Stems, a row of ones for the `sentences` that have each, and how alike those are."""

    sentences: Sequence[Hit]
    stems: list[str]
    holders: Floats
    coherence: Floats


def points(reader: Reader, pool: Pool, side: Polarity, wanted: int) -> list[Point]:
    """They may overlap, and so are more than those `wanted`."""
    known, every = _points.setdefault(pool, {}), opinions(reader, pool)
    are_many = len(every) > _MANY
    tries = min(wanted + _SPARE_TRIES, _TRIES) if are_many else _TRIES
    if (side, tries) not in known:
        sentences = [hit for hit in every if hit.polarity == side]
        keys = _keys(pool, sentences[:: len(sentences) // _SENTENCES + 1])
        known[side, tries] = list(islice(_read_in_turn(reader, pool, side, keys, are_many), tries))
    return known[side, tries]


def _keys(pool: Pool, sentences: Sequence[Hit]) -> _Keys:
    rows = np.array([hit.row for hit in sentences], np.intp)
    places = np.full(len(pool.snippets), -1)
    places[rows] = np.arange(len(rows))
    index, own = word_index(pool), own_stems(pool.entity)
    spoken = [_phrases(hit) for hit in sentences]
    languages = list(dict.fromkeys(spoken))
    stems = sorted(index.keys() - own)
    topical = np.array([list(map(language.is_topical, stems)) for language in languages], np.bool_)
    if not stems or not sentences:
        return _Keys(sentences, [], np.zeros((0, 0), np.float32), np.zeros(0, np.float32))
    which = np.arange(len(stems)).repeat([len(index[key]) for key in stems])
    where = places[np.concatenate([index[key] for key in stems])]
    which, where = which[where >= 0], where[where >= 0]
    is_topical = topical[np.array(list(map(languages.index, spoken)))[where], which]
    which, where = which[is_topical], where[is_topical]
    # Two sentences of one review are alike whatever they say, so only the first is kept.
    reviews = np.unique([hit.snippet.document for hit in sentences], return_inverse=True)[1]
    _, firsts = np.unique(which * len(rows) + reviews[where], return_index=True)
    which, where = which[firsts], where[firsts]
    sizes = np.bincount(which, minlength=len(stems))
    kept = np.argsort(-sizes, kind="stable")[: min(_KEYS, np.count_nonzero(sizes))]
    ranks = np.full(len(stems), len(kept))
    ranks[kept] = np.arange(len(kept))
    holders = np.zeros((len(kept) + 1, len(rows)), np.float32)
    holders[ranks[which], where] = 1
    holders, sizes, stems = holders[:-1], sizes[kept], [stems[at] for at in kept]
    vectors = pool.features.vectors_of(rows)
    vectors = vectors - vectors.sum(0) / (len(rows) + 5)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    pairs = np.square(holders @ vectors).sum(1) - sizes
    coherence = np.sqrt(np.maximum(pairs / np.maximum(sizes * (sizes - 1), 1), 0))
    roles: Counter[str] = Counter()
    for language in languages:
        roles += language.described(h.snippet.text for h in sentences if _phrases(h) is language)
    shares = np.array([roles[key] for key in stems]) / sizes
    coherence = (coherence + _ALONE) * np.clip(shares / _USUAL_ROLE, _VERB, 1)
    return _Keys(sentences, stems, holders, coherence)


def _read_in_turn(
    reader: Reader, pool: Pool, side: Polarity, keys: _Keys, are_many: bool
) -> Iterator[Point]:
    rows, names = [hit.row for hit in keys.sentences], set()
    left, worth = np.ones(len(rows), np.float32), keys.coherence.copy()
    while len(worth) and (gains := keys.holders @ left * worth).max() > 0:
        best = int(gains.argmax())
        worth[best] = 0
        if are_many and np.mean(left[keys.holders[best] > 0] < 1) > _MOSTLY_TAKEN:
            continue
        own = [keys.sentences[at] for at in np.flatnonzero(keys.holders[best])[-_NAMED_FROM:]]
        [(language, _)] = Counter(map(_phrases, own)).most_common(1)
        key, texts = keys.stems[best], [h.snippet.text for h in own if _phrases(h) is language]
        name = language.name_of(key, texts)
        if (
            name not in names
            and name.lower() not in language.vague
            and not language.is_name(key, texts)
        ):
            names.add(name)
            kind = "thing" if language.is_thing(name.split()[-1], texts) else "point"
            point = _read(reader, pool, side, name, language.question(kind, name), language)
            left[np.isin(rows, [hit.row for hit in point.found])] *= _TAKEN
            yield point


def _phrases(hit: Hit) -> Phrases:
    return phrases(hit.snippet.details.language)


def _read(
    reader: Reader, pool: Pool, side: Polarity, name: str, text: str, language: Phrases
) -> Point:
    other_side = (point for known in list(_points[pool].values()) for point in known)
    if (found := next((own.found for own in other_side if own.question == text), None)) is None:
        question = Question(text, reader.encoder.question(text))
        [hits] = reader.read(Query(Plan((), "opinion"), question, (pool,)))
        found = tuple(hit for hit in hits.found if hit.snippet.kind == "review")
    index, keys = word_index(pool), filter(language.is_topical, map(stem, WORD.findall(name)))
    rows = {row for key in keys if key in index for row in index[key].tolist()}
    named = {hit.snippet.document for hit in found if hit.row in rows and hit.polarity == side}
    return Point(name, text, side, found, len(named))

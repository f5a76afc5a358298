"""Orders entities by what their reviews say of some wishes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from wordofmouth.answer import Polarity, Tally
from wordofmouth.models.vectors import Floats
from wordofmouth.stages.aggregate.comparison import WINNING_SCORE
from wordofmouth.stages.aggregate.tally import tally, tally_with_verdict
from wordofmouth.stages.hits import Hit, Hits
from wordofmouth.stages.plan import Question

Wanted = Literal["positive", "negative", "yes"]
OPPOSITES = {"positive": "negative", "negative": "positive", "yes": "no"}

# Every entity starts with this many reviews, evenly split but for a lead that its tone earns.
_PRIOR_REVIEWS, _MOST_EXPECTED, _TONE_REVIEWS = 6, 0.5, 10
# What is lost of a score as the share of an entity's reviews that speak of the wish nears nothing.
_SILENCE = 0.5


@dataclass(frozen=True, slots=True)
class Standing:
    """An entity's hits for each wish, and a score from -1 to 1 with its variance."""

    found: tuple[Hits, ...]
    score: float
    variance: float

    @property
    def is_mentioned(self) -> bool:
        return any(hits.found for hits in self.found)


def wanted_by(wish: Question, side: Polarity | None) -> Wanted:
    """A fact or a yes/no wish is met by a "yes". Any other goes by praise or complaints."""
    if wish.factual or (wish.form == "yes_no" and side != "negative"):
        return "yes"
    return "negative" if side == "negative" else "positive"


def side_of(hit: Hit, wanted: Wanted) -> str | None:
    return hit.stance if wanted == "yes" else hit.polarity


def split(counted: Tally, wanted: Wanted) -> tuple[int, int]:
    """The reviews for the wish, and those against."""
    return getattr(counted, wanted) or 0, getattr(counted, OPPOSITES[wanted]) or 0


def merit(pro: Floats, con: Floats, mentions: Floats, reviews: Floats, wanted: Wanted) -> Floats:
    """The lead of those for over those against, shrunk where they are few or most say nothing.

    The worst go by their share of complaints. By a lead, an entity with hardly a review would be
    worse than any that is mostly liked.
    """
    heard = 1 - _SILENCE + _SILENCE * np.minimum(mentions / np.maximum(reviews, 1), 1)
    lead = pro if wanted == "negative" else pro - con
    return np.asarray(lead / (mentions + _PRIOR_REVIEWS) * heard, np.float32)


def combined(merits: Floats) -> Floats:
    """Of several wishes, a row for each, the one that is met least counts most."""
    return (merits.mean(0) + merits.min(0)) / 2


def standings(
    found: Sequence[Sequence[Hits]], wanted: Sequence[Wanted], tones: Sequence[float]
) -> list[Standing]:
    """`found` has each entity's hits for each wish. The best for the wishes come first.

    Where few speak of a wish, an entity is expected to do as its reviews' `tones` do otherwise.
    """
    if not found:
        return []
    sizes = np.array([own[0].pool.reviews for own in found], np.float32)
    ahead = np.array(tones, np.float32) - np.average(tones, weights=sizes + 1)
    expected = np.clip(2 * ahead, -_MOST_EXPECTED, _MOST_EXPECTED) * sizes / (sizes + _TONE_REVIEWS)
    merits, variances = [], np.zeros(len(found))
    for wish, own in zip(zip(*found, strict=True), wanted, strict=True):
        pro, con, mentions, reviews = np.array([_counts(hits, own) for hits in wish], np.float32).T
        credit = _PRIOR_REVIEWS * expected * (own == "positive")
        merits.append(merit(pro + credit, con, mentions, reviews, own))
        share, width = (pro + 1) / (pro + con + 2), 1 if own == "negative" else 2
        variances += (width / len(wanted)) ** 2 * share * (1 - share) / (mentions + _PRIOR_REVIEWS)
    scores = combined(np.array(merits))
    every = map(Standing, map(tuple, found), scores.tolist(), variances.tolist())
    return sorted(every, key=lambda own: (-own.score, -own.found[0].pool.reviews))


def level_with_leader(ranked: Sequence[Standing]) -> int:
    """How many, from the first on, the counts cannot tell from the first. One is a clear lead."""
    first = ranked[0]
    for place, other in enumerate(ranked):
        if first.score - other.score >= WINNING_SCORE * math.sqrt(first.variance + other.variance):
            return place
    return len(ranked)


def _counts(hits: Hits, wanted: Wanted) -> tuple[float, float, int, int]:
    """A mixed review is half for and half against. An FAQ on a fact counts as one more review."""
    if wanted != "yes":
        counted = tally(hits.pool, hits.found)
        pro, con = split(counted, wanted)
        return pro + counted.mixed / 2, con + counted.mixed / 2, counted.mentions, counted.reviews
    counted = tally_with_verdict(hits, factual=True)
    stated = next((hit.stance for hit in hits.found if hit.snippet.kind == "faq"), None)
    pro, con = split(counted, wanted)
    mentions, reviews = (count + bool(stated) for count in (counted.mentions, counted.reviews))
    return pro + (stated == "yes"), con + (stated == "no"), mentions, reviews

"""Counts hits by review, and says what the stances come to."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from wordofmouth.answer import Tally, Verdict
from wordofmouth.stages.hits import Hit, Hits
from wordofmouth.store.pool import Pool

_CLEAR_SHARE = 0.7
# A verdict needs this much behind it: the sum of its reviews' probabilities of being read right.
_LEAST_SUPPORT = 0.45


def tally(pool: Pool, found: Iterable[Hit]) -> Tally:
    """A review with sentences on both sides is mixed; one with only plain mentions is neutral."""
    reviews: dict[str | None, set[str]] = defaultdict(set)
    for hit in found:
        reviews[hit.polarity].add(hit.snippet.document)
    liked, disliked, plain = reviews["positive"], reviews["negative"], reviews["neutral"]
    return Tally(
        pool.entity.id,
        pool.entity.label,
        pool.reviews,
        mentions=len(liked | disliked | plain),
        positive=len(liked - disliked),
        negative=len(disliked - liked),
        mixed=len(liked & disliked),
        neutral=len(plain - liked - disliked),
        left_out=pool.left_out or None,
    )


def counts(of: Tally) -> tuple[int, int, int, int, int]:
    return of.mentions, of.positive, of.negative, of.mixed, of.neutral


def tally_with_verdict(hits: Hits, factual: bool) -> Tally:
    """A review that says both yes and no counts for neither. On a fact, the FAQ has a say too."""
    yes, no = _support(hit for hit in hits.found if hit.snippet.kind == "review")
    faqs = filter(None, [hits.deciding_faq(factual)])
    reviewed, stated = _verdict(yes, no), _verdict(*_support(faqs))
    verdict = "mixed" if reviewed and stated and reviewed != stated else reviewed or stated
    return replace(tally(hits.pool, hits.found), yes=len(yes), no=len(no), verdict=verdict)


def _support(found: Iterable[Hit]) -> tuple[list[float], list[float]]:
    sides: dict[str | None, dict[str, float]] = defaultdict(dict)
    for hit in found:
        own = sides[hit.stance]
        own[hit.snippet.document] = max(own.get(hit.snippet.document, 0), hit.score * hit.certainty)
    yes, no = sides["yes"], sides["no"]
    return [yes[key] for key in yes if key not in no], [no[key] for key in no if key not in yes]


def _verdict(yes: list[float], no: list[float]) -> Verdict | None:
    if max(sum(yes), sum(no)) < _LEAST_SUPPORT:
        return None
    larger = max(yes, no, key=len)
    if len(yes) == len(no) or sum(larger) < _CLEAR_SHARE * (sum(yes) + sum(no)):
        return "mixed"
    return "yes" if larger is yes else "no"

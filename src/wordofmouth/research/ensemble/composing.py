"""Consensus over sentences: the statement and the closing question that voters agree with most."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from wordofmouth.research.ensemble.consensus import Weighted, agreement

_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?]) +")
_SHORTLIST = 3


def compose(
    sources: Sequence[str], voters: Sequence[str], say: Sequence[float], similarities: Weighted
) -> str:
    """A source's statement, or its first sentence with another's later one, and perhaps a question.

    `say` is each voter's weight. Only the closing question may come from a voter.
    """

    def best(texts: Iterable[str], closing: str = "", count: int = 1) -> list[str]:
        pool = list(dict.fromkeys(texts))
        endings = [f"{text} {end}" for end in dict.fromkeys(("", closing)) for text in pool]
        votes = agreement(endings, voters, similarities, say).reshape(-1, len(pool)).max(0)
        return [pool[i] for i in np.argsort(-votes, kind="stable")[:count]]

    statements = [own for text in sources if (own := _sentences(text, (".", "!")))]
    if not statements:
        return best(sources)[0]
    closings = ["", *(question for text in voters for question in _sentences(text, ("?",))[-1:])]
    [usual] = best(closings)
    bodies = best((" ".join(own[:n]) for own in statements for n in (None, 1)), usual, _SHORTLIST)
    firsts = [_BETWEEN_SENTENCES.split(body)[0] for body in bodies[:-1]]
    later = [sentence for own in statements for sentence in own[1:]]
    bodies += [f"{first} {second}" for first in firsts for second in later if first != second]
    bodies = best(bodies, usual, _SHORTLIST - 1)
    return best(f"{body} {closing}".strip() for body in bodies for closing in closings)[0]


def _sentences(text: str, marks: tuple[str, ...]) -> list[str]:
    return [sentence for sentence in _BETWEEN_SENTENCES.split(text) if sentence.endswith(marks)]

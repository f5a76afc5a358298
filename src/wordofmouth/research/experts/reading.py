"""What an expert reads of a turn."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from wordofmouth.dialogue import Turn

Kind = Literal["detector", "tracker", "bi-encoder", "cross-encoder", "generator"]

SPEC = "expert.json"
MAX_RESPONSE_TOKENS = 64
_SPEAKERS = {"U": "user", "S": "system"}


@dataclass(frozen=True)
class Spec:
    """An expert reads the last `turns` turns, cut from the left to `max_tokens`.

    A generator reads at most `snippets`: the shortest, and as many of each entity.
    """

    kind: Kind
    turns: int
    max_tokens: int
    bf16: bool = False
    snippets: int | None = None

    def context(self, turns: Sequence[Turn]) -> str:
        return _transcript(turns[-self.turns :])

    def prompt(self, turns: Sequence[Turn], knowledge: Iterable[tuple[str, str]]) -> str:
        """`knowledge` has (entity name, snippet) pairs, whose order does not matter.

        The question comes last, so that a cut takes the oldest turns first and never the question.
        """
        by_name: dict[str, list[str]] = {}
        for name, text in sorted(knowledge):
            by_name.setdefault(name, []).append(text)
        if self.snippets and by_name:
            each = max(1, self.snippets // len(by_name))
            by_name = {name: sorted(texts, key=len)[:each] for name, texts in by_name.items()}
        about = [f"about {name.title()}: {' '.join(texts)}" for name, texts in by_name.items()]
        history = _transcript(turns[-self.turns : -1])
        return " ".join([history, *about, _transcript(turns[-1:]), "system:"]).lstrip()


def _transcript(turns: Sequence[Turn]) -> str:
    return " ".join(f"{_SPEAKERS[turn.speaker]}: {turn.text}" for turn in turns)

"""Small networks over a question's frozen states, which label the whole turn and each word."""

import re
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file

from wordofmouth.errors import WomError
from wordofmouth.models.bundle import Bundle
from wordofmouth.models.vectors import NAME_MASK, Floats, QuestionVectors, Rows, softmax
from wordofmouth.models.weights import QUESTIONS
from wordofmouth.store.lexicon import COINED, ENGLISH, WORD, Language, stem

HEADS_FILE = "understanding.safetensors"
# training-data/README.md says what each label means.
TURN_LABELS = {
    "intent": ("opinion", "fact", "database", "other"),
    "act": (
        *("topic", "compare", "themes", "ranking", "trend", "help", "chat"),
        *("ellipsis", "again", "pick", "more", "since", "widen"),
    ),
    "side": ("both", "positive", "negative"),
    "form": ("open", "yes_no", "figure"),
    **dict.fromkeys(("factual", "several", "specific"), ("no", "yes")),
}
WORD_LABELS = {
    "span": ("none", "name", "pointer", "period", "rating", "travellers"),
    "role": ("asked", "refused", "aside", "rival"),
    "topic": ("no", "yes"),
}
WORD_SLOTS, PAIR_SLOTS = 1 << 13, 1 << 16
# A missed name or kind of traveller counts the wrong reviews unseen. A false one is plain to see.
_SPAN_BIAS = np.array([0, 1, 0, 0, 0, 0.75], np.float32)
# The planner joins again the parts of a question that are about one thing.
_SEVERAL_BIAS = np.array([0, 0.5], np.float32)
_RANKING_BIAS = 0.75  # "Which hotel is quietest?" is too readily taken for a comparison.
_WORD = re.compile(rf"{re.escape(NAME_MASK)}|{WORD.pattern}|[^\w\s]")


class Features(NamedTuple):
    """For each word: its span, its mean state, and the slots of its spelling's traits."""

    spans: list[tuple[int, int]]
    states: Floats
    traits: Rows


def features_of(question: QuestionVectors, language: Language = ENGLISH) -> Features:
    starts = [start for start, _ in question.spans]
    text = language.spaced(question.text)
    spans = [word.span() for word in _WORD.finditer(text, starts[0])] or [(0, 0)]
    firsts = [bisect_right(starts, start) - 1 for start, _ in spans]
    lasts = [bisect_left(starts, end) - 1 for _, end in spans]
    states = (question.states[firsts] + question.states[lasts]) / 2
    return Features(spans, states, np.array([_traits(text[a:b], language) for a, b in spans]))


@lru_cache(maxsize=4_096)
def _traits(word: str, language: Language = ENGLISH) -> tuple[int, ...]:
    """Rarity means less where we lack a language's words, and a capital where nouns have one."""
    shape = f"{word[:1].isupper()} {word.isupper()} {word.isalpha()} {word.isdigit()}"
    rarity = language.rarity(stem(word))
    shape += " unlisted" * (not language.has_words and rarity == COINED)
    shape += " noun" * ("capitalised_nouns" in language.vocabulary and word[:1].isupper())
    traits = word.lower(), f"-{word[-3:].lower()}", f"{shape} {rarity}"
    return tuple(zlib.crc32(trait.encode()) for trait in traits)


def pair_slots(text: str) -> list[int]:
    """Where the weights of a text's words and pairs of words stand. Some share a slot."""
    words = [_traits(word)[0] for word in _WORD.findall(text)]
    return [key % PAIR_SLOTS for key in words + [a * 31013 + b for a, b in pairwise([1, *words])]]


def trained_on(bundle: Bundle) -> dict[str, str]:
    """What a heads file records of the encoder whose states it learnt from."""
    entry = bundle.manifest["reader"]
    return {"reader": entry.get(QUESTIONS, entry["fingerprint"])}


def parts(labels: dict[str, tuple[str, ...]]) -> dict[str, slice]:
    edges = pairwise(accumulate(map(len, labels.values()), initial=0))
    return {head: slice(*edge) for head, edge in zip(labels, edges, strict=True)}


_TURN_PARTS, _WORD_PARTS = parts(TURN_LABELS), parts(WORD_LABELS)


class Labels(NamedTuple):
    """The turn's label from each head, each word's, and each word's chance of being in a name."""

    turn: dict[str, str]
    spans: list[tuple[int, int]]
    words: dict[str, list[str]]
    naming: Floats


class Heads:
    """The forward pass of training.understanding.network, for one text."""

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self.weights = weights

    @classmethod
    def of(cls, bundle: Bundle) -> "Heads":
        folder = bundle.providing("reader").folder
        if not (folder / HEADS_FILE).is_file():
            remedy = f"wom train recipes/understanding.toml -o {folder}"
            raise WomError(f"{folder} has no {HEADS_FILE}. Make it with `{remedy}`.")
        return cls({k: own.astype(np.float32) for k, own in load_file(folder / HEADS_FILE).items()})

    def label(self, question: QuestionVectors, language: Language = ENGLISH) -> Labels:
        spans, states, traits = features_of(question, language)
        spelling = self.weights["traits"][traits % WORD_SLOTS].sum(1)
        hidden = np.hstack([self._layer("states", states), spelling])
        for name in ("near", "far"):
            padded = np.zeros((len(spans) + 2, hidden.shape[1]), np.float32)
            padded[1:-1] = hidden
            hidden += self._layer(name, np.hstack([padded[:-2], hidden, padded[2:]])).clip(0)
        whole = self._layer("whole", np.append(hidden.mean(0), hidden.max(0))).clip(0)
        turn = self._layer("turn", whole)
        words = self._layer("words", (hidden + self._layer("context", whole)).clip(0))
        if language is ENGLISH:
            slots, pairs = pair_slots(question.text), self.weights["pairs"]
            turn[:2] += pairs[slots].sum() / max(len(slots), 1) ** 0.5 + pairs[-1]
        # Seeking knowledge or not is settled first, and then the intent on that side.
        turn[slice(2, 4) if softmax(turn[:4])[:2].sum() > 0.5 else slice(2)] = -np.inf
        turn[_TURN_PARTS["act"]][TURN_LABELS["act"].index("ranking")] += _RANKING_BIAS
        turn[_TURN_PARTS["several"]] += _SEVERAL_BIAS
        naming = softmax(words[:, _WORD_PARTS["span"]])[:, 1]
        words[:, _WORD_PARTS["span"]] += _SPAN_BIAS
        return Labels(
            {head: own[turn[_TURN_PARTS[head]].argmax()] for head, own in TURN_LABELS.items()},
            spans,
            {
                h: [own[n] for n in words[:, _WORD_PARTS[h]].argmax(1)]
                for h, own in WORD_LABELS.items()
            },
            naming,
        )

    def _layer(self, name: str, inputs: Floats) -> Floats:
        return inputs @ self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]

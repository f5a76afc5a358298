"""Draws a training step's questions and snippets from the corpus. The step number is the seed."""

import random
from dataclasses import dataclass
from itertools import accumulate, groupby

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from wordofmouth.answer import Intent
from wordofmouth.models.reading import INTENTS, NAME_MASK
from wordofmouth.training.default.corpus import (
    NAME,
    SIGNS,
    Ask,
    Corpus,
    Pool,
    Turns,
    phrase_pattern,
)
from wordofmouth.training.default.settings import Draw, Phase, Settings

MAX_TOKENS = 72
_LEAD_INS = ("Thanks.", "Great!", "Yes.", "Ok,", "Not yet,", "Before I decide,", "Hmm.", "Also,")


@dataclass
class Batch:
    """The texts are the asks' questions, then the turns, then the snippets.

    Matrices have a row for each ask and a column for each snippet; NaN is "not known".
    """

    chunks: list[Tensor]
    order: Tensor
    dish: Tensor
    relevance: Tensor
    weights: Tensor
    presumed_unrelated: Tensor
    polarity: Tensor
    is_faq: Tensor
    follows: Tensor
    serious: Tensor
    intents: Tensor
    stranger: Tensor
    several: Tensor

    def to(self, device: torch.device) -> "Batch":
        tensors = {k: v.to(device) for k, v in vars(self).items() if k != "chunks"}
        return Batch([chunk.to(device) for chunk in self.chunks], **tensors)


@dataclass
class _Question:
    text: str
    intents: tuple[Intent, ...]
    stranger: float
    several: float


def tokenize(tokenizer: Tokenizer, texts: list[str]) -> tuple[list[Tensor], Tensor]:
    """Ids in chunks of equal length, and the order that puts their rows back."""
    ids = [e.ids[:-1][:MAX_TOKENS] + e.ids[-1:] for e in tokenizer.encode_batch_fast(texts)]
    by_length = np.argsort([len(row) for row in ids], kind="stable")
    groups = groupby((ids[row] for row in by_length), len)
    return [torch.tensor(list(rows)) for _, rows in groups], torch.from_numpy(by_length.argsort())


class Batches(torch.utils.data.Dataset):
    def __init__(self, corpus: Corpus, tokenizer: Tokenizer, settings: Settings) -> None:
        self.corpus, self.tokenizer, self.settings = corpus, tokenizer, settings
        self.dish = phrase_pattern(corpus.dishes)
        self.shares = {
            source: list(accumulate(len(pool.texts) ** 0.8 for pool in pools))
            for source, pools in corpus.pools.items()
        }

    def __getitem__(self, step: int) -> Batch:
        rng = random.Random(f"{self.settings.seed}/{step}")
        phase = self.settings.phase(step)
        drawn = [
            (pool, *_draw(pool, draw, rng))
            for source, draw in phase.draws.items()
            for pool in rng.choices(
                self.corpus.pools[source], cum_weights=self.shares[source], k=draw.pools
            )
        ]
        asks = [(pool, ask) for pool, _, chosen in drawn for ask in chosen]
        snippets = [(pool, row) for pool, rows, _ in drawn for row in rows]
        questions = [self._ask(pool, ask, rng) for pool, ask in asks] + self._turns(phase, rng)
        texts = [question.text for question in questions]
        texts += [_roughen(pool.texts[row], rng) for pool, row in snippets]
        relevance, presumed_unrelated, polarity = _targets(drawn, len(asks), len(snippets))
        follows = [
            row in pool.follows and above[0] is pool and above[1] == row - 1
            for (pool, row), above in zip(snippets, snippets[-1:] + snippets, strict=False)
        ]
        serious = [np.nan if p.serious is None else float(r in p.serious) for p, r in snippets]
        return Batch(
            *tokenize(self.tokenizer, texts),
            dish=self._dish_tags(texts[: len(questions)]),
            relevance=relevance,
            weights=torch.tensor([ask.weight for _, ask in asks]),
            presumed_unrelated=presumed_unrelated,
            polarity=polarity,
            is_faq=torch.tensor([row in pool.faqs for pool, row in snippets]),
            follows=torch.tensor(follows),
            serious=torch.tensor(serious),
            intents=torch.tensor([[i in q.intents for i in INTENTS] for q in questions]),
            stranger=torch.tensor([question.stranger for question in questions]),
            several=torch.tensor([question.several for question in questions]),
        )

    def _dish_tags(self, questions: list[str]) -> Tensor:
        tags = np.full((len(questions), MAX_TOKENS + 1), np.nan, np.float32)
        for row, tokens in enumerate(self.tokenizer.encode_batch(questions)):
            spans = [match.span() for match in self.dish.finditer(questions[row])]
            for token, (start, _) in enumerate(tokens.offsets[1:-1][: MAX_TOKENS - 1], 1):
                tags[row, token] = any(left <= start < right for left, right in spans)
        return torch.from_numpy(tags)

    def _ask(self, pool: Pool, ask: Ask, rng: random.Random) -> _Question:
        """An ask's wording teaches relevance; whether it needs reviews is left to the turns."""
        turns = Turns(ask.questions, INTENTS, names_known=True, several=False)
        return self._worded(turns, pool.kinds, rng)

    def _turns(self, phase: Phase, rng: random.Random) -> list[_Question]:
        return [
            self._worded(self.corpus.turns[source], ["place", "one"], rng)
            for source, count in phase.turns.items()
            for _ in range(count)
        ]

    def _worded(self, turns: Turns, kinds: list[str], rng: random.Random) -> _Question:
        text, stranger = rng.choice(turns.texts), 0.0 if turns.names_known else np.nan
        while NAME in text:
            luck, article = rng.random(), rng.choice(("", "", "the "))
            if luck < 0.25:
                name, stranger = article + rng.choice(self.corpus.names), 1.0
            elif luck < 0.45 and f"the {NAME}" not in text.lower():
                name = rng.choice(("this ", "that ", "the ")) + rng.choice(kinds)
            else:
                name = article + NAME_MASK
            text = text.replace(NAME, name, 1)
        if rng.random() < 0.1:
            text = f"{rng.choice(_LEAD_INS)} {text}"
        if rng.random() < 0.2:
            text = text.rstrip("?.")
        several = np.nan if turns.several is None else float(turns.several)
        return _Question(text, turns.intents, stranger, several)


def _draw(pool: Pool, draw: Draw, rng: random.Random) -> tuple[list[int], list[Ask]]:
    """Rows in runs, so that sentences keep their neighbours, and the asks that teach most."""
    rows: set[int] = set(range(len(pool.texts))) if len(pool.texts) <= draw.snippets else set()
    while len(rows) < min(draw.snippets, len(pool.texts)):
        start = rng.randrange(len(pool.texts))
        rows.update((start + step) % len(pool.texts) for step in range(4))
    asks = sorted(
        pool.asks, key=lambda ask: rng.random() + 0.4 * (rows.isdisjoint(ask.signs) - ask.weight)
    )
    asks = asks[: draw.asks]
    # A narrow topic's few sentences would seldom be drawn, and it would learn to find nothing.
    rows |= {rng.choice(list(a.signs)) for a in asks if a.signs and rows.isdisjoint(a.signs)}
    return sorted(rows), asks


def _targets(
    drawn: list[tuple[Pool, list[int], list[Ask]]], height: int, width: int
) -> tuple[Tensor, Tensor, Tensor]:
    relevance = np.full((height, width), np.nan, np.float32)
    presumed = np.zeros((height, width), bool)
    polarity = np.zeros((height, width, 3), np.float32)
    line, left = 0, 0
    for _, rows, asks in drawn:
        for ask in asks:
            presumed[line] = ask.narrow
            presumed[line, left : left + len(rows)] = ask.unrelated == set()
            for column, row in enumerate(rows, left):
                if row in ask.signs:
                    relevance[line, column] = 1
                    polarity[line, column] = SIGNS.get(ask.signs[row], 0)
                elif ask.unrelated is None or row in ask.unrelated:
                    relevance[line, column] = 0
            line += 1
        left += len(rows)
    return torch.from_numpy(relevance), torch.from_numpy(presumed), torch.from_numpy(polarity)


def _roughen(text: str, rng: random.Random) -> str:
    """Some exports lose their punctuation."""
    if rng.random() < 0.06:
        return "".join(character if character.isalnum() else " " for character in text)
    return text.rstrip(".") if rng.random() < 0.15 else text

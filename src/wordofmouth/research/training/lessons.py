"""What each kind of expert learns from: its batches, its loss and its validation metric."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any

import torch
import transformers
from sklearn.metrics import average_precision_score
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.utils.rnn import pad_sequence

from wordofmouth.dialogue import Turn
from wordofmouth.ingest.labels import Reference
from wordofmouth.research.experts.reading import MAX_RESPONSE_TOKENS
from wordofmouth.research.experts.runtime import Expert
from wordofmouth.research.training.corpus import Example, Knowledge
from wordofmouth.research.training.settings import ExpertSettings, Schedule

Batch = list[Any]
Reworder = Callable[[str, int], str]

_IGNORED = -100
_BATCHES_SORTED_TOGETHER = 50


class Lesson(torch.nn.Module):
    """Calling it on a batch gives the loss. A higher `validate` is better."""

    metric = "negative loss"

    def __init__(self, expert: Any, schedule: Schedule) -> None:
        super().__init__()
        self.expert, self.schedule = expert, schedule

    def rows(self, example: Any, rng: Random) -> list[tuple[Any, ...]]:
        return [(example,)]

    def batches(self, examples: Sequence[Any], rng: Random) -> list[Batch]:
        """One epoch, shuffled, with rows of like length together."""
        rows = [row for example in examples for row in self.rows(example, rng)]
        rng.shuffle(rows)
        size = self.schedule.batch_size
        batches = []
        for pool in _chunks(rows, size * _BATCHES_SORTED_TOGETHER):
            pool.sort(key=lambda row: sum(len(cell) for cell in row if isinstance(cell, str)))
            batches += _chunks(pool, size)
        rng.shuffle(batches)
        return batches

    def prepare(self, batch: Batch) -> None:
        """Look at one batch before the first step."""

    def validate(self, batches: Sequence[Batch]) -> float:
        return -sum(self(batch).item() for batch in batches) / len(batches)


class MaskedModel(Expert):
    def load_network(self, source: str) -> Any:
        return transformers.AutoModelForMaskedLM.from_pretrained(source)


class MaskedWords(Lesson):
    def __init__(self, expert: MaskedModel, schedule: Schedule, share: float) -> None:
        super().__init__(expert, schedule)
        self._masker = transformers.DataCollatorForLanguageModeling(
            expert.tokenizer, mlm_probability=share
        )

    def forward(self, batch: Batch) -> torch.Tensor:
        tokens = self.expert.tokenize([text for (text,) in batch])
        masked = self._masker.torch_mask_tokens(tokens["input_ids"].cpu())
        tokens["input_ids"], tokens["labels"] = masked
        with self.expert.precision():
            loss = self.expert.network(**tokens.to(self.expert.network.device)).loss
        return loss.nan_to_num()  # A short batch may have no masked word.


class Labelled(Lesson):
    """A lesson on labelled turns. `reword` gives the version of a text that an example asks for."""

    def __init__(
        self, expert: Any, settings: ExpertSettings, knowledge: Knowledge, reword: Reworder
    ) -> None:
        super().__init__(expert, settings)
        self.settings, self.knowledge, self.reword = settings, knowledge, reword

    def context(self, example: Example) -> str:
        window, version = example.turns[-self.settings.turns :], example.dialogue_version
        return self.expert.spec.context(
            [Turn(t.speaker, self.reword(t.text, version)) for t in window]
        )

    def snippet(self, reference: Reference, example: Example) -> str:
        return self.reword(self.knowledge.text(reference), example.knowledge_version)

    def candidates(self, example: Example, rng: Random) -> list[Reference]:
        """The gold snippets, and for each some negatives from the same entities."""
        gold = example.label.knowledge
        pools = (self.knowledge.pools[entity] for entity in example.label.entities)
        others = [reference for pool in pools for reference in pool if reference not in gold]
        return [*gold, *rng.sample(others, min(len(others), self.settings.negatives * len(gold)))]


class Binary(Labelled):
    """Binary cross-entropy on rows of one or two texts and a label."""

    metric = "average precision"

    def logits_and_labels(self, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
        *columns, labels = zip(*batch, strict=True)
        logits = self.expert.logits(*columns)
        return logits, logits.new_tensor(labels)

    def forward(self, batch: Batch) -> torch.Tensor:
        return binary_cross_entropy_with_logits(*self.logits_and_labels(batch))

    def validate(self, batches: Sequence[Batch]) -> float:
        logits, labels = map(torch.cat, zip(*map(self.logits_and_labels, batches), strict=True))
        return float(average_precision_score(labels.cpu(), logits.cpu())) if labels.any() else 0.0


class Detecting(Binary):
    def rows(self, example: Example, rng: Random) -> list[tuple[Any, ...]]:
        return [(self.context(example), example.label.target)]


class Tracking(Binary):
    """Of the entities that a dialogue names, which the last turn is about."""

    def rows(self, example: Example, rng: Random) -> list[tuple[Any, ...]]:
        gold = example.label.entities
        named = self.knowledge.fuzzy.recency(example.turns) if gold else {}
        return [(self.context(example), self.knowledge.names[e], e in gold) for e in named]


class CrossSelecting(Binary):
    def rows(self, example: Example, rng: Random) -> list[tuple[Any, ...]]:
        context, gold = self.context(example), example.label.knowledge
        candidates = self.candidates(example, rng)
        return [(context, self.snippet(cited, example), cited in gold) for cited in candidates]


class BiSelecting(Binary):
    """A batch holds turns about the same entities, and each is scored on all their candidates."""

    def batches(self, examples: Sequence[Example], rng: Random) -> list[Batch]:
        groups: dict[tuple[Any, ...], list[Example]] = {}
        for example in rng.sample(examples, len(examples)):
            if entities := sorted(example.label.entities):
                groups.setdefault((*entities, example.knowledge_version), []).append(example)
        size = self.schedule.batch_size
        parts = [part for group in groups.values() for part in _chunks(group, size)]
        rng.shuffle(parts)
        return [[part, rng.random()] for part in parts]

    def prepare(self, batch: Batch) -> None:
        """Start the head as a distance, scaled to this encoder, so that it ranks from the start."""
        distances = torch.cdist(*self._encode(batch)[:2], p=1)
        slope = 2 / distances.std(correction=0).clamp(min=0.01 * distances.mean())
        weights = self.expert.head.weight.view(3, -1)
        weights[:2], weights[2] = 0, -slope
        self.expert.head.bias[:] = slope * distances.mean() - 4

    def logits_and_labels(self, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
        contexts, snippets, labels = self._encode(batch)
        return self.expert.logits(contexts, snippets).flatten(), labels.flatten()

    def _encode(self, batch: Batch) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        examples, rng = batch[0], Random(batch[1])
        pool = list(dict.fromkeys(c for own in examples for c in self.candidates(own, rng)))
        contexts = self.expert.vectors([self.context(example) for example in examples])
        snippets = self.expert.vectors([self.snippet(cited, examples[0]) for cited in pool])
        labels = [[cited in example.label.knowledge for cited in pool] for example in examples]
        return contexts, snippets, contexts.new_tensor(labels)


class Generating(Labelled):
    """The likelihood of the response, given the dialogue and the gold knowledge."""

    def rows(self, example: Example, rng: Random) -> list[tuple[Any, ...]]:
        if not example.label.response:
            return []
        knowledge = self.knowledge.named(example.label.knowledge)
        return [(self.expert.spec.prompt(example.turns, knowledge), example.label.response)]

    def forward(self, batch: Batch) -> torch.Tensor:
        tokenizer, network = self.expert.tokenizer, self.expert.network
        prompts, responses = map(list, zip(*batch, strict=True))
        inputs = tokenizer(prompts, truncation=True, max_length=self.settings.max_tokens).input_ids
        if network.config.is_encoder_decoder:
            labels = [
                ids[:MAX_RESPONSE_TOKENS] for ids in tokenizer(text_target=responses).input_ids
            ]
        else:
            # Byte-level tokenizers mark the space before a word, and the prompt ends without one.
            replies = tokenizer([f" {text}" for text in responses], add_special_tokens=False)
            ends = [
                [*ids, tokenizer.eos_token_id][:MAX_RESPONSE_TOKENS] for ids in replies.input_ids
            ]
            labels = [[_IGNORED] * len(ids) + end for ids, end in zip(inputs, ends, strict=True)]
            inputs = [ids + end for ids, end in zip(inputs, ends, strict=True)]
        with self.expert.precision():
            return network(
                input_ids=self._padded(inputs, tokenizer.pad_token_id),
                attention_mask=self._padded([[1] * len(ids) for ids in inputs], 0),
                labels=self._padded(labels, _IGNORED),
                use_cache=False,
            ).loss

    def _padded(self, rows: list[list[int]], filler: int) -> torch.Tensor:
        tensors = [torch.tensor(row, device=self.expert.network.device) for row in rows]
        return pad_sequence(tensors, batch_first=True, padding_value=filler)


LESSONS: dict[str, type[Labelled]] = {
    "detector": Detecting,
    "tracker": Tracking,
    "bi-encoder": BiSelecting,
    "cross-encoder": CrossSelecting,
    "generator": Generating,
}


def _chunks(items: list[Any], size: int) -> list[list[Any]]:
    return [items[first : first + size] for first in range(0, len(items), size)]

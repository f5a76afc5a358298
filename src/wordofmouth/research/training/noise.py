"""Noisy versions of the training texts, for the de-noise expert (Ke et al., 3.2)."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import product
from pathlib import Path
from random import Random

from wordofmouth.research.experts.reading import Spec
from wordofmouth.research.experts.runtime import Generator, on_best_device
from wordofmouth.research.training.corpus import Corpus, Example
from wordofmouth.research.training.settings import Noise, Translator
from wordofmouth.research.training.synonyms import Thesaurus
from wordofmouth.research.training.workspace import digest, model_stamp, remembered

_TEXTS_A_PASS = 48
_MAX_TOKENS = 256


class Versions:
    """Version 0 of a text is the text. Each later one is a round trip through another language.

    Where a round trip changes nothing, or was not in the sample, synonyms are swapped in.
    """

    def __init__(self, round_trips: Sequence[dict[str, str]], thesaurus: Thesaurus) -> None:
        self.count = 1 + len(round_trips)
        self._round_trips, self._thesaurus = round_trips, thesaurus
        self.text = cache(self._text)

    def pairings(self, examples: Sequence[Example], with_knowledge: bool) -> list[Example]:
        """Each example with every version of its dialogue, and of its knowledge if it reads any."""
        pairs = list(product(range(self.count), range(self.count if with_knowledge else 1)))
        return [Example(turns, label, *pair) for turns, label, *_ in examples for pair in pairs]

    def _text(self, text: str, version: int) -> str:
        if version == 0:
            return text
        returned = self._round_trips[version - 1].get(text)
        if returned and returned.casefold().split() != text.casefold().split():
            return returned
        return self._thesaurus.reword(text, Random(f"{version} {text}"))


def training_texts(corpus: Corpus) -> list[str]:
    """Every turn and snippet once: questions and gold snippets first, the commonest leading."""
    examples, knowledge = corpus.examples(["train", "val"]), corpus.knowledge
    uses = Counter(example.turns[-1].text for example in examples)
    uses.update(knowledge.text(cited) for example in examples for cited in example.label.knowledge)
    turns = [turn.text for example in examples for turn in example.turns]
    snippets = [text for pool in knowledge.pools.values() for text in pool.values()]
    return list(dict.fromkeys([*(text for text, _ in uses.most_common()), *turns, *snippets]))


def back_translate(corpus: Corpus, noise: Noise, workspace: Path, bf16: bool) -> Versions:
    @lru_cache(1)
    def load(model: str) -> Generator:
        return on_best_device(Generator(model, Spec("generator", 1, _MAX_TOKENS, bf16)))

    def translate(texts: list[str], translator: Translator, title: str) -> list[str]:
        key = digest(translator.model, model_stamp(translator.model))
        return remembered(
            workspace / f"translations-{key}.sqlite",
            title,
            [translator.prompt + text for text in texts],
            lambda prompts: [best for [best] in load(translator.model).n_best(prompts, 1)],
            _TEXTS_A_PASS,
        )

    texts = training_texts(corpus)[: noise.sample]
    round_trips = []
    for language, trip in noise.languages.items():
        abroad = translate(texts, trip.out, f"into {language}")
        returned = translate(abroad, trip.back, f"from {language}")
        round_trips.append(dict(zip(texts, returned, strict=True)))
    return Versions(round_trips, Thesaurus(noise.wordnet))

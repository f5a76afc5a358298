"""Gathers the sources that a recipe can name."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from wordofmouth.errors import WomError
from wordofmouth.training.data import DSTC11, public_source
from wordofmouth.training.reader import public, written
from wordofmouth.training.reader.pools import NAME, LabelledPool, by_hash, read_pools
from wordofmouth.training.reader.settings import Recipe

HELD_OUT_EVERY = 20
Corpus = dict[str, list[LabelledPool]]


def assemble(recipe: Recipe) -> Corpus:
    """Each source's pools by its name. Those of `held-out` fit the cuts, and are never learnt."""
    for folder in (recipe.written, *recipe.pools):
        if not folder.is_dir():
            raise WomError(f"There is no folder {folder}. Correct it in the recipe.")
    folder, corpus = recipe.written, _public(recipe.data, recipe.written)
    texts = by_hash([pool for pools in corpus.values() for pool in pools])

    def pools_in(*folders: Path) -> list[LabelledPool]:
        paths = (path for folder in folders for path in sorted(folder.glob("*.txt")))
        return [pool for path in paths for pool in read_pools(path, texts)]

    details = map(written.detail_pools, sorted(folder.glob("details*.txt")))
    paraphrases = map(written.paraphrase_pools, sorted(folder.glob("paraphrases/*.txt")))
    pools = pools_in(folder / "pools")
    held_out = corpus["held-out"] + pools_in(folder / "held-out")
    if not held_out:
        held_out = pools[::HELD_OUT_EVERY]
        del pools[::HELD_OUT_EVERY]
    if recipe.reader.multilingual:
        held_out += corpus["held-out translated"]
    return corpus | {
        "pools": pools + pools_in(recipe.data / "pools"),
        "implicit": pools_in(folder / "implicit"),
        "foreign": [
            p
            for path in sorted(folder.glob("languages/*/pools.txt"))
            for p in read_pools(path, texts)
        ],
        "own": pools_in(*recipe.pools),
        "held-out": held_out,
        "domains": list(map(written.topic_pool, sorted(folder.glob("domains/*.txt")))),
        "details": [pool for pools in details for pool in pools],
        "paraphrases": [pool for pools in paraphrases for pool in pools],
        "serious": written.serious_pools(folder / "serious.txt"),
    }


def _public(data: Path, folder: Path) -> Corpus:
    def read(name: str, pools_of: Callable[[Path], Any]) -> Any:
        return pools_of(path) if (path := public_source(data, name)) else []

    labelled = read("labelled/pools.jsonl.gz", public.review_pools)
    translated = dict(read("labelled/pools.jsonl.gz", public.translated_pools))
    return {
        "translated": [pool for line, pool in translated.items() if line % HELD_OUT_EVERY],
        "held-out translated": [p for line, p in translated.items() if not line % HELD_OUT_EVERY],
        "labelled": [pool for line, pool in enumerate(labelled) if line % HELD_OUT_EVERY],
        "held-out": labelled[::HELD_OUT_EVERY],
        "unlabelled": read("labelled/unlabelled.jsonl.gz", public.review_pools),
        "benchmark": read(DSTC11, lambda track: _benchmark(track, folder / "dstc11")),
        "shoppers": read("labelled/hetpqa.jsonl.gz", public.shopper_pools),
        "terms": read("mams/atsa-train.xml", public.term_pools),
        "faqs": read("dstc9-faqs/knowledge.json", public.faq_pools),
    }


def _benchmark(track: Path, labels: Path) -> list[LabelledPool]:
    from wordofmouth.ingest.sources import open_source
    from wordofmouth.models.vectors import NAME_MASK
    from wordofmouth.stages.understand.mentions import MentionFinder, mask_names
    from wordofmouth.training.reader.benchmark import benchmark_pools

    knowledge = track / "knowledge.json"
    with open_source(knowledge) as store:
        finder = MentionFinder(store)

        def mask(text: str) -> str:
            return mask_names(text, finder.find(text)).replace(NAME_MASK, NAME)

        return benchmark_pools(knowledge, [track / "train", track / "val"], labels, mask)

"""Gathers the sources that a recipe can name."""

from pathlib import Path

from wordofmouth.errors import WomError
from wordofmouth.training.reader import public, written
from wordofmouth.training.reader.pools import NAME, LabelledPool, by_hash, read_pools
from wordofmouth.training.reader.settings import Recipe

HELD_OUT_EVERY = 20
Corpus = dict[str, list[LabelledPool]]


def assemble(recipe: Recipe) -> Corpus:
    """Each source's pools by its name. Those of `held-out` fit the cuts, and are never learnt."""
    for folder in filter(None, (recipe.data, recipe.written, *recipe.pools)):
        if not folder.is_dir():
            raise WomError(f"There is no folder {folder}. Correct it in the recipe.")
    folder, corpus = recipe.written, _public(recipe.data, recipe.written) if recipe.data else {}
    texts = by_hash([pool for pools in corpus.values() for pool in pools])

    def pools_in(*folders: Path) -> list[LabelledPool]:
        paths = (path for folder in folders for path in sorted(folder.glob("*.txt")))
        return [pool for path in paths for pool in read_pools(path, texts)]

    details = map(written.detail_pools, sorted(folder.glob("details*.txt")))
    pools = pools_in(folder / "pools")
    held_out = corpus.get("held-out", []) + pools_in(folder / "held-out")
    if not held_out:
        held_out = pools[::HELD_OUT_EVERY]
        del pools[::HELD_OUT_EVERY]
    if recipe.reader.multilingual:
        held_out += corpus.get("held-out translated", [])
    return corpus | {
        "pools": pools,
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
        "serious": written.serious_pools(folder / "serious.txt"),
    }


def _public(data: Path, folder: Path) -> Corpus:
    from wordofmouth.ingest.sources import open_source
    from wordofmouth.models.vectors import NAME_MASK
    from wordofmouth.stages.understand.mentions import MentionFinder, mask_names
    from wordofmouth.training.reader.benchmark import benchmark_pools

    knowledge, splits = data / "dstc11/knowledge.json", [data / "dstc11/train", data / "dstc11/val"]
    with open_source(knowledge) as store:
        finder = MentionFinder(store)

        def mask(text: str) -> str:
            return mask_names(text, finder.find(text)).replace(NAME_MASK, NAME)

        benchmark = benchmark_pools(knowledge, splits, folder / "dstc11", mask)
    labelled = public.review_pools(data / "labelled/pools.jsonl.gz")
    translated = public.translated_pools(data / "labelled/pools.jsonl.gz")
    return {
        "translated": [pool for line, pool in translated.items() if line % HELD_OUT_EVERY],
        "held-out translated": [p for line, p in translated.items() if not line % HELD_OUT_EVERY],
        "labelled": [pool for line, pool in enumerate(labelled) if line % HELD_OUT_EVERY],
        "held-out": labelled[::HELD_OUT_EVERY],
        "unlabelled": public.review_pools(data / "labelled/unlabelled.jsonl.gz"),
        "benchmark": benchmark,
        "shoppers": public.shopper_pools(data / "labelled/hetpqa.jsonl.gz"),
        "terms": public.term_pools(data / "mams/atsa-train.xml"),
        "faqs": public.faq_pools(data / "dstc9-faqs/knowledge.json"),
    }

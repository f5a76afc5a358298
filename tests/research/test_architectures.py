"""The papers' model families are too large for a test, so each is built here at a toy size."""

import pytest
import transformers
from accelerate import Accelerator

from wordofmouth.research.experts.runtime import load_expert
from wordofmouth.research.training.corpus import Corpus
from wordofmouth.research.training.experts import School
from wordofmouth.research.training.settings import Recipe
from wordofmouth.training.recipe import check

SIZE = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
FAMILIES = {
    "deberta-v2": {"intermediate_size": 16, "pooler_hidden_size": 16, "relative_attention": True},
    "roberta": {"intermediate_size": 16},
    "electra": {"intermediate_size": 16, "embedding_size": 16},
    "xlnet": {"d_inner": 16, "d_head": 8},
    "bart": {"decoder_layers": 1, "decoder_attention_heads": 2, "decoder_ffn_dim": 16},
    "llama": {"intermediate_size": 16, "num_key_value_heads": 2},
}
ENCODERS = ["deberta-v2", "roberta", "electra", "xlnet"]


@pytest.mark.parametrize(
    ("family", "kind"),
    [(family, kind) for family in ENCODERS for kind in ("bi-encoder", "cross-encoder")]
    + [("bart", "generator"), ("llama", "generator")],
)
def test_a_model_in_a_folder_trains_and_runs(family, kind, track_data, tmp_path):
    encodes = kind != "generator"
    source = "sentence-transformers/all-MiniLM-L6-v2" if encodes else "distilbert/distilgpt2"
    tokenizer = transformers.AutoTokenizer.from_pretrained(source)
    config = transformers.AutoConfig.for_model(
        family, vocab_size=len(tokenizer), **SIZE, **FAMILIES[family]
    )
    transformers.set_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(tmp_path / "base")
    tokenizer.save_pretrained(tmp_path / "base")

    expert = {"kind": kind, "model": str(tmp_path / "base"), "max_steps": 1, "check_batches": 1}
    expert |= {"batch_size": 2, "lora_rank": 2 if family in ("llama", "roberta") else None}
    folders = {"data": track_data, "output": tmp_path, "workspace": tmp_path}
    recipe = check(folders | {"bf16": True, "experts": {"toy": expert}}, Recipe)
    corpus = Corpus.read(recipe.data, recipe.validation)
    trained = load_expert(School(recipe, corpus, Accelerator()).trained("toy"))

    turns = corpus.parts["tune"][0].turns
    if encodes:
        texts = ["It was quiet all night long.", "Loud."]
        together = trained.relevance(turns, texts)
        assert together[::-1] == pytest.approx(trained.relevance(turns, texts[::-1]))
        assert ((together >= 0) & (together <= 1)).all()
    else:
        [beams] = trained.n_best([trained.spec.prompt(turns, [("Larkspur", "Loud.")])], 2)
        assert len(beams) == 2 and not any("Larkspur: Loud" in text for text in beams)

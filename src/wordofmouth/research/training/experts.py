"""Training a recipe's experts, each into a folder of the workspace that its settings name."""

import json
import re
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any

import peft
from accelerate import Accelerator
from accelerate.utils import set_seed

from wordofmouth.errors import WomError
from wordofmouth.research.experts.reading import Kind, Spec
from wordofmouth.research.experts.runtime import new_expert
from wordofmouth.research.training.corpus import Corpus, Example
from wordofmouth.research.training.lessons import LESSONS, Lesson, MaskedModel, MaskedWords
from wordofmouth.research.training.loop import CHECKPOINT, Run
from wordofmouth.research.training.noise import Versions, back_translate, training_texts
from wordofmouth.research.training.settings import ExpertSettings, Noise, Recipe
from wordofmouth.research.training.unseen import synthesise
from wordofmouth.research.training.workspace import digest, model_stamp

RECORD = "training.json"
_MASKED_TEXT_TOKENS = 512


class School:
    def __init__(self, recipe: Recipe, corpus: Corpus, accelerator: Accelerator) -> None:
        self._recipe, self._corpus, self._accelerator = recipe, corpus, accelerator
        for name, settings in recipe.experts.items():
            targets = {example.label.target for example in corpus.examples(settings.data)}
            if settings.kind == "detector" and len(targets) < 2:
                raise WomError(
                    f"`{name}` needs turns that seek knowledge and turns that do not. "
                    'Set its `data` to ["val"], with a share in `validation.train`.'
                )

    def trained(self, name: str) -> Path:
        """The expert's model folder, after whatever training it still needs."""
        settings = self._recipe.experts[name]
        folder = self._folder(settings.kind, settings.model_dump(exclude_defaults=True))
        if not folder.is_dir():
            source = str(self._pretrained(settings.model)) if settings.denoise else settings.model
            set_seed(settings.seed)
            reading = settings.model_dump(include={"kind", "turns", "max_tokens", "snippets"})
            expert = new_expert(source, Spec(**reading, bf16=self._recipe.bf16))
            if settings.lora_rank:
                expert.network = _with_lora(expert.network, settings.lora_rank, settings.kind)
            if settings.frozen_layers is not None:
                _freeze(expert.network, settings.frozen_layers)
            reword = self._versions.text if settings.denoise else lambda text, _: text
            lesson = LESSONS[settings.kind](expert, settings, self._corpus.knowledge, reword)
            self._teach(name, lesson, self._examples(settings), self._corpus.parts["tune"], folder)
        return folder

    def _examples(self, settings: ExpertSettings) -> list[Example]:
        examples = self._corpus.examples(settings.data)
        rng = Random(settings.seed)
        examples += synthesise(examples, self._corpus.knowledge, settings.synthetic, rng)
        if settings.denoise:
            return self._versions.pairings(examples, settings.kind.endswith("-encoder"))
        return examples

    def _pretrained(self, model: str) -> Path:
        """`model` after masked-word training on every version of every text."""
        folder = self._folder("masked", {"model": model, "denoise": True})
        if not folder.is_dir():
            versions, schedule = self._versions, self._noise.pretraining
            set_seed(schedule.seed)
            expert = MaskedModel(model, Spec("detector", 1, _MASKED_TEXT_TOKENS, self._recipe.bf16))
            lesson = MaskedWords(expert, schedule, self._noise.mask_share)
            originals = training_texts(self._corpus)
            texts = [versions.text(text, i) for text in originals for i in range(versions.count)]
            held_out = [example.turns[-1].text for example in self._corpus.parts["tune"]]
            self._teach(f"masked words for {model}", lesson, texts, held_out, folder)
        return folder

    def _teach(
        self, name: str, lesson: Lesson, examples: Sequence[Any], held_out: Sequence[Any], to: Path
    ) -> None:
        progress = Run(name, lesson, examples, self._accelerator).finish(held_out, to.parent)
        if self._accelerator.is_main_process:
            if isinstance(lesson.expert.network, peft.PeftModel):
                lesson.expert.network = lesson.expert.network.merge_and_unload()
            draft = to.with_suffix(".part")
            shutil.rmtree(draft, ignore_errors=True)
            lesson.expert.save(draft)
            record = asdict(progress) | {"examples": len(examples)}
            (draft / RECORD).write_text(json.dumps(record), encoding="utf-8")
            draft.rename(to)
            (to.parent / CHECKPOINT).unlink(missing_ok=True)
        self._accelerator.wait_for_everyone()

    def _folder(self, kind: str, settings: dict[str, Any]) -> Path:
        inputs = [settings, self._corpus.fingerprint, self._recipe.bf16]
        inputs += model_stamp(settings["model"])
        if settings.get("denoise"):
            inputs.append(self._noise.model_dump(exclude_defaults=True, exclude={"wordnet"}))
        return self._recipe.workspace / f"{kind}-{digest(inputs)}" / "model"

    @property
    def _noise(self) -> Noise:
        assert self._recipe.noise, "The recipe's own check refuses `denoise` without [noise]."
        return self._recipe.noise

    @cached_property
    def _versions(self) -> Versions:
        recipe = self._recipe
        with self._accelerator.main_process_first():
            return back_translate(self._corpus, self._noise, recipe.workspace, recipe.bf16)


def _freeze(network: Any, layers: int) -> None:
    """Fix the embeddings and the lowest layers, which are the encoder's where there is one."""
    below = True
    for name, weight in network.named_parameters():
        layer = re.search(r"\.(\d+)\.", name)
        below &= "decoder" not in name and (not layer or int(layer[1]) < layers)
        if below or "embed" in name:
            weight.requires_grad = False


def _with_lora(network: Any, rank: int, kind: Kind) -> Any:
    config = peft.LoraConfig(
        r=rank,
        lora_alpha=2 * rank,
        target_modules="all-linear",
        fan_in_fan_out=network.config.model_type == "gpt2",
        task_type=None if kind in ("generator", "bi-encoder") else "SEQ_CLS",
    )
    return peft.get_peft_model(network, config)

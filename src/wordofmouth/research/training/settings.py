"""The keys of a recipe for the papers' systems."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from wordofmouth.dialogue import MAX_TURNS
from wordofmouth.research.ensemble.fitting import Method
from wordofmouth.research.ensemble.objectives import Objective
from wordofmouth.research.ensemble.similarities import weighted
from wordofmouth.research.experts.fuzzy import FUZZY
from wordofmouth.research.experts.reading import Kind

Share = Annotated[float, Field(ge=0, le=1)]
Name = Annotated[str, Field(pattern="^[a-z0-9][a-z0-9-]*$")]
Members = Annotated[list[Name], Field(min_length=1)]

STAGE_KINDS = {
    "detect": ("detector",),
    "track": ("tracker",),
    "select": ("bi-encoder", "cross-encoder"),
    "respond": ("generator",),
}


class Schedule(BaseModel):
    """`batch_size` is for one device. `checks` counts the validations, evenly spaced."""

    epochs: PositiveInt = 1
    max_steps: PositiveInt | None = None
    batch_size: PositiveInt = 16
    accumulation: PositiveInt = 1
    learning_rate: PositiveFloat = 5e-5
    epsilon: PositiveFloat = 1e-8
    warmup: Share = 0.06
    dropout: bool = True
    checks: PositiveInt = 10
    check_batches: PositiveInt = 200
    seed: NonNegativeInt = 0


class ExpertSettings(Schedule):
    """In `data`, "val" means the share of validation dialogues that is given over to training."""

    kind: Kind
    model: str
    data: Annotated[list[Literal["train", "val"]], Field(min_length=1)] = ["train"]
    turns: PositiveInt = MAX_TURNS
    max_tokens: Annotated[int, Field(ge=8)] = 512
    negatives: PositiveInt = 4
    synthetic: NonNegativeInt = 0
    denoise: bool = False
    snippets: PositiveInt | None = None
    lora_rank: PositiveInt | None = None
    frozen_layers: NonNegativeInt | None = None

    @model_validator(mode="after")
    def _augments_what_it_can(self) -> Self:
        if self.kind == "generator" and (self.synthetic or self.denoise):
            raise ValueError("a generator takes neither `synthetic` nor `denoise`")
        return self


class Translator(BaseModel):
    """`prompt` goes before the text, for a model that translates on request."""

    model: str
    prompt: str = ""


class RoundTrip(BaseModel):
    out: Translator
    back: Translator


class Noise(BaseModel):
    """Only the `sample` texts that training uses most are translated, where it is set."""

    languages: Annotated[dict[str, RoundTrip], Field(min_length=1)]
    sample: NonNegativeInt | None = None
    wordnet: Path = Path("/usr/share/wordnet")
    mask_share: Share = 0.15
    pretraining: Schedule = Schedule()


class Validation(BaseModel):
    """Shares of val's dialogues. Tables come from the rest, or from the data's folder `report`."""

    train: Share = 0.0
    tune: Annotated[float, Field(gt=0, le=1)] = 0.5
    report: str | None = None
    generated_turns: PositiveInt | None = None

    @model_validator(mode="after")
    def _leaves_a_report_part(self) -> Self:
        rest = round(1 - self.train - self.tune, 9)
        if rest < 0 or (rest == 0 and self.report is None):
            raise ValueError("`train` and `tune` leave no dialogues to report on")
        return self


class Ensemble(BaseModel):
    experts: Members
    method: Method = "average"
    objective: Objective = "sum"
    learn_cut: bool = False
    unseen_share: Share | None = None


class Sampling(BaseModel):
    """How many responses each generator draws, and how many training responses vote with them."""

    samples: Annotated[int, Field(ge=1, le=256)]
    precedents: Annotated[int, Field(ge=0, le=256)] = 0


class Responding(BaseModel):
    """`post` feeds each selector's own set to each generator; `pre`, the ensemble's set.

    For Ke et al.'s table 5, every generator answers from the selection of each of `objectives`.
    """

    experts: Members
    ensemble: Literal["pre", "post"] = "pre"
    objectives: list[Objective] = []
    beams: PositiveInt = 5
    sampling: Sampling | None = None
    similarities: Annotated[dict[str, PositiveFloat], Field(min_length=1)] = {"rouge_l": 1.0}

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        weighted(self.similarities)
        if self.sampling and (self.ensemble == "post" or self.objectives):
            raise ValueError("`sampling` goes with neither `objectives` nor a `post` ensemble")
        return self


class Recipe(BaseModel):
    """Recipes with one `workspace` train an expert that they have in common once."""

    data: Path
    output: Path
    workspace: Path = Path("runs/workspace")
    bf16: bool = False
    validation: Validation = Validation()
    noise: Noise | None = None
    experts: dict[Name, ExpertSettings] = {}
    detect: Ensemble | None = None
    track: Ensemble = Ensemble(experts=[FUZZY])
    select: Ensemble | None = None
    respond: Responding | None = None

    @model_validator(mode="before")
    @classmethod
    def _inherit(cls, table: Any) -> Any:
        """An expert with `like = NAME` starts from the settings of that earlier one."""
        if not isinstance(table.get("experts"), dict):
            return table
        experts: dict[str, Any] = {}
        for name, own in table["experts"].items():
            if isinstance(own, dict) and "like" in own:
                own = dict(own)
                if not isinstance(parent := experts.get(str(own.pop("like"))), dict):
                    raise ValueError(f"`experts.{name}.like` names no expert above it")
                own = parent | own
            experts[name] = own
        return table | {"experts": experts}

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if taken := sorted(self.experts.keys() & {FUZZY, "gold", "ensemble", "labels", "logs"}):
            raise ValueError(f"the name `{taken[0]}` is reserved")
        for stage in STAGE_KINDS:
            for name in getattr(getattr(self, stage), "experts", ()):
                if name not in self.serving(stage):
                    raise ValueError(f"`{stage}.experts` has `{name}`, which cannot {stage}")
        for name, expert in self.experts.items():
            if expert.denoise and self.noise is None:
                raise ValueError(f"`experts.{name}.denoise` needs a [noise] table")
        respond = self.respond
        if respond and (respond.ensemble == "post" or respond.objectives) and not self.select:
            raise ValueError("`objectives` and a post-generation ensemble need a [select] table")
        return self

    def serving(self, stage: str) -> list[str]:
        """The experts that can serve a stage, whether or not the system uses them."""
        names = [name for name, own in self.experts.items() if own.kind in STAGE_KINDS[stage]]
        return [FUZZY, *names] if stage == "track" else names

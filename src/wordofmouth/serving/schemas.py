"""What callers send. These check shapes; the library checks values, in its own words."""

from typing import Annotated, Any, Literal, NotRequired, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from typing_extensions import TypedDict

from wordofmouth.answer import Style
from wordofmouth.dialogue import MAX_TURN_CHARACTERS, MAX_TURNS, Dialogue
from wordofmouth.errors import WomError

MAX_BATCH = 256
MAX_EVIDENCE = 1_000
DEFAULT_EVIDENCE = 50

Item = TypeVar("Item")
# Only one fault is reported, and listing a million would hold up every other request.
FailingFast = Annotated[list[Item], Field(fail_fast=True)]
Text = Annotated[str, Field(json_schema_extra={"maxLength": MAX_TURN_CHARACTERS})]
Name = Annotated[str, Field(max_length=2_000)]
Day = Annotated[str, Field(json_schema_extra={"format": "date"})]
# Models and forms send an empty text for a value that they do not have.
_blank_as_none = AfterValidator(lambda name: name if name and name.strip() else None)
OptionalName = Annotated[Name | None, _blank_as_none]
KnownEntity = Annotated[
    OptionalName,
    Field(description="The id or name of the entity meant if the question names none."),
]
TurnEntity = Annotated[
    OptionalName, Field(description="The entity whose page the user is on from this turn.")
]
EvidenceLimit = Annotated[
    int, Field(ge=0, le=MAX_EVIDENCE, description="The most evidence to list. Counts ignore it.")
]
EvidenceOffset = Annotated[int, Field(ge=0, description="The `next_offset` of the page before.")]
EntityLimit = Annotated[int, Field(ge=1, le=200, description="The most entities to list.")]
ThemeLimit = Annotated[int, Field(ge=1, le=50, description="The most themes to list.")]
ThemeSide = Annotated[
    Literal["positive", "negative"] | None, Field(description="Only praise, or only complaints.")
]


class Turn(TypedDict):
    speaker: Annotated[
        str, Field(description="User or system.", json_schema_extra={"enum": ["U", "S"]})
    ]
    text: Text
    entity: NotRequired[TurnEntity]


Turns = Annotated[
    FailingFast[Turn], Field(json_schema_extra={"minItems": 1, "maxItems": MAX_TURNS})
]


class Closed(BaseModel):
    # A misspelt field that was passed over would change the counts without a word.
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class ReviewFilters(Closed):
    """Which reviews count. Bounds are inclusive, and a rating is like 4 or "4/5"."""

    since: Day | None = None
    until: Day | None = None
    min_rating: float | str | None = None
    max_rating: float | str | None = None
    traveller_type: str | None = None
    language: str | None = None


def filter_values(filters: ReviewFilters | None) -> dict[str, Any] | None:
    return filters.model_dump(include=set(ReviewFilters.model_fields)) if filters else None


class Narrowing(Closed):
    of_entity: Name | None = Field(None, description="List only the evidence of this entity id.")
    of_part: int | None = Field(
        None, ge=0, description="List only that of this theme, period or topic, counted from 0."
    )
    of_side: Literal["positive", "negative", "mixed", "neutral", "yes", "no"] | None = Field(
        None, description="List only that of the reviews in this count."
    )


class Asking(Closed):
    entity: KnownEntity = None
    style: Style | None = Field(None, description="The wording; by default, the service's.")
    filters: ReviewFilters | None = None
    limit: EvidenceLimit = DEFAULT_EVIDENCE


class Question(Narrowing, Asking):
    """Give `turns`, a conversation that ends with the user's question, or a lone `question`."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"question": "Is the Harbour Light quiet?"}]}
    )

    turns: Turns | None = Field(None, description="The system's are earlier answers' `text`.")
    question: Text | None = None
    implied_filters: bool = Field(True, description='False ignores the likes of "this year".')
    offset: EvidenceOffset = 0

    def dialogue(self) -> Dialogue:
        dialogue = self.question if self.turns is None else self.turns
        if dialogue is None or (self.turns is not None and self.question is not None):
            raise WomError('A request has "turns" or "question". Send exactly one of them.')
        return dialogue


class Batch(Asking):
    """Each dialogue is a question or a list of turns. The other fields apply to them all."""

    dialogues: FailingFast[Text | Turns] = Field(max_length=MAX_BATCH)


class EntitySearch(Closed):
    q: Name = Field("", description="All or the start of a name. Leave it out to list entities.")
    limit: EntityLimit = 20
    offset: int = Field(0, ge=0, description="How many entities to pass over.")


class SummaryQuery(Narrowing, ReviewFilters):
    entity: Name = Field(description="An id or a name.")
    limit: ThemeLimit = 12
    side: ThemeSide = None
    offset: EvidenceOffset = 0


class NewReview(Closed):
    """Give `text`, or `liked` and `disliked`. A known `review_id` replaces that review."""

    entity_id: str = Field(description="An unknown one makes an entity, named by `entity_name`.")
    entity_name: str | None = None
    kind: str | None = Field(None, description="The entity's category, such as hotel.")
    review_id: str | None = None
    title: str | None = None
    text: str | None = None
    liked: str | None = None
    disliked: str | None = None
    date: Day | None = None
    rating: float | None = None
    traveller_type: str | None = None
    language: str | None = Field(None, description="Helps where the text is too short to tell.")
    translation: str | None = Field(None, description="The review in English.")
    author: str | None = Field(None, description="Tells equal texts apart. It is not stored.")

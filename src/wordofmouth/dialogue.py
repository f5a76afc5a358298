"""What a caller asks: the turns of a conversation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from wordofmouth.errors import WomError

MAX_TURNS = 1_000
MAX_TURN_CHARACTERS = 20_000

Speaker = Literal["U", "S"]
_SPEAKERS: dict[str, Speaker] = {"u": "U", "user": "U", "s": "S", "system": "S", "assistant": "S"}


@dataclass(frozen=True, slots=True)
class Turn:
    """`entity` is the id or name of the page that the user is on from this turn, if it changed."""

    speaker: Speaker
    text: str
    entity: str | None = None


Dialogue = str | Sequence[Turn | Mapping[str, Any]]


def parse_dialogue(dialogue: Dialogue) -> tuple[Turn, ...]:
    """Check a question or a list of turns. The last turn is the user's, and is not empty."""
    if isinstance(dialogue, str):
        dialogue = [Turn("U", dialogue)]
    if not isinstance(dialogue, list | tuple) or not dialogue:
        raise WomError(
            'A dialogue is a question or a list of turns like {"speaker": "U", "text": "..."}.'
        )
    if len(dialogue) > MAX_TURNS:
        raise WomError(f"The dialogue has {len(dialogue)} turns. Send the last {MAX_TURNS}.")
    turns = tuple(_parse_turn(turn, number) for number, turn in enumerate(dialogue, 1))
    if turns[-1].speaker != "U":
        raise WomError("The last turn is not the user's. End the dialogue with their question.")
    if not turns[-1].text.strip():
        raise WomError("The question is empty. Ask something, such as 'Is it quiet?'.")
    return turns


def _parse_turn(turn: object, number: int) -> Turn:
    if isinstance(turn, Turn):
        turn = {"speaker": turn.speaker, "text": turn.text, "entity": turn.entity}
    if not isinstance(turn, Mapping) or not isinstance(text := turn.get("text"), str):
        raise WomError(f'Turn {number} has no text. Write it as {{"speaker": "U", "text": "..."}}.')
    speaker = _SPEAKERS.get(str(turn.get("speaker")).lower())
    if speaker is None:
        raise WomError(f'Turn {number} has no valid speaker. Use "U" (user) or "S" (system).')
    if len(text) > MAX_TURN_CHARACTERS:
        raise WomError(
            f"Turn {number} has {len(text)} characters. Shorten it to {MAX_TURN_CHARACTERS}."
        )
    if not isinstance(entity := turn.get("entity"), str | int | None):
        raise WomError(f"Turn {number} has an entity that is no text. Give its id or its name.")
    # JSON and command lines can carry lone surrogates, which no tokenizer or database takes.
    return Turn(
        speaker, text.encode(errors="replace").decode(), None if entity is None else str(entity)
    )

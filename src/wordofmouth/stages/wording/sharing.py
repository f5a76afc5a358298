"""One wording for several entities: "The Acorn and the Avalon both have great views."."""

import re
from collections.abc import Sequence

from wordofmouth.models.vectors import NAME_MASK
from wordofmouth.stages.wording.counted import listed
from wordofmouth.stages.wording.material import Material

_PLURALS = {"has": "{} have", "gets": "{} get", "offers": "{} offer", "is": "are {}"}
_OF_THE_NAME = re.compile(rf"The {re.escape(NAME_MASK)} ({'|'.join(_PLURALS)}) ([^\"\[]+)")


def can_share(wording: str, written_for: Material, other: Material) -> bool:
    """Whether the grammar allows it. The checks still have to."""
    alike = (written_for.tally.mentions == 1) == (other.tally.mentions == 1)
    parts = _OF_THE_NAME.fullmatch(wording)
    return alike and bool(parts and not re.match(r"is (?:an?|not) ", f"{parts[1]} {parts[2]}"))


def shared(wording: str, materials: Sequence[Material]) -> str:
    parts = _OF_THE_NAME.fullmatch(wording)
    if len(materials) == 1 or not parts:
        return materials[0].named(wording)
    names = listed([material.named(f"the {NAME_MASK}") for material in materials], "and")
    verb = _PLURALS[parts[1]].format("both" if len(materials) == 2 else "all")
    rest = re.sub(r"\bits\b", "their", re.sub(r"(according to one \w+)\.$", r"\1 each.", parts[2]))
    return f"T{names[1:]} {verb} {rest}"

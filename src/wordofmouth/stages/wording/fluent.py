"""The `fluent` style's writer. The tally says who speaks, and the generator what they say.

A small model cannot be trusted to count, or to keep two sides apart. So it words one side at a
time, after an opening that the tally has chosen.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from wordofmouth.answer import Polarity, Style
from wordofmouth.ensemble.consensus import agreement
from wordofmouth.ensemble.similarities import SIMILARITIES
from wordofmouth.models.generator import Generator
from wordofmouth.models.reading import NAME_MASK
from wordofmouth.stages.wording.claims import clauses
from wordofmouth.stages.wording.material import Material

_ONE_SAID, _SOME_SAID = "One guest said that", "Guests have said that"
_NAMED, _ACCORDING = f"The {NAME_MASK}", "According to the reviews,"
_MIXED = f"The {NAME_MASK} has mixed reviews on"
OPENINGS = (_ONE_SAID, _SOME_SAID, _NAMED, _ACCORDING, _MIXED)

_BEAMS, _WIDER_BEAMS = 4, 12
_LEAST_MIXED_SHARE = 0.25
_OVERLAP = [(SIMILARITIES[name], 1.0) for name in ("rouge_1", "rouge_2", "rouge_l")]
_WITH_GUESTS = re.compile(r"hotel|guest|hostel|inn\b|b&b|lodg|resort|rental|restaurant")


class FluentWriter:
    style: Style = "fluent"
    novelty = 0.0
    closing = "Would you like to know more?"

    def __init__(self, generator: Generator) -> None:
        self._generator = generator

    def candidates(self, material: Material) -> Iterator[str]:
        texts = self._two_sided(material) if len(material.sides) == 2 else self._one_sided(material)
        for text in texts:
            yield text if _WITH_GUESTS.search(material.kind) else _without_guests(text, material)

    def _one_sided(self, material: Material) -> Iterator[str]:
        """The wider search runs only when the checks have refused all of the first."""
        alone = sum(material.sides.values()) < 2
        first = [_NAMED] if alone or material.brief else [_SOME_SAID, _ACCORDING]
        second = [_ONE_SAID if alone else _SOME_SAID, _NAMED]
        for openings, beams in ((first, _BEAMS), (second, _WIDER_BEAMS)):
            found = self._generator.sentences([(material.prompt, o) for o in openings], beams)
            for text in _in_consensus_order([text for texts in found for text in texts]):
                if material.tally.mentions == 1 and not re.search(r"(?i)\bone\b", text):
                    text = re.sub(r"(?:,? according to .*)?\.$", " according to one review.", text)
                yield text

    def _two_sided(self, material: Material) -> Iterator[str]:
        """A side that the generator cannot word is quoted, so long as the other one is worded."""
        (major, most), (minor, fewest) = sorted(material.sides.items(), key=lambda side: -side[1])
        if material.brief and fewest / (most + fewest) >= _LEAST_MIXED_SHARE:
            [texts] = self._generator.sentences([(material.prompt, _MIXED)], _BEAMS)
            yield from _in_consensus_order(texts)
        first = "one guest" if most == 1 else "some guests"
        if most > fewest and 2 * most > material.tally.mentions:
            first = "most guests"
        second = "others" if fewest > 1 else "one" if most > 1 else "another"
        if most == material.tally.mixed == 1:
            second = "also"
        first = f"For {NAME_MASK}, {first}" if material.brief else first.capitalize()
        ours, theirs = self._side_clauses(material, (major, minor))
        our_quote, their_quote = (min(material.quotes(s), key=len) for s in (major, minor))
        ranks = sorted(product(range(len(ours)), range(len(theirs))), key=sum)
        pairs = [(f"that {ours[m]}", theirs[n]) for m, n in ranks]
        pairs += [(f"that {clause}", their_quote) for clause in ours]
        pairs += [(our_quote, clause) for clause in theirs]
        for claim, dissent in pairs:
            claim = _unnamed(claim) if material.brief else claim
            dissent = _unnamed(dissent) if NAME_MASK in first + claim else dissent
            yield f"{first} said {claim}, but {second} said {dissent}."

    def _side_clauses(self, material: Material, sides: Sequence[Polarity]) -> list[list[str]]:
        """For each side, what follows "they said that"."""
        openings = [_ONE_SAID if material.sides[side] == 1 else _SOME_SAID for side in sides]
        prompts = [material.only(side).prompt for side in sides]
        found = self._generator.sentences(list(zip(prompts, openings, strict=True)), _BEAMS)
        endings = [
            [clauses(text)[0].removeprefix(opening).strip(" .") for text in texts]
            for opening, texts in zip(openings, found, strict=True)
        ]
        return [_in_consensus_order([text for text in texts if " " in text]) for texts in endings]


def _in_consensus_order(texts: Sequence[str]) -> list[str]:
    scores = agreement(texts, texts, _OVERLAP).round(12) if texts else np.zeros(0)
    return list(dict.fromkeys(texts[n] for n in np.argsort(-scores, kind="stable")))


def _unnamed(clause: str) -> str:
    if clause.startswith('"'):
        return clause
    name = r"(?:the )?\[MASK\](?: restaurant| hotel)?"
    clause = re.sub(rf"{name}'s", "its", re.sub(rf" (?:at|of|in) {name}(?!')", "", clause))
    return re.sub(name, "it", clause)


def _without_guests(text: str, material: Material) -> str:
    """The generator learnt on hotels and restaurants. A laptop has reviewers, and no guests."""
    if any("guest" in sentence.lower() for _, sentence in material.sentences):
        return text
    return re.sub(
        r"\b([Gg])uest(?=s?\b)", lambda m: "Reviewer" if m[1] == "G" else "reviewer", text
    )

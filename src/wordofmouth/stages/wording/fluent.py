"""The `fluent` style's writer. The tally says who speaks, and the generator what they say.

A small model cannot be trusted to count, or to keep two sides apart. So it words one side at a
time, after an opening that the tally has chosen.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from wordofmouth.answer import Polarity, Style
from wordofmouth.models.generator import Generator
from wordofmouth.models.vectors import NAME_MASK
from wordofmouth.research.ensemble.consensus import agreement
from wordofmouth.research.ensemble.similarities import SIMILARITIES
from wordofmouth.stages.wording.claims import clauses
from wordofmouth.stages.wording.material import Material

_ONE_SAID, _SOME_SAID = "One guest said that", "Guests have said that"
_NAMED, _ACCORDING = f"The {NAME_MASK}", "According to the reviews,"
_GUESTS_AT, _MIXED = f"Guests at the {NAME_MASK}", f"The {NAME_MASK} has mixed reviews on"
OPENINGS = (_ONE_SAID, _SOME_SAID, _NAMED, _ACCORDING, _GUESTS_AT, _MIXED)

_BEAMS, _WIDER_BEAMS = 4, 8
# Besides agreeing with the others, a good wording echoes the question and says enough.
_ECHO_WEIGHT, _WORD_WEIGHT = 0.4, 0.015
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
        first = [_NAMED] if alone or material.brief else [_NAMED, _GUESTS_AT]
        second = [_ONE_SAID, _NAMED] if alone else [_SOME_SAID, _ACCORDING]
        for openings, beams in ((first, _BEAMS), (second, _WIDER_BEAMS)):
            found = self._generator.sentences([(material.prompt, o) for o in openings], beams)
            for text in _in_consensus_order([t for texts in found for t in texts], material):
                if material.tally.mentions == 1 and not re.search(r"(?i)\bone\b", text):
                    text = re.sub(r"(?:,? according to .*)?\.$", " according to one review.", text)
                yield text
        for side in material.sides if material.brief else ():
            yield f"For {NAME_MASK}, one guest said {min(material.quotes(side), key=len)}."

    def _two_sided(self, material: Material) -> Iterator[str]:
        """A side that the generator cannot word is quoted. Only a part may quote both."""
        (major, most), (minor, fewest) = sorted(material.sides.items(), key=lambda side: -side[1])
        if material.brief and fewest / (most + fewest) >= _LEAST_MIXED_SHARE:
            [texts] = self._generator.sentences([(material.prompt, _MIXED)], _BEAMS)
            topics = [re.split(" with | according to ", _first_clause(text))[0] for text in texts]
            yield from _in_consensus_order([f"{text}." for text in topics], material)
            yield _MIXED.removesuffix(" on") + "."
        first = "one guest" if most == 1 else "some guests"
        if most > fewest and 2 * most > material.tally.mentions:
            first = "most guests"
        second = "others" if fewest > 1 else "one" if most > 1 else "another"
        if most == material.tally.mixed == 1:
            second = "also"
        first = f"For {NAME_MASK}, {first}" if material.brief else first.capitalize()
        verb = "said" if most == 1 else "say"
        for claim, dissent in self._claims(material, major, minor):
            claim = _unnamed(claim) if material.brief else claim
            dissent = _unnamed(dissent) if NAME_MASK in first + claim else dissent
            yield f"{first} {verb} {claim}, but {second} said {dissent}."

    def _claims(
        self, material: Material, major: Polarity, minor: Polarity
    ) -> Iterator[tuple[str, str]]:
        our_quote, their_quote = (min(material.quotes(s), key=len) for s in (major, minor))
        for beams in (_BEAMS, _WIDER_BEAMS):
            ours, theirs = self._side_clauses(material, (major, minor), beams)
            ranks = sorted(product(range(len(ours)), range(len(theirs))), key=sum)
            yield from ((f"that {ours[m]}", theirs[n]) for m, n in ranks)
            yield from ((f"that {clause}", their_quote) for clause in ours)
            yield from ((our_quote, clause) for clause in theirs)
        if material.brief:
            yield our_quote, their_quote

    def _side_clauses(
        self, material: Material, sides: Sequence[Polarity], beams: int
    ) -> list[list[str]]:
        """For each side, what follows "they said that"."""
        openings = [_ONE_SAID if material.sides[side] == 1 else _SOME_SAID for side in sides]
        prompts = [material.only(side).prompt for side in sides]
        found = self._generator.sentences(list(zip(prompts, openings, strict=True)), beams)
        endings = [
            [_first_clause(text).removeprefix(opening).strip() for text in texts]
            for opening, texts in zip(openings, found, strict=True)
        ]
        return [_in_consensus_order([t for t in texts if " " in t], material) for texts in endings]


def _first_clause(text: str) -> str:
    return clauses(text)[0].rstrip(" .")


def _in_consensus_order(texts: Sequence[str], material: Material) -> list[str]:
    if not texts:
        return []
    scores = agreement(texts, texts, _OVERLAP)
    scores += _ECHO_WEIGHT * agreement(texts, [material.question], _OVERLAP)
    scores += _WORD_WEIGHT * np.array([len(text.split()) for text in texts])
    return list(dict.fromkeys(texts[n] for n in np.argsort(-scores.round(12), kind="stable")))


def _unnamed(clause: str) -> str:
    if '"' in clause:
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

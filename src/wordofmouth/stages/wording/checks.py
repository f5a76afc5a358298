"""The checks that a written answer must pass before anyone sees it."""

import re
from collections.abc import Sequence
from functools import cache, cached_property
from importlib.resources import files

import numpy as np

from wordofmouth.answer import Polarity
from wordofmouth.models.encoder import Encoder
from wordofmouth.models.vectors import NAME_MASK
from wordofmouth.stages.protocols import Query
from wordofmouth.stages.read.sides import POLARITIES, side_chances
from wordofmouth.stages.understand.mentions import MentionFinder
from wordofmouth.stages.wording.claims import NUMBER, PEOPLE, Claim, clauses, number, read_claims
from wordofmouth.stages.wording.material import Material

MAX_CHARACTERS = 700
_SHARE_TOLERANCE = 0.08
_ON_TOPIC = -4.0  # A logit of relevance.
_STAND_INS: dict[Polarity, str] = {"positive": "it was great", "negative": "it was bad"}
_WORD = re.compile(r"[^\W\d_]+")
_ENDING = re.compile(r"(?<=\w{3})(?:i?ness|ie[sd]|ing|ed|i?ly|e?s|e|y)$")
_DECIMAL = re.compile(r"\d+\.\d+")
_NUMBER = re.compile(rf"(?<![\w.]){NUMBER}(?<!,)(?!\w|\.\d)", re.IGNORECASE)
_LARGE_NUMBER = re.compile(
    r"\b(?:eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|(?:dozen|hundred|thousand)s?)\b"
)
_LINK = re.compile(r"://|\w\.[a-z]{2}|@|[<>`\x00-\x1f\x7f-\x9f]|\[(?!MASK\])")
_YES_OR_NO = re.compile(r"\b(?:yes|yeah|nope)\b|(?:^|[.!] )no[,.!]", re.IGNORECASE)
_QUOTED = re.compile(r'"([^"]*)"|“([^”]*)”')
_NEGATION = re.compile(r"\b(?:no|not|never|cannot|without|lacks?|unavailable)\b|n['’]t\b", re.I)
_RANKING = re.compile(
    r"\b(?:better|worse|worst|than|best|(?!\w*(?:gu|r|gg|qu|mod|hon)est)\w{3,}est)\b"
)
_SOMEONE_ELSE = re.compile(r"\b(?:another|others|the other)\b", re.IGNORECASE)
_STRAY_LETTER = re.compile(r"(?<= )[b-z](?= )")
_ON_ABSENCE = re.compile(
    rf"\b(?:no|none|not|nobody|nothing|\w+n't)\b(?: \w+){{0,3}} (?:{PEOPLE}|mention|information)"
    r"|\b(?:none|no one|nobody)\b",
    re.IGNORECASE,
)


class Checker:
    """Compares candidates, with the entity's name masked, to the material that they came from.

    `novelty` is the share of a candidate's words that may be neither plain nor in the material.
    """

    def __init__(
        self,
        material: Material,
        query: Query,
        encoder: Encoder,
        finder: MentionFinder,
        novelty: float,
    ) -> None:
        self._material, self._question, self._novelty = material, query.question.vectors, novelty
        self._encoder, self._finder = encoder, finder
        self._polarities: dict[str, Polarity] = {}
        self._likeness: dict[str, float] = {}

    def fault(self, text: str) -> str | None:
        """Why `text` cannot be used, as a phrase that follows "it"."""
        # A whole sentence in quotes is on the side that it was counted on, whatever its words.
        for side, stand_in in _STAND_INS.items():
            for quote in self._material.quotes(side):
                text = text.replace(quote, stand_in)
        return self._form_fault(text) or self._invention(text) or self._disagreement(text)

    def _disagreement(self, text: str) -> str | None:
        if _ON_ABSENCE.search(text):
            return "claims that the reviews do not say something"
        sides = self._material.sides
        claims = list(read_claims(text, self._read))
        taken = {claim.side for claim in claims} - {"neutral"}
        second_speaker = self._material.tally.mentions == 1 and _SOMEONE_ELSE.search(text)
        if second_speaker or not all(self._fits_tally(claim) for claim in claims):
            return "contradicts the tally"
        if taken != {"disputed"} and sides.keys() - taken:
            return "leaves out a side"
        if any(self._likeness[c.text] < _ON_TOPIC for c in claims if _names_its_subject(c)):
            return "strays from the question"
        if any(_denies(claim.text, faq) for claim in claims for faq in self._material.faqs):
            return "contradicts an FAQ"
        return None

    def _read(self, parts: Sequence[str]) -> list[Polarity]:
        """What the encoder makes of each clause, on the topic asked."""
        if new := [clause for clause in parts if clause not in self._polarities]:
            sentences = self._encoder.sentences([[c.replace(NAME_MASK, "place")] for c in new])
            matcher, pair = self._encoder.matcher, (self._question, sentences)
            rows = np.arange(len(new))
            bearing = matcher.rough(*pair) + matcher.token_match(*pair, rows)
            self._likeness |= zip(new, bearing.tolist(), strict=True)
            logits, _ = side_chances(matcher.sides(*pair, rows), np.zeros(len(new), np.float32))
            self._polarities |= zip(new, (POLARITIES[n] for n in logits.argmax(1)), strict=True)
        return [self._polarities[clause] for clause in parts]

    @cached_property
    def _evidence(self) -> str:
        material = self._material
        return " ".join([*(text for _, text in material.sentences), *material.faqs]).lower()

    @cached_property
    def _known_stems(self) -> set[str]:
        return set(stems(f"{self._evidence} {self._material.question} {self._material.kind}"))

    def _form_fault(self, text: str) -> str | None:
        if len(text) > MAX_CHARACTERS:
            return "is too long"
        if not text.rstrip("\"'”").endswith((".", "!")):
            return "is unfinished"
        if _LINK.search(text):
            return "has a link or markup"
        if _YES_OR_NO.search(text):
            return "says yes or no"
        if self._material.brief and NAME_MASK not in text:
            return "does not say which entity it is about"
        parts = clauses(text)
        if any(len(set(items)) < len(items) for items in [parts, *map(content_stems, parts)]):
            return "repeats itself"
        return None

    def _invention(self, text: str) -> str | None:
        tally = self._material.tally
        counts = {1, tally.reviews, tally.mentions, tally.mixed, tally.neutral}
        counts |= {tally.positive, tally.negative, *self._material.sides.values()}
        if _numbers(text) - counts - _numbers(self._evidence):
            return "has a number that is not in the evidence"
        quotes = ("".join(groups).lower().strip(" .,!") for groups in _QUOTED.findall(text))
        if any(quote not in self._evidence for quote in quotes):
            return "has a quote that is not in the evidence"
        if any(word not in self._evidence for word in _RANKING.findall(text)):
            return "makes a comparison that is not in the evidence"
        if any(f" {letter} " not in self._evidence for letter in _STRAY_LETTER.findall(text)):
            return "is garbled"
        novel = [stem for stem in content_stems(text) if stem not in self._known_stems]
        if len(novel) > self._novelty * len(text.split()):
            return "says things that are not in the evidence"
        mentions = self._finder.find(text)
        if any(not m.faint and tally.id not in (e.id for e in m.entities) for m in mentions):
            return "names another entity"
        return None

    def _fits_tally(self, claim: Claim) -> bool:
        sides, tally = self._material.sides, self._material.tally
        if claim.side == "disputed":
            return len(sides) == 2
        if claim.side == "neutral":
            return (
                claim.amount == "unstated"
                or not isinstance(claim.amount, int)
                or (claim.amount in (1, tally.mentions, tally.neutral))
            )
        own = sides.get(claim.side, 0)
        other = sum(sides.values()) - own
        if not own:
            return False
        match claim.amount:
            case int(count):
                return count in (own, getattr(tally, claim.side)) or (count == 1 and not other)
            case float(share):
                return abs(own / (own + other) - share) <= _SHARE_TOLERANCE
        return {
            "all": own > 1 and not other,
            "most": own > max(other, 1) and 2 * own > tally.mentions,
            "half": abs(own / (own + other) - 0.5) <= _SHARE_TOLERANCE,
            "many": own > 2,
            "few": own > 1 and (own <= other or own <= 3),
            "some": own > 1,
            "plural": own > 1 and own >= other,
            "unstated": own >= other,
            "unclear": False,
        }[claim.amount]


def stems(text: str) -> list[str]:
    """Rough stems: enough to match "noisy" with "noise", and "priced" with "prices"."""
    return [_ENDING.sub("", word)[:6] for word in _WORD.findall(text.lower())]


def content_stems(text: str) -> list[str]:
    """The stems of the words that say something of their own about an entity."""
    words = _WORD.findall(text.replace(NAME_MASK, "").lower())
    return stems(" ".join(word for word in words if word not in _plain_words()))


def _names_its_subject(claim: Claim) -> bool:
    """ "One found it slow" takes its topic from the clause before."""
    return bool(content_stems(claim.text)) and not re.search(r"(?i)\b(?:it|them)\b", claim.text)


@cache
def _plain_words() -> frozenset[str]:
    return frozenset(files(__package__).joinpath("plain_words.txt").read_text("utf-8").split())


def _numbers(text: str) -> set[int | str]:
    as_written = [*_DECIMAL.findall(text), *_LARGE_NUMBER.findall(text.lower())]
    return {*map(number, _NUMBER.findall(text)), *as_written}


def _denies(clause: str, faq: str) -> bool:
    """True if the two are about the same thing, and only one of them is negated."""
    ours, theirs = set(content_stems(clause)), set(content_stems(faq))
    if _NEGATION.search(faq):
        return not _NEGATION.search(clause) and len(ours & theirs) >= min(len(theirs), 2) > 0
    return bool(_NEGATION.search(clause) and ours and ours <= theirs)

"""The wording of themes: the commonest points of each side, with counts and quotes."""

from collections.abc import Sequence

from wordofmouth.answer import Polarity, Tally, Theme
from wordofmouth.stages.wording.quotes import quote

SIDES: tuple[Polarity, ...] = ("positive", "negative")
_NOUNS = {"positive": "praise", "negative": "complaints"}
_OF_ONE_SIDE, _OF_EACH_SIDE = 5, 3


def themes_text(tallies: Sequence[Tally], themes: Sequence[Theme], side: Polarity | None) -> str:
    sides, sentences = [own for own in SIDES if side in (None, own)], []
    most = _OF_ONE_SIDE if side else _OF_EACH_SIDE
    for tally in tallies:
        sentences.append(overall_text(tally))
        for own in sides if tally.reviews else ():
            shown = on_side([theme for theme in themes if theme.entity == tally.id], own)
            sentences.append(_points(shown[: max(2, most // len(tallies))], own))
    return " ".join(sentences)


def on_side(themes: Sequence[Theme], side: Polarity) -> list[Theme]:
    """Commonest first, but those named from the other side, as their first quote is, come last."""
    own = [theme for theme in themes if saying(theme, side)]
    return sorted(own, key=lambda theme: (theme.evidence[0].polarity != side, -saying(theme, side)))


def saying(theme: Theme, side: Polarity) -> int:
    return int(getattr(theme, side)) + theme.mixed


def overall_text(tally: Tally) -> str:
    if tally.reviews < 2:
        return f"{tally.name} has {'only 1 review' if tally.reviews else 'no reviews'}."
    liking, disliking = (f"{n:,}" if n else "none" for n in (tally.positive, tally.negative))
    return (
        f"Of the {tally.reviews:,} reviews of {tally.name}, {liking} "
        f"{'is' if tally.positive < 2 else 'are'} positive overall and {disliking} negative."
    )


def _points(themes: Sequence[Theme], side: Polarity) -> str:
    if not themes:
        return f"I found no specific {_NOUNS[side]}."
    points: list[str] = []
    for theme in themes:
        count = saying(theme, side)
        noun = "" if points else " review" if count == 1 else " reviews"
        best = next(item for item in theme.evidence if item.polarity == side)
        name = theme.name if best is theme.evidence[0] else f"on {theme.name!r}"
        points.append(f"{name} ({count:,}{noun}), {quote(best, theme.name)}")
    return f"Main {_NOUNS[side]}: {'; '.join(points)}."

"""The wording of themes: the commonest points of each side, with counts and quotes."""

from collections.abc import Sequence

from wordofmouth.answer import Evidence, Polarity, Tally, Theme
from wordofmouth.languages.replies import ENGLISH, Replies
from wordofmouth.stages.wording.quotes import quote

SIDES: tuple[Polarity, ...] = ("positive", "negative")
_OF_ONE_SIDE, _OF_EACH_SIDE = 5, 3
# Where nearly everyone is pleased, what reads as a complaint is often a tip or a story.
_FEW_UNHAPPY = 0.1


def themes_text(
    tallies: Sequence[Tally], themes: Sequence[Theme], side: Polarity | None, say: Replies
) -> str:
    sides, sentences = [own for own in SIDES if side in (None, own)], []
    most = _OF_ONE_SIDE if side else _OF_EACH_SIDE
    for tally in tallies:
        sentences.append(overall_text(tally, say))
        for own in sides if tally.reviews else ():
            shown = on_side([theme for theme in themes if theme.entity == tally.id], own)
            is_faint = own == "negative" and tally.negative < _FEW_UNHAPPY * tally.positive
            sentences.append(_points(shown[: max(2, most // len(tallies))], own, is_faint, say))
    return " ".join(sentences)


def on_side(themes: Sequence[Theme], side: Polarity) -> list[Theme]:
    """Commonest first. One named from the other side, as its first quote is, counts for half."""
    own = [theme for theme in themes if saying(theme, side)]
    return sorted(
        own, key=lambda theme: -saying(theme, side) / (1 + (theme.evidence[0].polarity != side))
    )


def saying(theme: Theme, side: Polarity) -> int:
    return int(getattr(theme, side)) + theme.mixed


def overall_text(tally: Tally, say: Replies = ENGLISH) -> str:
    if tally.reviews < 2:
        return say("themes.few", name=tally.name, n=tally.reviews)
    counts = {"reviews": tally.reviews, "positive": tally.positive, "negative": tally.negative}
    return say("themes.overall", name=tally.name, **counts)


def _points(themes: Sequence[Theme], side: Polarity, is_faint: bool, say: Replies) -> str:
    if not themes:
        return say(f"themes.no_{side}")
    points: list[str] = []
    for theme in themes:
        best = next(item for item in theme.evidence if item.polarity == side)
        name = (
            theme.name
            if best is theme.evidence[0]
            else say("themes.on", theme=_matter(theme, best))
        )
        key, words = "themes.next" if points else "themes.first", quote(best, theme.name, say)
        points.append(say(key, theme=name, n=saying(theme, side), quote=words))
    return say("themes.faint" if is_faint else f"themes.{side}", points="; ".join(points))


def _matter(theme: Theme, quoted: Evidence) -> str:
    """A complaint under "friendly staff" is on "staff": the one word that it shares with that."""
    shared = [word for word in theme.name.split() if word.lower() in quoted.text.lower()]
    return shared[0] if len(shared) == 1 and theme.name.count(" ") == 1 else theme.name

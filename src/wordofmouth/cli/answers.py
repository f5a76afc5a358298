"""Printing an answer of any kind to a terminal."""

from collections.abc import Sequence

import click

from wordofmouth.answer import Answer, Evidence, Period, Tally, Theme
from wordofmouth.cli.printing import plain

_SHOWN_EVIDENCE = 10
_BAR_WIDTH, _LONGEST_LABEL = 24, 32
_MARKS = {"positive": "+", "negative": "-", "mixed": "~", "neutral": "="}
_COLOURS = {"positive": "green", "negative": "red", "mixed": "yellow", "neutral": None}

Counted = Tally | Theme | Period


def print_answer(answer: Answer) -> None:
    """Themes, a ranking and a trend quote in their text, and get a chart in place of a list."""
    click.echo(plain(answer.text))
    if answer.reader_fallback:
        click.echo(f"({plain(answer.reader_fallback)})")
    if answer.fallback:
        click.echo(f"(In the counted wording: {plain(answer.fallback)})")
    if answer.kind == "topic":
        _print_evidence(answer)
    elif answer.kind == "ranking" and answer.evidence:
        _print_chart([(f"{n}. {own.name}", own) for n, own in enumerate(answer.entities, 1)])
    elif answer.evidence:
        for tally in answer.entities:
            if len(answer.entities) > 1:
                click.echo(f"{plain(tally.name)}:")
            _print_chart(_rows(answer, tally.id))


def print_summary(answer: Answer) -> None:
    """A bar and the best quote for each theme."""
    from wordofmouth.languages.replies import ENGLISH
    from wordofmouth.stages.wording.quotes import marked, uncited_quote
    from wordofmouth.stages.wording.scope import described
    from wordofmouth.store.filters import Filters

    if not answer.themes:
        click.echo(plain(answer.text))
        return
    [tally], counted = answer.entities, described(Filters.parse(answer.filters))
    click.echo(plain(f"{tally.name}: {tally.reviews:,} {counted}"))
    quotes = [marked(uncited_quote(t.evidence[0], t.name), t.evidence[0]) for t in answer.themes]
    _print_chart(_rows(answer, tally.id), quotes)
    if tally.left_out:
        click.echo(ENGLISH("turn.left_out", n=tally.left_out))


def _rows(answer: Answer, entity_id: str) -> list[tuple[str, Counted]]:
    from wordofmouth.stages.wording.trend import period_name

    return [
        *((own.name, own) for own in answer.themes if own.entity == entity_id),
        *((period_name(own), own) for own in answer.periods if own.entity == entity_id),
    ]


def _print_chart(rows: Sequence[tuple[str, Counted]], notes: Sequence[str] = ()) -> None:
    width = min(max((len(label) for label, _ in rows), default=0), _LONGEST_LABEL)
    scale = min(_BAR_WIDTH / max([1, *(own.mentions for _, own in rows)]), 2)
    for at, (label, own) in enumerate(rows):
        counts = {side: count for side in _MARKS if (count := getattr(own, side))}
        cells = {side: max(1, round(count * scale)) for side, count in counts.items()}
        bar = "".join(click.style(_MARKS[s] * n, fg=_COLOURS[s]) for s, n in cells.items())
        gap = " " * (_BAR_WIDTH + 3 - sum(cells.values()))
        if isinstance(own, Tally) and own.yes is not None:
            counts = {side: count for side in ("yes", "no") if (count := getattr(own, side))}
        split = ", ".join(f"{count:,} {side}" for side, count in counts.items())
        label = plain(label if len(label) <= width else f"{label[: width - 1]}…")
        click.echo(f"  {label:{width}} {own.mentions:5,}  {bar}{gap} {split}".rstrip())
        if notes:
            click.secho(f"      {plain(notes[at])}", dim=True)


def _print_evidence(answer: Answer) -> None:
    from wordofmouth.languages.replies import replies
    from wordofmouth.stages.wording.quotes import marked

    names = {tally.id: f"{tally.name}: " for tally in answer.entities if len(answer.entities) > 1}
    shown = answer.evidence[:_SHOWN_EVIDENCE]
    has_stances = any(item.stance for item in shown)
    for item in shown:
        stance = f"{item.stance or '':3} " * has_stances
        text = plain(names.get(item.entity, "") + marked(item.text, item, replies(answer.language)))
        click.echo(f"  [{item.citation}] {_mark(item)} {stance}{text}")
    if (hidden := len(answer.evidence) - _SHOWN_EVIDENCE) > 0:
        click.echo(f"  and {hidden:,} more; `wom ask --json` lists them all")


def _mark(item: Evidence) -> str:
    side = item.polarity
    return click.style(_MARKS[side], fg=_COLOURS[side]) if side else "FAQ"

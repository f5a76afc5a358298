"""An owner's report as one HTML page that needs no script, file or network."""

from collections.abc import Sequence
from html import escape
from importlib.resources import files

from wordofmouth.answer import Evidence, Period, Polarity, Tally, Theme
from wordofmouth.languages.replies import ENGLISH
from wordofmouth.stages.aggregate.trend import Share
from wordofmouth.stages.kinds.report import Line, Report
from wordofmouth.stages.wording.quotes import marked
from wordofmouth.stages.wording.scope import described
from wordofmouth.stages.wording.themes import overall_text, saying
from wordofmouth.stages.wording.trend import contrast_text, period_name
from wordofmouth.store.filters import Filters

_HEADINGS = {"positive": "What they praise", "negative": "What they complain of"}
_POLARITIES = ("positive", "mixed", "neutral", "negative")


def report_page(report: Report) -> str:
    summary = report.praise
    [tally], periods = summary.entities, report.lines[0].periods
    opening = overall_text(tally) if tally.reviews else summary.text
    if periods:
        first, last = ENGLISH.day(periods[0].since), ENGLISH.day(periods[-1].until)
        opening += f" They run from {first} to {last}."
    if summary.filters and tally.reviews:
        opening += f" This counts only {described(Filters.parse(summary.filters))}."
    if tally.left_out and tally.reviews:
        opening += f" {ENGLISH('turn.left_out', n=tally.left_out)}"
    sides = (
        _side(summary.themes, "positive", tally),
        _side(report.complaints.themes, "negative", tally),
    )
    key = "".join(f'<span><i class="{side}"></i>{side}</span>' for side in _POLARITIES)
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{escape(tally.name)}: what the reviews say</title>
<style>{(files("wordofmouth.stages.wording") / "report.css").read_text("utf-8")}</style>
<h1 dir="auto">{escape(tally.name)}</h1>
<p>{escape(opening)}</p>
{_bar(tally, tally.mentions)}
<p class="key">{key}</p>
<div class="sides">{"".join(sides)}</div>
<h2>What has changed</h2>
{_changes(report.lines)}
<h2>Against the rest</h2>
{_standings(report)}
<footer>Counted by wordofmouth. A model reads the reviews and makes mistakes: open a count to see
what it rests on.</footer>
</html>
"""


def _side(themes: Sequence[Theme], side: Polarity, tally: Tally) -> str:
    items = []
    for theme in themes:
        items.append(
            f'<article><h3 dir="auto">{escape(theme.name)}'
            f"<small>{saying(theme, side):,} of {tally.reviews:,} reviews</small></h3>"
            f"{_bar(theme, theme.mentions)}"
            f'<blockquote dir="auto">{_words(theme.evidence[0])}</blockquote>'
            f"<details><summary>What they wrote</summary>"
            f"<ul>{''.join(map(_passage, theme.evidence))}</ul></details></article>"
        )
    listed = "".join(items) or "<p>Nothing specific.</p>"
    return f"<section><h2>{_HEADINGS[side]}</h2>{listed}</section>"


def _passage(item: Evidence) -> str:
    return f"<li>{_words(item)} <small>review {escape(item.doc_id)}</small></li>"


def _words(item: Evidence) -> str:
    words = f'<bdi lang="{escape(item.language or "en")}">{escape(item.text)}</bdi>'
    return f"{words} <small>{escape(note)}</small>" if (note := marked("", item).strip()) else words


def _bar(counted: Tally | Theme, whole: int) -> str:
    return f'<div class="bar">{_segments(counted, whole, "width")}</div>'


def _segments(counted: Tally | Theme | Period, whole: int, length: str) -> str:
    return "".join(
        f'<i class="{side}" style="{length}:{count / whole:.1%}" title="{count:,} {side}"></i>'
        for side in _POLARITIES
        if (count := getattr(counted, side))
    )


def _changes(lines: Sequence[Line]) -> str:
    if not lines[0].periods:
        return "<p>There are no dated reviews to show a change.</p>"
    rows = []
    for line in sorted(lines, key=lambda own: not (own.contrast and own.contrast.change)):
        most = max(period.mentions for period in line.periods)
        columns = "".join(
            f'<span title="{period_name(period)}">{_segments(period, most, "height")}</span>'
            for period in line.periods
        )
        change = line.contrast.change if line.contrast else None
        rows.append(
            (
                _name(line),
                f'<div class="chart">{columns}</div>',
                _verdict(change, "no clear change"),
                f"<small>{contrast_text(line.contrast) if line.contrast else ''}</small>",
            )
        )
    return _table(("Point", "Mentions over time", "Change", "Counts"), rows)


def _standings(report: Report) -> str:
    if not report.others:
        return "<p>The store has no others of this kind to compare with.</p>"
    others = f"the {report.others:,} other{'s' * (report.others > 1)}"
    if report.compared < report.others:
        others = f"an even sample of {report.compared} of {others}"
    rows = [
        (_name(own), _share(own.own), _share(own.others), _verdict(own.standing, "no clear gap"))
        for own in report.lines
    ]
    return f"<p>The share of all reviews that complain, here and at {others}.</p>" + _table(
        ("Point", "Here", "The rest", "Standing"), rows
    )


def _name(line: Line) -> str:
    return f"<bdi>{escape(line.name)}</bdi>" if line.name else "<b>overall</b>"


def _share(share: Share) -> str:
    if not share.among:
        return "<small>no reviews</small>"
    counts = f"{share.complaints:,} of {share.among:,}"
    return f"{share.complaints / share.among:.0%} <small>{counts}</small>"


def _verdict(change: str | None, otherwise: str) -> str:
    return f'<b class="{change}">{change}</b>' if change else f"<small>{otherwise}</small>"


def _table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    head = "".join(f'<th scope="col">{column}</th>' for column in columns)
    body = "\n".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f'<div class="table"><table><tr>{head}</tr>\n{body}</table></div>'

"""The wording of a trend: what has changed, on which counts, and the latest word of each side."""

import calendar
from collections.abc import Sequence

from wordofmouth.answer import Evidence, Period, Polarity, Tally
from wordofmouth.stages.aggregate.trend import Contrast
from wordofmouth.stages.wording.quotes import quote
from wordofmouth.stages.wording.scope import day

_LATEST: dict[Polarity, str] = {"negative": "complaint", "positive": "praise", "neutral": "mention"}
_FEW_OPINIONS = 8


def trend_text(
    tally: Tally,
    periods: Sequence[Period],
    contrast: Contrast | None,
    evidence: Sequence[Evidence],
    question: str,
) -> str:
    """`evidence` is the entity's, with the latest of each side first."""
    if not periods:
        return f"The reviews of {tally.name} have no dates, so I cannot tell what has changed."
    if not tally.mentions:
        return f"No dated review of {tally.name} mentions this."
    sentences = [change_text(tally.name, contrast)]
    latest = {item.polarity: item for item in reversed(evidence)}
    for side, noun in _LATEST.items():
        if (item := latest.get(side)) and (side != "neutral" or len(latest) == 1):
            when = day(item.date or "")
            sentences.append(f"The latest clear {noun}, of {when}, is {quote(item, question)}.")
    return " ".join([*sentences, f"The reviews run to {day(periods[-1].until)}."])


def change_text(name: str, contrast: Contrast | None) -> str:
    if contrast is None:
        return f"The reviews of {name} do not span enough time to show a change."
    before, after = contrast.before, contrast.after
    opening = f"The reviews of {name} show no change beyond chance"
    if contrast.change:
        opening = f"The reviews of {name} have got {contrast.change}"
    elif min(before.among, after.among) < _FEW_OPINIONS:
        opening = f"The reviews of {name} are too few to show a change"
    return f"{opening}: {contrast_text(contrast)}."


def contrast_text(contrast: Contrast) -> str:
    before, after = contrast.before, contrast.after
    among = "review" if after.among == 1 else "reviews"
    among += "" if contrast.of_all else " with an opinion"
    return (
        f"since {day(contrast.since)}, {after.complaints:,} of {after.among:,} {among} "
        f"{'complains' if after.complaints == 1 else 'complain'}, against "
        f"{before.complaints:,} of {before.among:,} before"
    )


def period_name(period: Period) -> str:
    """ "May 2025", "Jan-Jun 2025" or "Jul 2024-Dec 2025"."""
    (first, start), (last, end) = (
        (calendar.month_abbr[int(date[5:7])], date[:4]) for date in (period.since, period.until)
    )
    if start != end:
        return f"{first} {start}-{last} {end}"
    return f"{first} {end}" if first == last else f"{first}-{last} {end}"

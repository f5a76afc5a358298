"""The wording of a trend: what has changed, on which counts, and the latest word of each side."""

import calendar
from collections.abc import Sequence

from wordofmouth.answer import Evidence, Period, Polarity, Tally
from wordofmouth.languages.replies import ENGLISH, Replies
from wordofmouth.stages.aggregate.trend import Contrast
from wordofmouth.stages.wording.quotes import quote

_LATEST: tuple[Polarity, ...] = ("negative", "positive", "neutral")
_FEW_OPINIONS = 8


def trend_text(
    tally: Tally,
    periods: Sequence[Period],
    contrast: Contrast | None,
    evidence: Sequence[Evidence],
    question: str,
    say: Replies,
) -> str:
    """`evidence` is the entity's, with the latest of each side first."""
    if not periods:
        return say("trend.undated", name=tally.name)
    if not tally.mentions:
        return say("trend.unmentioned", name=tally.name)
    sentences = [_change(tally.name, contrast, say)]
    latest = {item.polarity: item for item in reversed(evidence)}
    for side in _LATEST:
        if (item := latest.get(side)) and (side != "neutral" or len(latest) == 1):
            day, words = say.day(item.date or ""), quote(item, question, say)
            sentences.append(say(f"trend.{side}", day=day, quote=words))
    return " ".join([*sentences, say("trend.end", day=say.day(periods[-1].until))])


def _change(name: str, contrast: Contrast | None, say: Replies) -> str:
    if contrast is None:
        return say("trend.brief", name=name)
    is_few = min(contrast.before.among, contrast.after.among) < _FEW_OPINIONS
    key = contrast.change or ("few" if is_few else "same")
    return say(f"trend.{key}", name=name, contrast=contrast_text(contrast, say))


def contrast_text(contrast: Contrast, say: Replies = ENGLISH) -> str:
    return say(
        "trend.of_all" if contrast.of_all else "trend.of_opinions",
        day=say.day(contrast.since),
        n=contrast.after.complaints,
        among=contrast.after.among,
        earlier=contrast.before.complaints,
        earlier_among=contrast.before.among,
    )


def period_name(period: Period) -> str:
    """ "May 2025", "Jan-Jun 2025" or "Jul 2024-Dec 2025"."""
    (first, start), (last, end) = (
        (calendar.month_abbr[int(date[5:7])], date[:4]) for date in (period.since, period.until)
    )
    if start != end:
        return f"{first} {start}-{last} {end}"
    return f"{first} {end}" if first == last else f"{first}-{last} {end}"

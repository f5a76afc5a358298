"""Says which reviews an answer counted, or why a filter left none."""

import calendar
import datetime
from collections.abc import Sequence

from wordofmouth.stages.wording.counted import listed
from wordofmouth.store.filters import Bound, Filters
from wordofmouth.store.pool import Coverage

_FIELDS = {
    "since": "date",
    "until": "date",
    "min_rating": "rating",
    "max_rating": "rating",
    "traveller_type": "traveller_type",
    "language": "language",
}
_PLURALS = {
    "date": "dates",
    "rating": "ratings",
    "traveller_type": "types of traveller",
    "language": "recorded language",
}
_TRAVELLERS = {
    "business": "business travellers",
    "family": "families",
    "couple": "couples",
    "solo": "solo travellers",
    "friends": "groups of friends",
}
_NAMED = 3


def day(date: datetime.date | str) -> str:
    date = datetime.date.fromisoformat(str(date))
    return f"{date.day} {calendar.month_name[date.month]} {date.year}"


def described(filters: Filters) -> str:
    """ "reviews by families since 1 May 2025"."""
    group, since, until = filters.traveller_type, filters.since, filters.until
    parts = [
        group and f"by {_TRAVELLERS.get(group, f'travellers of the type {group!r}')}",
        filters.language and f"in the language {filters.language!r}",
        _ratings(filters.min_rating, filters.max_rating),
        since and f"{'from' if until else 'since'} {day(since)}",
        until and f"{'to' if since else 'up to'} {day(until)}",
    ]
    return " ".join(["reviews", *(str(part) for part in parts if part)])


def lacking_text(filters: Filters, coverages: Sequence[tuple[str, Coverage]]) -> str:
    """Names the entities whose reviews lack a field that is filtered on, or gives ""."""
    sentences = []
    for field in dict.fromkeys(_FIELDS[name] for name in filters.to_dict()):
        if names := [name for name, own in coverages if field not in own.fields]:
            whose = f" of {listed(names, 'and')}"
            if len(names) > _NAMED:
                whose = "" if len(names) == len(coverages) else f" of {len(names):,} of them"
            sentences.append(f"The reviews{whose} have no {_PLURALS[field]}.")
    return " ".join(sentences)


def with_scope(text: str, filters: Filters, lacking: str, counted: bool) -> str:
    """`counted` says that some review passed the filters."""
    if counted:
        return " ".join(filter(None, [text, f"This counts only {described(filters)}.", lacking]))
    if lacking:
        text = f"{lacking} So I cannot pick out {described(filters)}. {text}"
    else:
        text = f"There are no {described(filters)}. {text}"
    return text.strip()


def _ratings(low: Bound | None, high: Bound | None) -> str:
    least, most = (f"{own:g}" if isinstance(own, float | int) else own for own in (low, high))
    if least and most:
        return f"rated {least}" if least == most else f"rated from {least} to {most}"
    return f"rated {least} or higher" if least else f"rated {most} or lower" if most else ""

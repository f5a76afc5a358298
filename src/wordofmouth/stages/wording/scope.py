"""Says which reviews an answer counted, or why a filter left none."""

from collections.abc import Sequence

from wordofmouth.languages.replies import ENGLISH, Replies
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
_TRAVELLERS = "business", "family", "couple", "solo", "friends"
_NAMED = 3


def described(filters: Filters, say: Replies = ENGLISH) -> str:
    """ "reviews by families since 1 May 2025"."""
    return say("scope.reviews", which=_which(filters, say)).strip()


def lacking_text(filters: Filters, coverages: Sequence[tuple[str, Coverage]], say: Replies) -> str:
    """Names the entities whose reviews lack a field that is filtered on, or gives ""."""
    sentences = []
    for field in dict.fromkeys(_FIELDS[name] for name in filters.to_dict()):
        if names := [name for name, own in coverages if field not in own.fields]:
            whose = say("scope.of", names=say.listed(names))
            if len(names) > _NAMED:
                whose = "" if len(names) == len(coverages) else say("scope.of_some", n=len(names))
            sentences.append(say(f"scope.no_{field}", whose=whose))
    return " ".join(sentences)


def with_scope(text: str, filters: Filters, lacking: str, counted: bool, say: Replies) -> str:
    """`counted` says that some review passed the filters."""
    key = "counted" if counted else "impossible" if lacking else "none"
    scope = say(f"scope.{key}", which=_which(filters, say))
    return " ".join(filter(None, [text, scope, lacking] if counted else [lacking, scope, text]))


def _which(filters: Filters, say: Replies) -> str:
    parts = []
    if group := filters.traveller_type:
        parts.append(say(f"filter.{group if group in _TRAVELLERS else 'travellers'}", type=group))
    if filters.language:
        parts.append(say("filter.language", language=say.language_name(filters.language)))
    least, most = (_rating(own, say) for own in (filters.min_rating, filters.max_rating))
    if least or most:
        both = "rated" if least == most else "rated_between"
        key = both if least and most else "rated_above" if least else "rated_below"
        parts.append(say(f"filter.{key}", least=least, most=most))
    since, until = (own and say.day(own) for own in (filters.since, filters.until))
    if since or until:
        key = "between" if since and until else "since" if since else "until"
        parts.append(say(f"filter.{key}", since=since, until=until))
    return " ".join(parts)


def _rating(bound: Bound | None, say: Replies) -> str | None:
    return say.number(bound) if isinstance(bound, float | int) else bound

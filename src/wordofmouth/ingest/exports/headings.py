"""What a column's name says about its role."""

import re
import unicodedata
from functools import lru_cache

CONTENT_ROLES = frozenset({"text", "liked", "disliked", "question", "answer"})

_THING = (
    "(entity|hotel|restaurant|product|listing|place|business|property|item|app|venue|shop|store"
    "|accommodation|attraction|airline|book|course|movie|film|game|tour|hostel|cafe|clinic|drug"
    "|offering|branch|establishment|park|campsite)"
)
_MAKER = "(company|firm|brand|seller|vendor|merchant|provider|organi[sz]ation|employer|bank)"
_PERSON = "(reviewer|author|user|customer|guest|consumer|profile|buyer|client|traveller|traveler)"
_OF_REVIEW = "((customer|guest|user|verified|your) )?((reviews?|comment|feedback) )?"
_BODY = "(text|body|content|comments?|message|description)"
_WHEN = "(date|time|date ?time|timestamp)"

# For each role, patterns of names from the surest to the least sure.
_TIERS = {
    "text": (
        f"((full|customer|guest|user|verified|your|original) )?reviews?( ?{_BODY})?( full)?",
        f"{_OF_REVIEW}(full )?(text|body|content|comments?|feedback)( (text|full|original))?",
        "(customer )?(caption|message|opinion|testimonial|remarks?|verbatim|snippet)|text text",
    ),
    "translation": (
        f"{_OF_REVIEW}(text )?(translated|translation|english)( (text|review))?|(text|review) en",
    ),
    "title": (
        "reviews? ?(title|headline|summary|heading|header|subject)",
        "title|headline|summary|heading|subject",
    ),
    "liked": (
        f"{_OF_REVIEW}(text )?(positives?|pros?|liked|likes|pos)( (review|{_BODY}))?",
        "what (did|do) you like.*",
    ),
    "disliked": (
        f"{_OF_REVIEW}(text )?(negatives?|cons?|disliked|dislikes|neg)( (review|{_BODY}))?",
        "what (did|do) you (dislike|not like).*|what didn t you like.*",
    ),
    "question": ("(faq )?(questions?|q)( text)?",),
    "answer": ("(faq )?(answers?|a)( text)?",),
    "entity_id": (
        f"(entity )?{_THING} ?(id|code|sku|number|key|handle)|(entity )?(asin|gmap id)",
        f"(entity )?({_MAKER} id|location id|sku|isbn|gtin|ean|upc|parent asin|clothing id)",
    ),
    "entity_name": (
        f"(entity )?{_THING}( info)?( ?(name|title))?|name of( the)? {_THING}",
        f"(entity )?({_MAKER}( ?name)?|location name|model( name)?|entity (result|data) name)",
    ),
    "entity_url": (f"({_THING}|{_MAKER}|source|page) (url|link)|url source|url|link",),
    "kind": (
        f"(entity )?(({_THING}|main|primary) )?(category|kind)( name)?|{_THING} type",
        "(entity )?(type|domain|categories)",
    ),
    "aliases": ("(entity )?(alias(es)?|aka|also known as|(other|alternative|alternate) names?)",),
    "review_id": ("(reviews?|comment|doc|faq|feedback) ?(id|uuid|key)|id review",),
    "date": (
        f"unix (review )?time|reviews? ?{_WHEN}( utc)?|date of review|reviewed( (at|on|date))?",
        f"({_OF_REVIEW}|{_WHEN} )(publish(ed)?|posted|created?|submitted|submission|written|post)"
        f"( (at|on))?( {_WHEN})?|dates published date|{_WHEN}|at",
        f"relative {_WHEN}|(stay|visit|travel|experience) date|date (of )?(stay|visit|experience)",
    ),
    "retrieved": (f"(retriev(al|ed)|scraped?|crawl(ed)?|exported|fetched)( (at|on|{_WHEN}))?",),
    "rating": (
        "(reviews?|reviewer|user|guest|customer) ?(rating|score|stars?)( value)?",
        "(star |overall )?ratings?( (value|overall|out of \\d+|\\d+ \\d+))?|stars?",
        "overall( score)?|score|points|grade",
    ),
    "traveller_type": (
        "(travell?er|trip|travel|guest|group) ?(type|group)|type of (travell?er|trip)",
        "travell?ed (as|with)|tags",
    ),
    "author": (
        f"(reviews? )?{_PERSON} ?id",
        f"(reviews? )?{_PERSON}( ?(display |user |nick)?name)?|nickname|(first|full|display) name",
        f"({_PERSON} )?e ?mail( address)?",
    ),
    # Names that may mean the entity or the review, which only the values can tell.
    "id": ("id|uuid",),
    "name": ("name",),
}
_PATTERNS = {role: [re.compile(tier) for tier in tiers] for role, tiers in _TIERS.items()}
ROLES = tuple(role for role in _TIERS if role not in ("id", "name"))

_NEVER_A_REVIEW = re.compile(
    r"\b(repl(y|ies)|respon[sd]\w*|answers?|owner|host|manage\w+|address|url|link|tags|entity"
    r"|description|about|amenities|agent|bio|notes?|internal|name)\b"
)
_NEVER_AN_ENTITY = re.compile(
    rf"\b({_PERSON}|sentiment|label|polarity|verified|lang\w*|locale|country|nationality|city|state"
    r"|region|location|source|platform|channel|status|type|recommend\w*|helpful\w*|version|device"
    r"|colou?r|size|style|variation|variant|gender|age|month|year|date|time|room|class|rating"
    r"|repl(y|ied)|respon[sd]\w*|owner|host|ip|e ?mail|topic|tags?|currency|price|notes?|by)\b"
)


def words_of(heading: str) -> str:
    """The same for reviewText, Review_Text and "REVIEW TEXT (optional)"."""
    heading = re.sub(r"\(.*?\)", " ", unicodedata.normalize("NFKC", heading[:200]))
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower()))


@lru_cache(maxsize=4096)
def _roles(words: str) -> dict[str, int]:
    return {
        role: tier
        for role, patterns in _PATTERNS.items()
        for tier, pattern in reversed(list(enumerate(patterns)))
        if pattern.fullmatch(words)
    }


def roles_of(heading: str) -> dict[str, int]:
    """The roles that a column of this name may have, each with its tier: 0 is the surest."""
    return _roles(words_of(heading))


def may_be_review(heading: str) -> bool:
    return not _NEVER_A_REVIEW.search(words_of(heading))


def may_be_entity(heading: str) -> bool:
    return not _NEVER_AN_ENTITY.search(words_of(heading))

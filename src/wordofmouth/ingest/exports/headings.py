"""What a column's name says about its role."""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import zip_longest

from wordofmouth.languages.vocabulary import any_of, by_language, unaccented

CONTENT_ROLES = frozenset({"text", "liked", "disliked", "question", "answer"})

_THING = (
    "(entity|hotel|restaurant|product|listing|place|business|property|item|app|venue|shop|store"
    "|accommodation|attraction|airline|book|course|movie|film|game|tour|hostel|cafe|clinic|drug"
    "|offering|establishment|park|campsite|webshop|software|application)"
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
        "(customer )?(caption|message|opinion|testimonial|remarks?|verbatim|snippet)|text text"
        "|overall( comments?| experience)?|(public|general|additional) (review|comments?|feedback)"
        "|(please )?(tell us( more)? about|describe|share) your .+"
        "|(do you have )?any (other |further )?(comments|feedback).*",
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
    "reply": (
        f"((owner|host|company|business|developer|management|seller|{_THING})( s)? |review )?"
        f"(reply|response)( from( the)? owner)?( {_BODY})?|owner answer",
    ),
    "question": ("(faq )?(questions?|q)( text)?",),
    "answer": ("(faq )?(answers?|a)( text)?",),
    "entity_id": (
        f"(entity )?({_THING}|branch) ?(id|code|sku|number|key|handle)|(entity )?(asin|gmap id)",
        f"(entity )?({_MAKER} id|location id|sku|isbn|gtin|ean|upc|parent asin|clothing id)",
    ),
    "entity_name": (
        f"(entity |original )?{_THING}( info)?( ?(name|title))?|name of( the)? {_THING}"
        f"|which ({_THING}|branch|location) did you .+",
        f"(entity )?({_MAKER}( ?name)?|(location|branch) name|branch|model( name)?"
        "|entity (result|data) name)",
    ),
    "entity_url": (f"({_THING}|{_MAKER}|source|page) (url|link)|url source|url|link",),
    "city": (
        f"({_THING}|branch|location)( address)? (city|town)",
        "(address )?(city|town)",
        f"(branch|{_THING} location)( name)?|location name",
    ),
    "region": (f"(({_THING}|branch|location|address) )?(state|province)",),
    "address": (
        f"({_THING}|branch|location) (full |street |formatted )?address",
        "(full |street |formatted )?address|street",
    ),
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
        f"{_OF_REVIEW}(creation|submit|publication|added|received|entry) {_WHEN}.*"
        f"|{_WHEN} (added|received|utc|gmt|created .+)|{_OF_REVIEW}(unix|iso|utc) {_WHEN}"
        f"|(comment|feedback|recorded|completion) {_WHEN}|when",
        f"{_OF_REVIEW}({_WHEN} )?(last )?(updated?|modified|edited)( (at|on))?( {_WHEN})?",
    ),
    "retrieved": (f"(retriev(al|ed)|scraped?|crawl(ed)?|exported|fetched)( (at|on|{_WHEN}))?",),
    "rating": (
        "(reviews?|reviewer|user|guest|customer) ?(rating|score|stars?)( value)?",
        "(star |overall )?ratings?( (value|overall|out of \\d+|\\d+ \\d+))?|stars?",
        "overall( score)?|score|points|grade",
        f"{_OF_REVIEW}((overall|star|bubble|my) )*(ratings?|score|stars?)"
        "( (out of|of|max|\\d+ to|\\d+))?( \\d+)?( (stars?|score|number|given))?"
        "|(number|no) of stars|star count|rate|bubbles|csat|nps( score)?"
        "|review rating rating value|(.+ )?rating rating|how (would|do|did) you rate .+",
    ),
    "scale": ("(rating |score )?(scale|out of)|(review rating )?(max|best) (rating|score)",),
    "site": ("(review )?(source|platform|channel|site|website|ota)( name)?",),
    "traveller_type": (
        "(travell?er|trip|travel|guest|group) ?(type|group)|type (of )?(travell?er|trip)",
        "travell?ed (as|with)|tags",
    ),
    "language": (
        f"{_OF_REVIEW}original lang(uage)?( code)?",
        f"({_OF_REVIEW}|reviewer |content |text |original text )(lang(uage)?|locale)( (code|iso))?",
    ),
    "author": (
        f"(reviews? )?{_PERSON} ?id",
        f"(reviews? )?{_PERSON}( ?(display |user |nick)?name)?|nickname"
        "|(first|full|display|your) name"
        "|(reviewed|posted|written|submitted) by|comment author|author title",
        f"({_PERSON} )?e ?mail( address)?",
    ),
    # Names that may mean the entity or the review, which only the values can tell.
    "id": ("id|uuid",),
    "name": ("name",),
}
_PATTERNS = {role: [re.compile(tier) for tier in tiers] for role, tiers in _TIERS.items()}
_NEVER = {
    what: re.compile(rf"\b{unaccented(any_of(f'headings.not_{what}'))}\b")
    for what in ("review", "entity", "date")
}
ROLES = tuple(role for role in _TIERS if role not in ("id", "name"))

_NEVER_A_REVIEW = re.compile(
    r"\b(repl(y|ies)|respon[sd]\w*|answers?|owner|host|manage\w+|address|url|link|tags|entity"
    r"|description|about|amenities|agent|bio|notes?|internal|name)\b"
)
_NEVER_AN_ENTITY = re.compile(
    rf"\b({_PERSON}|sentiment|label|polarity|verified|lang\w*|locale|country|nationality|city|state"
    r"|region|location|source|platform|channel|status|type|recommend\w*|helpful\w*|version|device"
    r"|colou?r|size|style|variation|variant|gender|age|month|year|date|time|room|class|rating"
    r"|repl(y|ied)|respon[sd]\w*|owner|host|ip|e ?mail|topic|tags?|currency|price|notes?|by"
    r"|department|industry|job|role|plan|segment|team|shift|meal|purpose|reason|seat|cabin|route"
    r"|aircraft|used|usage|duration|length|frequency|occasion|agent|employee|staff|theme|aspect"
    r"|priority|emotion|mood|tier|level|browser|os|territory|trip|stay|fit|badge|address)\b"
)
_NEVER_A_REVIEWS_DATE = re.compile(
    r"\b(repl\w+|respon\w+|answer\w*|owner|birth\w*|dob|join\w*|since|expir\w+|release\w*|launch\w*"
    r"|regist\w+|open\w*|last|first|entity|order\w*|purchase\w*|scrap\w+|crawl\w*|export\w*)\b"
)
_DESCRIBES_THING = re.compile(
    r"\b(reviews? count|(number of|total|num) reviews|ratings? (count|number)|av(g|erage) rating"
    r"|total score|price|phone|website|hours|stock|latitude|lat)\b"
)
# Where APIs put a record's fields, and a field's value.
_WRAPPERS = re.compile(
    r"^((attributes|properties|node|fields|_source)\.)+|\.(label|value|rendered)$"
)


@lru_cache(maxsize=4096)
def words_of(heading: str) -> str:
    """The same for reviewText, Review_Text and "REVIEW TEXT (optional)"."""
    heading = _WRAPPERS.sub("", unicodedata.normalize("NFKC", heading[:200]))
    heading = re.sub(r"\(.*?\)", " ", heading)
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower()))


@lru_cache(maxsize=4096)
def _roles(words: str) -> dict[str, int]:
    """No name in another language is as sure as the surest in English."""
    return _matches(words, _PATTERNS, 0) or _matches(unaccented(words), _other_languages(), 1)


def _matches(words: str, tiers: dict[str, list[re.Pattern[str]]], first: int) -> dict[str, int]:
    return {
        role: tier
        for role, patterns in tiers.items()
        for tier, pattern in reversed(list(enumerate(patterns, first)))
        if pattern.fullmatch(words)
    }


@cache
def _other_languages() -> dict[str, list[re.Pattern[str]]]:
    return {
        role: [
            re.compile(unaccented("|".join(filter(None, tier))))
            for tier in zip_longest(*by_language(f"headings.{role}").values())
        ]
        for role in _TIERS
    }


def _is_never(what: str, in_english: re.Pattern[str], heading: str) -> bool:
    words = words_of(heading)
    return bool(in_english.search(words) or _NEVER[what].search(unaccented(words)))


def roles_of(heading: str) -> dict[str, int]:
    """The roles that a column of this name may have, each with its tier: 0 is the surest."""
    roles = _roles(words_of(heading))
    return roles or _roles(words_of(heading.removeprefix("review.")))


def may_be_review(heading: str) -> bool:
    return not _is_never("review", _NEVER_A_REVIEW, heading)


def may_be_entity(heading: str) -> bool:
    return not _is_never("entity", _NEVER_AN_ENTITY, heading)


def may_be_date(heading: str) -> bool:
    return not _is_never("date", _NEVER_A_REVIEWS_DATE, heading)


def describes_thing(heading: str) -> bool:
    """Whether it belongs in a list of places or products."""
    return bool(_DESCRIBES_THING.search(words_of(heading)))


def names_job(heading: str) -> bool:
    return bool(re.fullmatch(f"({_PERSON} )?(job( title| role)?|designation)", words_of(heading)))


def reports_error(heading: str) -> bool:
    """Whether it belongs in what an API sends in place of reviews."""
    return bool(re.fullmatch(r"errors?( .+)?|(status )?code|status|success", words_of(heading)))


def names_maker(heading: str) -> bool:
    """Whether it names who makes or sells what is reviewed."""
    return bool(re.fullmatch(f"(entity )?({_MAKER}|store|shop)( ?name)?", words_of(heading)))


def names_goods(heading: str) -> bool:
    """Whether it names something that is in no one place."""
    goods = "product|item|app|book|course|movie|film|game|drug|software|airline|model|asin|sku"
    return bool(re.search(rf"\b({goods})", words_of(heading)))

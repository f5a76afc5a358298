"""Finding where an owner's reply starts in a cell that also holds the review."""

import re

from wordofmouth.languages.vocabulary import any_of, words

_FROM, _OWNER, _STAMP = (any_of(f"replies.{name}") for name in ("headings", "owners", "stamps"))
_LABEL, _DATE = any_of("replies.labels"), any_of("replies.dates")
_HEADING = re.compile(
    rf"(?:{_FROM} (?:(?P<owner>{_OWNER})|(?P<named>(?-i:[A-Z\d])[^:\n!?]{{1,100}}?))"
    rf"|(?<![a-z]){_OWNER}(?:['’]s)? {_LABEL}"
    r"|^[>*= -]{0,20}(?P<speaker>(?!(?:I|We|My|They|Their|He|His|She|Her) )"
    rf"(?-i:[A-Z][\w'’&.]{{0,30}} ){{1,6}}){_LABEL})"
    rf"(?: ?\([^()\n]{{1,30}}\))?(?:(?:\n{_OWNER})?[ \n,·-]{{0,3}}(?:(?P<stamp>{_STAMP})|{_DATE}):?"
    r"| ?:| [–—-] | ,|\]|[ *=-]{0,20}\n)",
    re.IGNORECASE | re.MULTILINE,
)
_MAY_HAVE_HEADING = re.compile(rf"{_FROM}|{_LABEL}")
# Google heads a reply in the language of whoever fetched the page.
_LOCALISED_HEADING = re.compile(rf"{any_of('replies.platform_headings')}(?P<colon> ?: ?)?")
_OWNERS_OPENING = re.compile(rf"{any_of('replies.owner_openings')}\b", re.IGNORECASE)
_OWNERS_PHRASE = re.compile(rf"\b{any_of('replies.owner_phrases')}\b", re.IGNORECASE)
_GUESTS_OPENING = re.compile(rf"{any_of('replies.guest_openings')}(?![a-z])|\W", re.IGNORECASE)
_NEXT_LABEL = re.compile(r"[^\n]{0,80}\n[^\n:]{1,30}: ")
_SIGNATURE = re.compile(any_of("replies.signatures"))
_SHORTEST_COPY = 20


def without_reply(text: str, reply: str = "") -> str:
    """`reply` is the owner's reply, if the export also gives it apart."""
    if len(reply) >= _SHORTEST_COPY and text.endswith(reply) and text != reply:
        text = f"{text.removesuffix(reply)}\0"
    if (found := _LOCALISED_HEADING.search(text)) and not _is_guests(found):
        text = text[: found.start()]
    if _MAY_HAVE_HEADING.search(text.lower()):
        for found in _HEADING.finditer(text):
            if _starts_reply(found):
                return text[: found.start()].rstrip("[(>*=—–- \n")
    return text.rstrip("\0").rstrip()


def is_by_owner(author: str, entity_name: str) -> bool:
    """Whether a row's author is signed as what is reviewed, or as its owner. Both are `letters`."""
    role = f" {author} ".replace(f" {entity_name} ", " ").strip()
    return bool(author) and (not role or bool(_SIGNATURE.fullmatch(role)))


def _is_guests(heading: re.Match[str]) -> bool:
    """As in "Respuesta del propietario: ninguna", which is no reply."""
    after = heading.string[heading.end() :]
    if _OWNERS_OPENING.match(after.lstrip()) or re.match(rf"(?i)\s?{_STAMP}", after):
        return False
    return bool(heading["colon"] and after[:1].isalpha() and _GUESTS_OPENING.match(after))


def _starts_reply(heading: re.Match[str]) -> bool:
    """A guest writes "Management response: none" too, so what comes before and after decides."""
    before = heading.string[max(0, heading.start() - 30) : heading.start()]
    after = heading.string[heading.end() :].lstrip()
    opens_sentence = not re.search(r"[\w,] ?\Z", before)
    if not opens_sentence and (
        heading[0][0].islower() or before.split()[-1].lower() in words("replies.lead_ins")
    ):
        return False
    if heading["speaker"] and after != "\0":  # A guest may be retelling what the desk said.
        if heading.string[heading.end() - 1 :].lstrip(":").startswith("\n"):
            return bool(_OWNERS_OPENING.match(after))
        return bool(_OWNERS_OPENING.match(after) and _OWNERS_PHRASE.search(after))
    if after == "\0" or _OWNERS_OPENING.match(after):
        return True
    if after[:1].islower() or after.startswith(('"', "“")):
        return False
    if heading["stamp"] or _OWNERS_PHRASE.search(after):
        return True
    is_platforms = heading["owner"] or "," in (heading["named"] or "")
    return bool(is_platforms) and not (_GUESTS_OPENING.match(after) or _NEXT_LABEL.match(after))

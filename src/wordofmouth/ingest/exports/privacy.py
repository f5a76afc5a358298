"""Masking what would let a reader reach or charge a person. Prices, dates and models stay."""

import re
from collections.abc import Iterator

from wordofmouth.languages.vocabulary import any_of
from wordofmouth.store.documents import UNSPACED

_GAP = "\u200b"
EMAIL = re.compile(r"(?<![\w.+-])[\w.+'-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})*\.[a-zA-Z]{2,}")
_SPELLED_EMAIL = re.compile(
    r"(?i)(?<![\w.+-])[\w.+-]{1,64} ?[\[(]at[\])] ?[\w-]{1,63}"
    r"(?:(?:\.| ?[\[(]dot[\])] ?| dot )[a-z]{2,20}){1,3}\b"
)
_IP_ADDRESS = re.compile(
    r"(?i)(?<!version )(?<!firmware )(?<![\w.])(?:[1-9]\d\d?(?:\.\d{1,3}){3}(?!\.?\d)"
    r"|(?:[\da-f]{1,4}:){7}[\da-f]{1,4}|[\da-f]{4}(?::[\da-f]{1,4}){0,5}::[\da-f:]{1,30})"
)
_IBAN = re.compile(r"(?i)\b[a-z]{2}\d\d(?: ?[a-z\d]{4}){2,7}(?: ?[a-z\d]{1,3})?\b")
_FIGURES = re.compile(
    r"(?<![\w+])(?<!\w[-/])(?<!\d[.,])(?:\(?\+ ?|\()?\d(?:[ .()/–-]{0,3}\d){5,40}"
    r"(?!\d|(?![A-Z][a-z]{2})[^\Wx]|-\w)"
)
_GROUP = re.compile(r"(?:\(?\+ ?)?\(?\d(?:(?:(?!(?<=\d{4})/\d{3})\S)*\d)?")

_CARD = re.compile(r"[2-6]\d{3}([ .-]?)(?:\d{4}\1\d{4}\1\d{4}(?:\1\d{3})?|\d{6}\1\d{4,5})")
_SOCIAL_SECURITY = re.compile(r"\d{3}-\d\d-\d{4}")
_NORTH_AMERICAN = re.compile(
    r"(?:1[ .-]?)?(?:\([2-9]\d\d\)[ -]?|[2-9]\d\d[ ./–-])\d{3}[ .–-]?\d{4}"
)
# India's, China's, and Spain's or Portugal's.
_MOBILE = re.compile(
    r"[6-9]\d{4}[ -]\d{5}|1[3-9]\d([ -]?)\d{4}\1\d{4}"
    r"|[679]\d\d(?:(?: \d\d){3}|(?: (?!000)\d{3}){2})"
)
_LOCAL = re.compile(r"(?!\d\d0-\d\d[05]0)[2-9]\d\d-\d{4}")
# Where a number is dialled with a 0 in front.
_TRUNK_REGIONS = ("GB", "IE", "AU", "NZ", "ZA", "IN", "FR", "DE", "NL")
_DATE_TIME_OR_SUM = re.compile(
    r"(?:\d\d?[./ -]\d\d?[./ -](?:19|20)\d\d|(?:19|20)\d\d[./-]\d\d?[./-]\d\d?"
    r"|\d\d?[/-]\d\d?[/-]\d\d(?![-/]\d)"
    r"|\d\d?\.\d\d ?[–-] ?\d\d?\.\d\d|[012]\d{3} ?[/–-] ?[012]\d{3})(?!\d)"
    r"|\d\d?(?:[ .]\d{3})+$|\d\.\d+$"
)


def _before(key: str) -> re.Pattern[str]:
    links = rf"(?:[ .:#-]{{0,3}}{any_of('private.links')}(?!\w)){{0,3}}"
    return re.compile(
        rf"(?i)(?<![a-z]){any_of(key)}{links}(?!(?<=[a-z]{{4}})\. )[ .:：#={_GAP}-]{{0,4}}$"
    )


_SAYS_PHONE, _SAYS_ACCOUNT, _SAYS_CARD, _SAYS_IMPERSONAL = (
    _before(f"private.{kind}") for kind in ("phone", "account", "card", "impersonal")
)
_UNIT = re.compile(rf"(?i)[ {_GAP}]?{any_of('private.units')}(?![a-z])")
_CALLING = re.compile(rf"(?i)\b{any_of('private.calling')}")
_CUE_CHARACTERS = 50
_SCRIPT_CHANGE = re.compile(f"(?<=[{UNSPACED}])(?=[!-~])|(?<=[!-~])(?=[{UNSPACED}])")


def masked(text: str) -> str:
    if text.isascii():
        return _masked(text)
    # Where a script has no spaces, a number or an address needs some to be told from the words.
    spaced = _SCRIPT_CHANGE.sub(_GAP, text)
    return _masked(spaced).replace(_GAP, "")


def _masked(text: str) -> str:
    if "@" in text:
        text = EMAIL.sub("[e-mail]", text)
    if "at]" in text or "at)" in text:
        text = _SPELLED_EMAIL.sub("[e-mail]", text)
    if re.search(r"\d[\d.:]|::|\d \d", text):
        text = _IBAN.sub(_masked_iban, text)
        text = _FIGURES.sub(_masked_figures, text)
        text = _IP_ADDRESS.sub("[IP address]", text)
    return text


def _masked_iban(found: re.Match[str]) -> str:
    from stdnum import iban

    for end in _ends(found[0]):
        if end >= 15 and iban.is_valid(found[0][:end], check_country=False):
            return f"[account number]{found[0][end:]}"
    return found[0]


def _ends(text: str) -> Iterator[int]:
    """Where its words end, from the last."""
    return reversed([word.end() for word in re.finditer(r"\S+", text)])


def _masked_figures(found: re.Match[str]) -> str:
    """A run of figures may hold several numbers, or one with a count or a date beside it."""
    text, (place, stop) = found.string, found.span()
    if _IP_ADDRESS.fullmatch(found[0]) or (_UNIT.match(text, stop) and " " not in found[0]):
        return found[0]
    groups, pieces = list(_GROUP.finditer(text, place, stop)), list[str]()
    for first, group in enumerate(groups):
        if (start := group.start()) < place:
            continue
        before = text[max(start - _CUE_CHARACTERS, place if pieces else 0) : start]
        ends = [last.end() for last in reversed(groups[first : first + 7])]
        kinds = ((end, _kind_by_shape(text[start:end], before)) for end in ends)
        end, kind = next((known for known in kinds if known[1]), (stop, None))
        if not kind and not first and not _UNIT.match(text, stop):
            kind = _kind_by_cue(found[0], before)
        if kind:
            pieces += [text[place:start], f"[{kind}]"]
            place = end
    return "".join(pieces) + text[place:stop]


def _kind_by_shape(number: str, before: str) -> str | None:
    number = re.sub(r"\d", lambda figure: str(int(figure[0])), number)
    digits = re.sub(r"\D", "", number)
    if not 8 <= len(digits) <= 19 or _DATE_TIME_OR_SUM.match(number):
        return None
    if "+" in number[:2]:
        return "phone" if _is_phone(f"+{digits}", None) or _is_phone(number, None) else None
    is_spaced = number != digits
    if _SAYS_ACCOUNT.search(before) and not _CARD.fullmatch(number):
        return None
    if _SAYS_IMPERSONAL.search(before) and not (is_spaced and _SAYS_PHONE.search(before)):
        return None
    if _CARD.fullmatch(number) and not re.search(r"(?<!\d)\d{4} $", before):
        from stdnum import luhn

        return "card number" if luhn.is_valid(digits) else None
    if _SOCIAL_SECURITY.fullmatch(number):
        return "account number"
    if digits.startswith("00"):
        is_phone = _is_phone(f"+{digits[2:]}", None)
    elif digits.startswith("0"):
        is_phone = 10 <= len(digits) <= 11 + is_spaced and (
            digits.startswith("07") or any(_is_phone(digits, r) for r in _TRUNK_REGIONS)
        )
    elif _MOBILE.fullmatch(number):
        is_phone = True
    else:
        is_phone = bool(_NORTH_AMERICAN.fullmatch(number)) or (
            not is_spaced and len(digits) > 9 and _is_phone(digits, "US")
        )
    return "phone" if is_phone else None


def _kind_by_cue(number: str, before: str) -> str | None:
    digits = sum(map(str.isdigit, number))
    if _DATE_TIME_OR_SUM.match(number) and not (digits == 6 and "sort code" in before.lower()):
        return None
    if digits >= 13 and _SAYS_CARD.search(before):
        return "card number"
    if _SAYS_ACCOUNT.search(before):
        return "account number"
    is_local = _LOCAL.fullmatch(number) and _CALLING.search(before)
    is_phone = is_local or (7 <= digits <= 15 and _SAYS_PHONE.search(before))
    return "phone" if is_phone and not _SAYS_IMPERSONAL.search(before) else None


def _is_phone(number: str, region: str | None) -> bool:
    """With a country code it need only have a possible length. Without, it must be in use."""
    import phonenumbers

    try:
        parsed = phonenumbers.parse(number, region)
    except phonenumbers.NumberParseException:
        return False
    if region:
        return phonenumbers.is_valid_number(parsed)
    result = phonenumbers.is_possible_number_with_reason(parsed)
    return result == phonenumbers.ValidationResult.IS_POSSIBLE

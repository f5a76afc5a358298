"""Taking out of a cell what the reviewer did not write, and what must not be stored."""

import html
import re

import ftfy

from wordofmouth.store.database import storable

MAX_NAME_CHARACTERS = 500

_REPAIRS = ftfy.TextFixerConfig(
    unescape_html=False, uncurl_quotes=False, fix_character_width=True, explain=False
)
_NEEDS_REPAIR = re.compile(r"[^\t\n -~]")
_ENTITY = re.compile(r"&(amp;)?(#\d{1,7}|#x[\da-fA-F]{1,6}|[a-zA-Z]{2,10});")
_ATTRIBUTES = r"(?:\s+[\w:-]+=[^<>]*)?\s*/?>"
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?i)<(script|style)\b[^<>]*>[^<]*</\1>|<!--[^<>]*-->", ""),
        (rf"(?i)</?(?:br|p|div|li|ul|ol|tr|h\d|hr|blockquote){_ATTRIBUTES}", "\n"),
        (
            r"(?i)</?(?:a|b|i|u|s|em|strong|span|font|img|sup|sub|small|mark|code|pre|td|th|table"
            rf"|tbody|input|html|body){_ATTRIBUTES}|\[\[VIDEOID:\w+\]\]",
            "",
        ),
        (r"\[([^\[\]\n]{1,200})\]\(https?://[^\s()]{1,500}\)", r"\1"),
        (r"(?<![\w*])(\*\*|__)(?=\w)([^*_\n]{1,300})\1(?![\w*])", r"\2"),
        (r"\\r\\n|\\n(?=\\n|[A-Z ])|(?<=[.!?])\\n", "\n"),
        (r"^'(?=[=+@-])", ""),
        (r"[^\S\n]+", " "),
        (r" ?\n\s*", "\n"),
    )
]
_PRIVATE = [
    (
        re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})*\.[a-zA-Z]{2,}"),
        "[e-mail]",
    ),
    (
        re.compile(
            r"(?i)(?<!version )(?<!firmware )(?<![\w.])(?:[1-9]\d\d?(?:\.\d{1,3}){3}(?!\.?\d)"
            r"|(?:[\da-f]{1,4}:){7}[\da-f]{1,4}|[\da-f]{4}(?::[\da-f]{1,4}){0,5}::[\da-f:]{1,30})"
        ),
        "[IP address]",
    ),
]
_OWNERS_REPLY = re.compile(
    r"(?:^|(?<=[.!?\n])|(?<=[.!?] ))"
    r"(?:(?:response|reply) from (?:the )?(?:owner|host|management|manager|hotel|property|seller)"
    r"|(?:owner|host|management|hotel|property|seller|company|business|developer)(?:['’]s)?"
    r" (?:response|reply))(?: ?:|\n| ?(?:an?|\d+) \w+ ago)",
    re.IGNORECASE,
)
_READ_MORE = re.compile(
    r"(?:(?<=[^\sA-Z])More|(?<=[.!?…][ \n])More|(?<=[A-Z]{2})More"
    r"|(?:(?<=[.!?…])\s?|\n)(?i:(?:read|show|see) (?:more|less))|READ MORE)$"
)


def clean_line(cell: str) -> str:
    """A name or an id, on one line."""
    return " ".join(_without_markup(cell[: 10 * MAX_NAME_CHARACTERS]).split())[:MAX_NAME_CHARACTERS]


def clean_text(cell: str) -> str:
    text = _without_markup(cell)
    # Google puts its translation before "(Original)", or after the original.
    if "(Translated by Google)" in text:
        text = text.partition("(Translated by Google)")[2].partition("(Original)")[0]
    if reply := _OWNERS_REPLY.search(text):
        text = text[: reply.start()]
    for pattern, replacement in _PRIVATE:
        text = pattern.sub(replacement, text)
    text = text.strip()
    ending = _READ_MORE.search(text, max(0, len(text) - 12))
    return text[: ending.start()].strip() if ending else text


def letters(text: str) -> str:
    """What is left to compare when case, spacing and punctuation are set aside."""
    return " ".join(re.findall(r"\w+", text.casefold()))


def repeats_body(title: str, body: str) -> bool:
    """Whether a title is only the body's own words, perhaps cut short."""
    cut_short = title.endswith(("...", "…"))
    return f" {letters(title)}{'' if cut_short else ' '}" in f" {letters(body)} "


def _without_markup(text: str) -> str:
    if "&" in text:
        text = _ENTITY.sub(lambda found: html.unescape(f"&{found[2]};"), text)
    if _NEEDS_REPAIR.search(text):
        text = storable(ftfy.fix_text(text, _REPAIRS)).replace("\u200b", "")
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text.strip()

"""Taking out of a cell what the reviewer did not write, and what must not be stored."""

import html
import re
import string
from itertools import pairwise

import ftfy

from wordofmouth.ingest.exports.privacy import masked
from wordofmouth.ingest.exports.replies import without_reply
from wordofmouth.languages.vocabulary import any_of
from wordofmouth.store.database import storable
from wordofmouth.store.documents import ENGLISH, letters

MAX_NAME_CHARACTERS = 500

_REPAIRS = ftfy.TextFixerConfig(
    unescape_html=False, uncurl_quotes=False, fix_character_width=True, explain=False
)
# Chinese and Japanese keep their wide punctuation.
_WIDE_REPAIRS = _REPAIRS._replace(fix_character_width=False)
_WIDE_SCRIPT = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_NARROWED = {ord(c) + 0xFEE0: c for c in f"{string.ascii_letters}{string.digits}@.+-"}
_NEEDS_REPAIR = re.compile(r"[^\t\n -~]")
_ENTITY = re.compile(r"&(amp;)?(#\d{1,7}|#x[\da-fA-F]{1,6}|[a-zA-Z]{2,10});")
_ATTRIBUTES = r"(?:\s+[\w:-]+=[^<>]*)?\s*/?>"
# Each is tried only on a text that has its first item.
_REWRITES = [
    (sign, re.compile(pattern), replacement)
    for sign, pattern, replacement in (
        ("<", r"(?i)<(script|style)\b[^<>]*>[^<]*</\1>|<!--[^<>]*-->", ""),
        ("<", rf"(?i)</?(?:br|p|div|li|ul|ol|tr|h\d|hr|blockquote){_ATTRIBUTES}", "\n"),
        (
            "<",
            r"(?i)</?(?:a|b|i|u|s|em|strong|span|font|img|sup|sub|small|mark|code|pre|td|th|table"
            rf"|tbody|input|html|body){_ATTRIBUTES}",
            "",
        ),
        ("[", r"\[\[(?:VIDEOID|ASIN):\w+ ?([^\[\]\n]{0,200})\]\]", r"\1"),
        ("[", r"!?\[([^\[\]\n]{1,200})\]\(https?://[^\s()]{1,500}\)", r"\1"),
        ("[", r"(?i)\[img\][^\[\]]{0,500}\[/img\]", ""),
        ("[", r"(?i)\[/?(?:h\d|hr|o?list|\*|table|tr|quote)(?:[= ][^\[\]\n]{0,100})?\]", "\n"),
        ("[", r"(?i)\[/?t[dh]\]", " "),
        ("[/", r"(?i)\[/?(?:[biu]|strike|spoiler|noparse|code|url)(?:=[^\[\]\n]{0,500})?\]", ""),
        ("", r"(\*\*|__)(?<![\w*]..)(?=\w)([^*_\n]{1,300})\1(?![\w*])", r"\2"),
        ("# ", r"(?m)^#{1,4} (?=[^\W\d])", ""),
        ("\\", r"\\r\\n|\\n(?=\\n|[A-Z ])|(?<=[.!?])\\n", "\n"),
        ("'", r"^'(?=[=+@-])", ""),
        ("", r"[^\S\n]{2,}|[^\S\n ]", " "),
        ("\n", r" ?\n\s*", "\n"),
    )
]
_BOILERPLATE = re.compile(
    rf"^{any_of('boilerplate.lines')}$|{any_of('boilerplate.phrases')}", re.I | re.MULTILINE
)
_DELETED = re.compile(any_of("boilerplate.deleted"), re.IGNORECASE)
_READ_MORE = re.compile(
    r"(?:(?:(?<=[^\sA-Z])|(?<=[.!?…][ \n])|(?<=[A-Z]{2}))"
    rf"{any_of('boilerplate.glued')}"
    rf"|(?:(?<=[.!?…])\s?|\n)(?i:{any_of('boilerplate.read_more')})|READ MORE)$"
)
# In the language of whoever fetched the page.
_TRANSLATED = re.compile(rf"\({any_of('boilerplate.translated')}\)")
_INTO_ENGLISH = re.compile(any_of("boilerplate.translated", ENGLISH))
_ORIGINAL = re.compile(rf"\({any_of('boilerplate.original')}\)")
_UNTICKED = "[☐□◻⬜🔲🔳]\ufe0f?|\\[ \\]|\\( \\)"
_TICKED = "[☑☒✅✔✓■◼⬛]\ufe0f?|\\[[xX✓✔]\\]|\\([xX]\\)"
_BOX = re.compile(f"((?:- )?(?:{_UNTICKED}))|(?:- )?(?:{_TICKED})")


def clean_line(cell: str) -> str:
    """A name or an id, on one line."""
    return " ".join(without_markup(cell[: 10 * MAX_NAME_CHARACTERS]).split())[:MAX_NAME_CHARACTERS]


def clean_text(cell: str, reply: str = "", translated: bool = False) -> str:
    """The reviewer's words alone, or with `translated` Google's English for them, if it has any.

    `reply` is the owner's, if the export also gives it apart.
    """
    text = without_reply(without_markup(cell), reply and without_markup(reply))
    if "Google" in text:
        text = _in_one_language(text, translated)
    text = _BOILERPLATE.sub("", _without_unticked(text))
    text = masked(re.sub(r" ?\n\s*", "\n", text) if "\n" in text else text).strip()
    ending = _READ_MORE.search(text, max(0, len(text) - 20))
    return text[: ending.start()].strip() if ending else text


def says_deleted(cell: str) -> bool:
    return bool(_DELETED.fullmatch(cell))


def repeats_body(title: str, body: str) -> bool:
    """Whether a title is only the body's own words, perhaps cut short."""
    cut_short = title.endswith(("...", "…"))
    return f" {letters(title)}{'' if cut_short else ' '}" in f" {letters(body)} "


def without_markup(text: str) -> str:
    if "&" in text:
        text = _ENTITY.sub(lambda found: html.unescape(f"&{found[2]};"), text)
    if _NEEDS_REPAIR.search(text):
        repairs = _WIDE_REPAIRS if _WIDE_SCRIPT.search(text) else _REPAIRS
        text = storable(ftfy.fix_text(text, repairs)).replace("\u200b", "").translate(_NARROWED)
    for sign, pattern, replacement in _REWRITES:
        if sign in text:
            text = pattern.sub(replacement, text)
    return text.strip()


def _in_one_language(text: str, in_english: bool) -> str:
    """Google puts its translation after the original, or before it with "(Original)" between."""
    if not (mark := _TRANSLATED.search(text)):
        return text
    translated, *after = _ORIGINAL.split(text[mark.end() :], maxsplit=1)
    original = f"{text[: mark.start()]}{''.join(after)}".strip()
    is_wanted = in_english and _INTO_ENGLISH.search(mark[0])
    return translated.strip() if is_wanted or not original else original


def _without_unticked(text: str) -> str:
    """Of a form pasted into a review, only the ticked choices, each under its heading."""
    unticked = len(re.findall(_UNTICKED, text))
    if not unticked or (unticked == 1 and sum(map(bool, map(_BOX.match, text.split("\n")))) < 2):
        return text
    lines = []
    for line in text.split("\n"):
        lead, *pieces = _BOX.split(line)
        lines.append((lead.strip(), list(zip(pieces[::2], pieces[1::2], strict=True))))
    kept, heading = [], ""
    for (lead, boxes), (next_lead, next_boxes) in pairwise([*lines, ("", [])]):
        heads_boxes = boxes or (next_boxes and not next_lead)
        if lead and heads_boxes and len(lead.split()) < 7 and not lead.endswith((".", "!")):
            heading = re.sub(r"^\W+|\W+$", "", lead)
        elif lead:
            kept.append(lead)
            heading = ""
        for is_blank, words in boxes:
            # Where the form has lost its line breaks, the next heading follows the last choice.
            choice, *following = re.split(r"[-=~]{2,}\W*", words.strip(), maxsplit=1)
            if not is_blank:
                kept.append(f"{heading}: {choice}" if heading else choice)
            heading = re.sub(r"\W+$", "", following[0]) if following else heading
    return "\n".join(kept)

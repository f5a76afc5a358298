"""English words, sorted by how much they say about a name."""

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path

WORDLISTS = Path(__file__).parent / "wordlists"

_LETTERS = r"[^\W_]+(?:[\u0300-\u036f]+[^\W_]*)*"
WORD = re.compile(
    r"[Bb](?i:(?:ed)? ?(?:&|and|'?n'?) ?b(?:reakfast)?s?)\b"
    rf"|{_LETTERS}(?:['’]{_LETTERS})*|&|(?<=\w)\+(?![^\W\d_])"
)
_BED_AND_BREAKFAST = re.compile(r"b(?:ed)? ?(?:&|and|n) ?b(?:reakfast)?s?")


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


FUNCTION_WORDS = word_set("""
    a about after all also am an and any are arent as at be been before both but by can cant could
    did didnt do does doesnt dont each either for from had has have he her here his how hows i id if
    ill im in into is isnt it its ive just lets many may me might more most much my near neither no
    nor not of off ok okay on or our please really she should so some than thank thanks that thats
    the their them then there theres these they theyre this those to too us very was we were what
    whats when where which who why will with without wont would yes you your youd youre
""")

_SPELLINGS = {
    "&": "and",
    "+": "plus",
    "apt": "apartment",
    "caffe": "cafe",
    "centre": "center",
    "ctr": "center",
    "mt": "mount",
    "plu": "plus",
    "saint": "st",
    "street": "st",
} | {
    word: str(number)
    for number, word in enumerate(
        [
            "zero",
            "one",
            "two",
            "three",
            "four",
            "five",
            "six",
            "seven",
            "eight",
            "nine",
            "ten",
            "eleven",
            "twelve",
        ]
    )
}


@lru_cache(maxsize=4_096)
def stem(word: str) -> str:
    """One spelling for a word's cases, accents, plural, possessive, abbreviations and "-our"."""
    folded = word.casefold()
    if not folded.isascii():
        parts = unicodedata.normalize("NFKD", folded)
        folded = "".join(part for part in parts if not unicodedata.combining(part))
    folded = folded.replace("’", "'")
    bare = folded.replace("'", "")
    if bare in FUNCTION_WORDS:
        return bare
    if _BED_AND_BREAKFAST.fullmatch(bare):
        return "bnb"
    bare = folded.removesuffix("'s").replace("'", "")
    if len(bare) > 3 and bare[-1] == "s" and bare[-2] != "s" and bare[-2].isalpha():
        bare = bare[:-1]
    if len(bare) > 5 and bare.endswith("our"):
        bare = bare[:-2] + "r"
    return _SPELLINGS.get(bare, bare)


def stems(text: str) -> list[str]:
    return list(map(stem, WORD.findall(text)))


def stem_set(words: str) -> frozenset[str]:
    return frozenset(stems(words))


LODGINGS = stem_set("bnb guesthouse hostel hotel inn lodge motel resort")
EATERIES = stem_set("""
    bakery bar bistro brasserie cafe cantina diner eatery grill pizzeria pub restaurant steakhouse
    takeaway tavern trattoria
""")
# Words that say what sort of thing a name belongs to, and that people leave out of it.
TYPE_WORDS = (
    LODGINGS
    | EATERIES
    | stem_set("""
        agency apartment bank bungalow cabin chalet clinic co com company condo corp corporation
        cottage flat group guest gym house inc limited llc loft ltd net org plc room salon shop spa
        store studio suite uk villa www
    """)
)
_SCENERY = stem_set("""
    bay beach canal canyon castle cathedral cliff coast courtyard downtown fireplace forest harbor
    lagoon lake marina meadow mountain ocean pier promenade riverside seafront seaside
    skyline sunrise sunset uptown valley vineyard waterfront
""")
# Words that tell one model in a product line from another.
VARIANTS = stem_set(
    "air edge fe gen ii iii iv lite max mini mk neo plus pro se slim ultra xl xr xs"
)


@cache
def _wordlist(name: str) -> frozenset[str]:
    return word_set((WORDLISTS / f"{name}.txt").read_text(encoding="utf-8"))


@cache
def topic_words() -> frozenset[str]:
    """Dishes, cuisines, dates and technologies: capitalised or foreign, and yet not names."""
    return frozenset(map(stem, _wordlist("topics")))


EVERYDAY, UNCOMMON, COINED = 1.0, 2.0, 3.0


@lru_cache(maxsize=4_096)
def rarity(word: str) -> float:
    """How strongly a stem suggests a name: from 0, for "the", to `COINED`, for no word at all."""
    if word in FUNCTION_WORDS:
        return 0.0
    if word in TYPE_WORDS:
        return 0.5
    if word.isdigit() or (word[:-2].isdigit() and word.endswith(("st", "nd", "rd", "th"))):
        return EVERYDAY if len(word) < 4 else UNCOMMON
    if len(word) == 1 or word in VARIANTS or word in _SCENERY:
        return EVERYDAY
    if word in topic_words() or word in _wordlist("everyday"):
        return EVERYDAY
    return UNCOMMON if len(word) == 2 or word in _wordlist("dictionary") else COINED


@lru_cache(maxsize=4_096)
def is_misspelt_word(word: str) -> bool:
    """Whether a stem is a slip for an ordinary word, as "acommodation" and "thsi" are."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    slips = 1 if len(word) < 9 else 2
    everyday = _wordlist("everyday") if len(word) >= 6 else FUNCTION_WORDS
    return process.extractOne(word, everyday, scorer=OSA.distance, score_cutoff=slips) is not None

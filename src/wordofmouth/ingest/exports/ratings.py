"""Ratings, and the scale that they are on."""

import re
import unicodedata
from collections import Counter, defaultdict
from functools import lru_cache
from typing import NamedTuple

from wordofmouth.ingest.exports.values import is_missing
from wordofmouth.ingest.profiles import Profile, profiles
from wordofmouth.store.documents import letters

_USUAL_SCALES = (5.0, 10.0, 100.0)
_SCALES = (3, 4, 5, 6, 7, 10, 20, 100)
# Fewer ratings than this above five are strays among five-point ones.
_STRAY_SHARE = 0.1
_NUMBER = re.compile(r"(?<![\d.,])-?\d*[.,]?\d+(?:e[+-]?\d{1,2})?")
_NUMBER_WORDS = {"one": 1.0, "two": 2.0, "three": 3.0, "four": 4.0, "five": 5.0}
_OUT_OF = re.compile(r" ?(?:[a-z]+ )?(?:/|out of|of) ?")
_IN_HEADING = re.compile(
    r"(?:out ?of|of|/|max|\b[01] ?(?:-|–|to| )) ?(\d+)\b|(\d+)[ -]?(?:point|star)"
)


class Rating(NamedTuple):
    value: float
    scale: float | None = None


@lru_cache(maxsize=1024)
def parse_rating(cell: str) -> Rating | None:
    """Reads "4,5", "4/5", "80%", "Rated 4 out of 5", "5つ星のうち4.0", "FOUR" and four stars."""
    cell = unicodedata.normalize("NFKC", re.sub(r"(?<=\d) ?½", ".5", cell[:100])).lower()
    if is_missing(cell) or len(cell.split()) > 8:
        return None
    if bubbles := re.search(r"bubble_([1-5][05])", cell):
        return Rating(int(bubbles[1]) / 10, 5.0)
    if not (found := list(_NUMBER.finditer(cell))):
        stars = len(re.findall("[★⭐]", cell)) + 0.5 * cell.count("1⁄2")
        value = _NUMBER_WORDS.get(cell.partition(" ")[0], stars)
        return Rating(value, 5.0 if value + cell.count("☆") <= 5 else 10.0) if value else None
    value, *rest = (float(number[0].replace(",", ".")) for number in found[:2])
    scale = 100.0 if cell[found[0].end() :].lstrip().startswith("%") else None
    if rest:
        between = cell[found[0].end() : found[1].start()]
        if _OUT_OF.fullmatch(between):
            scale = rest[0]
        elif "(" not in between and letters(between) and max(value, *rest) in _SCALES:
            # Some languages put the scale first.
            value, scale = sorted((value, *rest))
    return Rating(value, scale) if 0 <= value <= (scale or 100) <= 100 and scale != 0 else None


class RatingColumn:
    """Finds the scale of the ratings that do not state theirs, site by site where sites mix."""

    def __init__(self, heading: str = "", profile: Profile | None = None) -> None:
        found = _IN_HEADING.search(re.sub(r"_|(?<=[a-z])(?=[A-Z\d])", " ", heading).lower())
        stated = float(found[1] or found[2]) if found else None
        self._stated = stated if stated in _SCALES else None
        self._platforms = profile.scale if profile else None
        self._values: dict[str, Counter[float]] = defaultdict(Counter)
        self._written: Counter[float] = Counter()
        self._scales: dict[str, float] = {}

    def add(self, cells: dict[str, str]) -> None:
        # A thumb down, among thumbs up that are not one star.
        if rating := Rating(0) if cells.get("rating") == "-1" else _as_written(cells):
            if rating.scale:
                self._written[rating.scale] += 1
            else:
                self._values[five_point_site(cells.get("site", ""))][round(rating.value, 1)] += 1

    def settle(self) -> tuple[float, ...]:
        """Once all rows are added. Gives the scales that the column has."""
        self._scales = {site: self._scale(values) for site, values in self._values.items()}
        return tuple(sorted({*self._scales.values(), *self._written}))

    def read(self, cells: dict[str, str]) -> Rating | None:
        rating = _as_written(cells)
        if not rating or rating.scale:
            return rating
        if rating.value == 0 and self._platforms:  # How platforms write "not rated".
            return None
        scale = self._scales.get(five_point_site(cells.get("site", "")))
        if scale and rating.value > scale:
            scale = _smallest_scale(rating.value)
        return Rating(rating.value, scale)

    def _scale(self, values: Counter[float]) -> float:
        def share_above(scale: float) -> float:
            return sum(n for value, n in values.items() if value > scale) / values.total()

        if (known := self._stated or self._platforms) and share_above(known) <= 0.5:
            return float(known)
        if min(values) < 0.5 and max(values) <= 1:
            return 1.0
        if values.keys() <= {10, 20, 30, 40, 50} and max(values) > 10:  # Tripadvisor's bubbles.
            return 50.0
        written = list(self._written) if len(self._written) == 1 else []
        return next(s for s in (*written, *_USUAL_SCALES) if share_above(s) < _STRAY_SHARE)


def _as_written(cells: dict[str, str]) -> Rating | None:
    rating, scale = (parse_rating(cells.get(role, "")) for role in ("rating", "scale"))
    if rating and not rating.scale and scale and scale.value:
        return Rating(rating.value, scale.value) if rating.value <= scale.value else None
    return rating


def _smallest_scale(value: float) -> float:
    return next(scale for scale in _USUAL_SCALES if value <= scale)


@lru_cache(maxsize=256)
def five_point_site(cell: str) -> str:
    """The platform that a cell names, if its ratings are out of five."""
    site = letters(cell).replace(" ", "")
    names = (letters(p.name).replace(" ", "") for p in profiles() if p.scale == 5)
    return next((name for name in names if name in site), "")

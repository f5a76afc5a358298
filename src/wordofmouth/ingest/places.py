"""Cities and addresses, which tell entities of one name apart."""

import re
from collections.abc import Iterator

from wordofmouth.store.catalogue import Description
from wordofmouth.store.pool import Entity


def aliases(entity: Entity, namesakes: list[Entity]) -> Iterator[str]:
    """The name with each place, those that no namesake shares first."""
    parts = [re.sub(r"\b\w*\d\w*\b", "", part).strip() for part in entity.address.split(",")[:3]]
    others = " ".join(f"{one.city} {one.address}" for one in namesakes if one.id != entity.id)
    cities = entity.city.partition(",")[0], entity.city.replace(",", "")
    places = [*cities, *(part for part in parts if part not in others)]
    for place in sorted(filter(None, places), key=lambda place: place in others):
        yield from (f"{entity.name} {place}", f"{entity.name} in {place}")


def agree(known: Description, wanted: Description) -> bool:
    comparable = (known.city and wanted.city) or (known.address and wanted.address)
    return bool(comparable) and not differ(known, wanted)


def differ(one: Entity | Description, other: Entity | Description) -> bool:
    """One may be short for the other: "1 High St" for "1 High Street, York"."""
    cities, _, regions = zip(one.city.partition(","), other.city.partition(","), strict=True)
    short, long = sorted(map(_words, cities), key=len)
    region, other_region = ("".join(_words(region.partition(",")[0])) for region in regions)
    if short != long[: len(short)] or (
        region and other_region and not _abbreviates(region, other_region)
    ):
        return True
    short, long = sorted((_words(one.address), _words(other.address)), key=len)
    missing = [word for word in short if not any(_abbreviates(word, own) for own in long)]
    return len(missing) > (len(short) > 4) or not all(map(str.isalpha, missing))


def _words(place: str) -> list[str]:
    return re.findall(r"\w+", place.casefold())


def _abbreviates(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    if len(short) > 4 or not short.isalpha():
        return short == long
    return bool(re.match(".*?".join(short), long[:30]))

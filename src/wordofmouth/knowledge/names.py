"""The keys under which the store indexes an entity's names."""

import re

from wordofmouth.knowledge.shelf import Entity

VERSION = 1


def name_keys(entity: Entity) -> set[str]:
    names = (entity.name, *entity.aliases)
    return {" ".join(re.findall(r"\w+", name.casefold()))[:200] for name in names}

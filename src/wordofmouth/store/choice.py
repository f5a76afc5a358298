"""Which bundle a store is read with when no command names one."""

from wordofmouth.store import inventory
from wordofmouth.store.database import Database
from wordofmouth.store.documents import ENGLISH
from wordofmouth.store.schema import AUTOMATIC_MODEL, read_state, write_state

FOREIGN_SHARE = 0.05


def foreign_count(languages: dict[str, int]) -> int:
    return sum(count for code, count in languages.items() if code != ENGLISH)


def is_mixed(languages: dict[str, int]) -> bool:
    return foreign_count(languages) > FOREIGN_SHARE * sum(languages.values())


def choose_once(database: Database) -> bool:
    """After an import. True for the first, whose choice no later one changes."""
    with database.transaction():
        if read_state(database, AUTOMATIC_MODEL) != "":
            return False
        if not (found := inventory.languages(database) or inventory.languages(database, "faq")):
            return False
        write_state(database, AUTOMATIC_MODEL, "multilingual" if is_mixed(found) else "english")
    return True

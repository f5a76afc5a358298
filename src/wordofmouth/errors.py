"""The errors that users can act on."""

from collections.abc import Iterator
from contextlib import contextmanager


class WomError(Exception):
    """Bad input or set-up. The message is one line: the cause, then the next step."""


class UnknownEntityError(WomError):
    """The id or name that the caller gave is not in the knowledge."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of an optional feature, to say how to install what is missing."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise WomError(
            f"This needs {error.name}, from the '{extra}' extra. "
            f'Run `pip install ".[{extra}]"` in the wordofmouth checkout, '
            f"or anywhere `pip install {_packages_of(extra)}`."
        ) from error


def _packages_of(extra: str) -> str:
    """The project is on no package index, so a command must not ask for it by name."""
    from importlib.metadata import requires

    declared = (line.partition("; extra == ") for line in requires("wordofmouth") or ())
    return " ".join(f'"{package}"' for package, _, own in declared if own.strip("'\"") == extra)

"""The arguments and options that several commands share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from wordofmouth.answer import ReaderName
    from wordofmouth.assistant import Assistant

Command = Callable[..., None]
PATH = click.Path(path_type=Path)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
model_option = click.option(
    "--model",
    metavar="BUNDLE",
    help="english, multilingual, fast, or a folder. [default: the store's]",
)
entity_option = click.option(
    "--entity", help="The id or name of the entity meant where the question names none."
)
style_option = click.option(
    "--style",
    type=click.Choice(["counted", "fluent", "llm"]),
    default="counted",
    show_default=True,
    help="The wording. llm uses the endpoint in WOM_LLM_URL and the model in WOM_LLM_MODEL.",
)
ray_option = click.option(
    "--ray", "ray_address", metavar="ADDRESS", help="Do the work on this Ray cluster."
)
_FILTER_OPTIONS = {
    "since": ("DATE", "Count only reviews from this day on (YYYY-MM-DD)."),
    "until": ("DATE", "Count only reviews up to this day (YYYY-MM-DD)."),
    "min_rating": ("N", "Count only reviews rated at least this, such as 4 or 4/5."),
    "max_rating": ("N", "Count only reviews rated at most this."),
    "traveller_type": ("TYPE", "Count only reviews by this type of traveller."),
    "language": ("CODE", "Count only reviews in this language, such as de or German."),
}


@dataclass(frozen=True)
class Opener:
    """Calling it opens the assistant, here or on another machine."""

    sources: tuple[str, ...]
    model: Path | None
    labelled: tuple[Path, ...]
    reader: "ReaderName" = "local"

    def __call__(self) -> "Assistant":
        from wordofmouth.assistant import Assistant

        source = self.sources if len(self.sources) > 1 else self.sources[0]
        return Assistant.open(source, model=self.model, labelled=self.labelled, reader=self.reader)


def filter_options(command: Command) -> Command:
    """Add the filters, and pass the command those given as the mapping `filters`."""

    @wraps(command)
    def with_filters(**arguments: Any) -> None:
        given = {name: arguments.pop(name) for name in _FILTER_OPTIONS}
        command(filters={k: v for k, v in given.items() if v is not None}, **arguments)

    for name, (metavar, text) in reversed(_FILTER_OPTIONS.items()):
        click.option(f"--{name.replace('_', '-')}", metavar=metavar, help=text)(with_filters)
    return with_filters


def reader_option(command: Command) -> Command:
    """Goes below `source_options`, whose `open_assistant` it changes."""

    @click.option(
        "--reader",
        type=click.Choice(["local", "llm"]),
        default="local",
        show_default=True,
        help="llm sends each question and its doubtful sentences to WOM_LLM_URL, to be confirmed.",
    )
    @wraps(command)
    def with_reader(open_assistant: Opener, reader: "ReaderName", **rest: Any) -> None:
        command(open_assistant=replace(open_assistant, reader=reader), **rest)

    return with_reader


def source_options(command: Command) -> Command:
    """Add SOURCE and its options, and pass the command `open_assistant`, which opens it."""

    @click.argument("source")
    @click.option(
        "--with", "more", multiple=True, metavar="FILE", help="Another file of reviews or FAQs."
    )
    @model_option
    @click.option(
        "--labelled",
        multiple=True,
        type=PATH,
        metavar="DIR",
        help="A logs.json and labels.json about the same knowledge, for selection to learn from.",
    )
    @wraps(command)
    def with_source(
        source: str, more: tuple[str, ...], model: Path | None, labelled: tuple[Path], **rest: Any
    ) -> None:
        command(open_assistant=Opener((source, *more), model, labelled), **rest)

    return with_source

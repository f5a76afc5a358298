"""`wom ask`, `wom chat`, `wom summary` and `wom demo`."""

import sys
from pathlib import Path
from typing import Any

import click

from wordofmouth.answer import Polarity, Style
from wordofmouth.cli.answers import print_answer, print_summary
from wordofmouth.cli.options import (
    PATH,
    Opener,
    entity_option,
    filter_options,
    json_option,
    reader_option,
    source_options,
    style_option,
)
from wordofmouth.cli.outputs import claim_outputs
from wordofmouth.cli.printing import plain, print_json
from wordofmouth.dialogue import MAX_TURNS, Turn, parse_dialogue
from wordofmouth.errors import WomError
from wordofmouth.files import atomic_text

EXAMPLE = [Path(__file__).parents[1] / "example" / name for name in ("reviews.csv", "faqs.csv")]
_DEMO_QUESTIONS = (
    "Is the Harbour Light quiet?",
    "What about the Old Mill?",
    "Is it clean?",
    "Which has better service, Saffron Table or Luca's?",
)


@click.command()
@source_options
@click.argument("question")
@entity_option
@reader_option
@style_option
@filter_options
@json_option
def ask(open_assistant: Opener, question: str, as_json: bool, **request: Any) -> None:
    """Answer QUESTION from SOURCE: a store, a knowledge.json or an export of reviews."""
    turns = parse_dialogue(question)
    with open_assistant() as assistant:
        answer = assistant.answer(turns, **request)
    if as_json:
        print_json(answer.to_dict())
    else:
        print_answer(answer)


@click.command()
@source_options
@entity_option
@reader_option
@style_option
@filter_options
def chat(open_assistant: Opener, **request: Any) -> None:
    """Hold a conversation about SOURCE, a question a line. End it with Ctrl-D or "quit".

    The line "/entity NAME" says that the questions from there on are asked on that entity's page.
    """
    turns: list[Turn] = []
    page = None
    with open_assistant() as assistant:
        assistant.answer_many([], **request)  # A bad option fails now, not at the first question.
        while (line := _next_line()) is not None:
            try:
                if line.startswith("/entity "):
                    page = assistant.finder.resolve(line.removeprefix("/entity ")).id
                    continue
                answer = assistant.answer([*turns, Turn("U", line, page)], **request)
            except WomError as error:
                click.echo(f"Error: {plain(str(error))}", err=True)
                continue
            print_answer(answer)
            turns = [*turns, Turn("U", line, page), Turn("S", answer.text)][2 - MAX_TURNS :]


@click.command()
@source_options
@click.argument("entity")
@click.option("--limit", type=click.IntRange(1), default=12, help="The most themes to show.")
@click.option(
    "--side", type=click.Choice(["positive", "negative"]), help="Only praise, or only complaints."
)
@click.option(
    "--html",
    type=PATH,
    metavar="FILE",
    help="Also write a report for the owner, with what has changed and how the others compare.",
)
@filter_options
@json_option
def summary(
    open_assistant: Opener, as_json: bool, side: Polarity | None, html: Path | None, **request: Any
) -> None:
    """Show the points that the reviews of ENTITY make, with counts and quotes."""
    claim_outputs([html], open_assistant.sources)
    with open_assistant() as assistant:
        answer = assistant.summary(**request, side=side)
        if html:
            with atomic_text(html) as file:
                file.write(assistant.report(**request))
    if as_json:
        print_json(answer.to_dict())
    else:
        print_summary(answer)


@click.command()
@style_option
@click.option("--page", is_flag=True, help="Open the chat page in a browser instead.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="The page's. [default: a free one]"
)
def demo(style: Style, page: bool, port: int) -> None:
    """Hold a short conversation about the example reviews that ship with the package."""
    open_assistant = Opener(tuple(map(str, EXAMPLE)), None, ())
    if page or port:
        from wordofmouth.serving.server import serve
        from wordofmouth.serving.settings import Settings

        serve(open_assistant, Settings(port=port, style=style), open_page=True)
        return
    turns: list[Turn] = []
    with open_assistant() as assistant:
        for question in _DEMO_QUESTIONS:
            turns.append(Turn("U", question))
            turns.append(Turn("S", assistant.answer(turns, style=style).text))
            click.secho(f"> {question}", bold=True)
            click.echo(f"{plain(turns[-1].text)}\n")
    click.echo(f'Ask your own: wom chat "{EXAMPLE[0]}" --with "{EXAMPLE[1]}"')


def _next_line() -> str | None:
    while True:
        try:
            line = input("> " if sys.stdin.isatty() else "").strip()
        except EOFError:
            return None
        if line:
            return None if line.lower() in ("quit", "exit") else line


COMMANDS = [ask, chat, summary, demo]

"""`wom serve` and `wom mcp`."""

from typing import Any

import click

from wordofmouth.cli.options import Opener, reader_option, source_options, style_option
from wordofmouth.errors import needs_extra
from wordofmouth.serving.settings import Settings

_DEFAULTS = Settings()


@click.command(context_settings={"show_default": True})
@source_options
@click.option("--host", default=_DEFAULTS.host, help="Any address but loopback needs a token.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=_DEFAULTS.port, help="0 takes a free one."
)
@click.option("--token", envvar="WOM_TOKEN", show_envvar=True, help="Required of every caller.")
@click.option(
    "--write-token",
    envvar="WOM_WRITE_TOKEN",
    show_envvar=True,
    help="Required to add or delete reviews, in place of --token.",
)
@click.option(
    "--allow-host",
    "allowed_hosts",
    multiple=True,
    metavar="NAME",
    help="A name, such as a proxy's, under which the service may be reached without a token.",
)
@click.option(
    "--queue",
    type=click.IntRange(1),
    default=_DEFAULTS.queue,
    help="The most requests in hand at once. Further ones get 429.",
)
@click.option(
    "--embed-origin",
    "embed_origins",
    multiple=True,
    metavar="ORIGIN",
    help="A site, such as https://shop.example, whose pages may ask questions without a token.",
)
@click.option(
    "--embed-rate",
    type=click.IntRange(1),
    default=_DEFAULTS.embed_rate,
    help="The most questions a minute from one visitor of those sites.",
)
@click.option(
    "--proxy",
    "proxies",
    multiple=True,
    metavar="ADDRESS",
    help="The address or network of a proxy whose X-Forwarded-For tells visitors apart.",
)
@reader_option
@style_option
@click.option("--open", "open_page", is_flag=True, help="Open the page in a browser.")
def serve(open_assistant: Opener, open_page: bool, **options: Any) -> None:
    """Serve SOURCE over HTTP: a JSON API, a chat page, OpenAI chat completions, a Rasa action."""
    from wordofmouth.serving import server

    server.serve(open_assistant, Settings(**options), open_page=open_page)


@click.command()
@source_options
def mcp(open_assistant: Opener) -> None:
    """Offer SOURCE to a model's host as MCP tools, on standard input and output."""
    with needs_extra("mcp"):
        from wordofmouth.serving.mcp import create_mcp_server

    with open_assistant() as assistant:
        create_mcp_server(assistant).run()


COMMANDS = [serve, mcp]

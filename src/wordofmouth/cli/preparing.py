"""`wom prepare`."""

import click

from wordofmouth.cli.printing import plain
from wordofmouth.files import cache_root


@click.command()
@click.argument("bundles", nargs=-1, metavar="[BUNDLE]...")
@click.option("--fluent", is_flag=True, help="Also prepare the generator of the fluent style.")
def prepare(bundles: tuple[str, ...], fluent: bool) -> None:
    """Fetch and prepare each BUNDLE, or english, for an image or a machine with no network.

    Afterwards only the cache folder, WOM_CACHE, is needed.
    """
    from wordofmouth.models.bundle import Bundle
    from wordofmouth.models.encoder import Encoder
    from wordofmouth.stages.wording import load_responder

    for bundle in [Bundle.open(name) for name in bundles or [None]]:
        if fluent:
            load_responder("fluent", bundle)
        Encoder(bundle)
        click.echo(plain(f"{bundle.name} is ready."))
    click.echo(plain(f"To use it elsewhere, copy {cache_root()} there and set WOM_CACHE to it."))


COMMANDS = [prepare]

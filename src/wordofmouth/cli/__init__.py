"""The `wom` command. Its modules parse arguments and print; each imports its work when it runs."""

import atexit
import gc
import os
from typing import Any

import click

from wordofmouth.cli import (
    asking,
    importing,
    predicting,
    preparing,
    scoring,
    serving,
    study,
    training,
)
from wordofmouth.cli.printing import plain, tolerate_any_text
from wordofmouth.errors import WomError

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


class _Wom(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except WomError as error:
            raise click.ClickException(plain(str(error))) from error


@click.group(cls=_Wom, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="wordofmouth")
def main() -> None:
    """Counted, cited answers to subjective questions, from customer reviews and FAQs."""
    tolerate_any_text()
    # Searching the imports' objects for garbage, and again at exit, is a tenth of a cold `ask`.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    # NumPy would spin a thread on each of the host's cores, whatever the container's quota.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", os.environ.get("OMP_NUM_THREADS", "1"))


for _module in (asking, importing, preparing, serving, predicting, scoring, training, study):
    for _command in _module.COMMANDS:
        main.add_command(_command)

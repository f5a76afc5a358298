"""`wom ask`, `wom chat` and `wom demo`."""

import click

COMMANDS: list[click.Command] = []

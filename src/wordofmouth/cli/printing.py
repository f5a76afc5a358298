"""Printing other people's text to a terminal."""

import io
import json
import re
import sys
from typing import Any

import click

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]+")


def plain(text: str) -> str:
    """One line, with nothing in it that a terminal would act on."""
    return _CONTROLS.sub(" ", text)


def tolerate_any_text() -> None:
    """What a terminal's encoding lacks, or cannot decode, becomes a replacement character."""
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2))

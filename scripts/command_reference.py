"""Prints docs/commands.md: python scripts/command_reference.py > docs/commands.md"""

import click

from wordofmouth.cli import main


def sections(command, name, parent=None):
    context = click.Context(command, parent, name, terminal_width=96, max_content_width=96)
    context.show_default = command.context_settings.get("show_default")
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```"
    for child_name, child in getattr(command, "commands", {}).items():
        yield from sections(child, child_name, context)


print("# Commands\n\nGenerated from the program by `scripts/command_reference.py`.\n")
print("\n\n".join(sections(main, "wom")))

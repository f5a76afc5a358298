"""Conversations as chat platforms keep them, which their users cannot shorten."""

from dataclasses import replace

from wordofmouth.dialogue import MAX_TURN_CHARACTERS, MAX_TURNS, Turn


def up_to_question(turns: list[Turn]) -> list[Turn]:
    """The latest turns that fit the limits, ending at the user's last. Empty if there is none."""
    end = len(turns)
    while end and turns[end - 1].speaker != "U":
        end -= 1
    kept = turns[:end][-MAX_TURNS:]
    return [replace(turn, text=turn.text[:MAX_TURN_CHARACTERS]) for turn in kept[:-1]] + kept[-1:]

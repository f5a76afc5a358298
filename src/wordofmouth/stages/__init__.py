"""The stages of a turn: detect, track, select, judge, respond."""

"""Splitting a review into sentences."""

import sentencex


def sentence_spans(text: str) -> list[tuple[int, int]]:
    return [
        (found["start_index"], found["start_index"] + len(found["text"].rstrip()))
        for found in sentencex.get_sentence_boundaries("en", text)
        if found["text"].strip()
    ]

"""A question and a sentence as the generator's tokens, and its tokens as a clause."""

import re
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

TOKENIZER = "tokenizer.json"
MAX_PROMPT_TOKENS = 128
# What the generator writes for a sentence that says nothing on its own.
NO_CLAUSE = "-"
_QUESTION_CHARACTERS = 160
_SHOUTED = re.compile(r"^[^a-z]+$|\b[A-Z]{5,}\b|\b[A-Z']+(?:,? [A-Z']+){2,}\b")


class Vocabulary:
    def __init__(self, folder: Path) -> None:
        self.tokenizer: Any = Tokenizer.from_file(str(folder / TOKENIZER))
        self.tokenizer.enable_truncation(MAX_PROMPT_TOKENS)

    def prompt(self, question: str, sentence: str) -> list[int]:
        calm = _SHOUTED.sub(lambda words: words[0].lower(), sentence.replace("’", "'"))
        return self.ids(f"question: {question[-_QUESTION_CHARACTERS:]} review: {calm}")

    def ids(self, text: str) -> list[int]:
        # Angle brackets would let a review spell the model's control tokens.
        return self.tokenizer.encode(text.replace("<", " ")).ids

    def tokens(self, ids: list[int]) -> list[str]:
        return list(map(self.tokenizer.id_to_token, ids))

    def text(self, tokens: list[str]) -> str:
        return self.tokenizer.decode(list(map(self.tokenizer.token_to_id, tokens))).strip()

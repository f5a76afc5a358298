"""Text to the generator's tokens and back."""

from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from wordofmouth.models.vectors import NAME_MASK

TOKENIZER = "tokenizer.json"
MAX_PROMPT_TOKENS = 384

# The model only ever sees this one-token name, so it cannot misspell or swap a real one.
_STAND_IN = "Oradea"


class Vocabulary:
    def __init__(self, folder: Path) -> None:
        self.tokenizer: Any = Tokenizer.from_file(str(folder / TOKENIZER))
        self.tokenizer.enable_truncation(MAX_PROMPT_TOKENS)

    def ids(self, text: str) -> list[int]:
        # Angle brackets would let a review spell the model's control tokens.
        text = text.replace("<", " ").replace(_STAND_IN, _STAND_IN.lower())
        return self.tokenizer.encode(text.replace(NAME_MASK, _STAND_IN)).ids

    def tokens(self, text: str) -> list[str]:
        return [self.tokenizer.id_to_token(n) for n in self.ids(text)]

    def text(self, tokens: list[str]) -> str:
        ids = [self.tokenizer.token_to_id(token) for token in tokens]
        return self.tokenizer.decode(ids).replace(_STAND_IN, NAME_MASK).strip()

"""A larger reader's judgements, for a smaller one to learn from."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from wordofmouth.training.reader.batches import Part
from wordofmouth.training.reader.network import Encoded, Network


class Teacher:
    """It encodes each review and question once: after that, any pair of them is cheap."""

    def __init__(self, network: Network) -> None:
        self._network = network.requires_grad_(False)
        network.halve_frozen_weights()
        self._known: dict[tuple[str, ...], list[tuple[Tensor, Tensor, Tensor]]] = {}

    def judge(self, part: Part) -> tuple[Tensor, Encoded]:
        """The logits of every pair, and the sentences' vectors."""
        texts = [(question,) for question in part.clean] + list(map(tuple, part.reviews))
        self._learn([text for text in dict.fromkeys(texts) if text not in self._known])
        tokens, weights, means = zip(*(row for t in texts for row in self._known[t]), strict=True)
        padded = pad_sequence(list(tokens), batch_first=True).float()
        weighted = pad_sequence(list(weights), batch_first=True)
        encoded = Encoded(padded, padded.any(-1), weighted, torch.stack(means))
        sentences = encoded.at(slice(len(part.clean), None))
        return self._network.heads(encoded.at(slice(len(part.clean))), sentences), sentences

    def _learn(self, reviews: Sequence[tuple[str, ...]]) -> None:
        if reviews:
            rows = zip(*self._network.encode(reviews), strict=True)
            kept = (
                (tokens[mask].half(), weights[mask], mean) for tokens, mask, weights, mean in rows
            )
            self._known |= {review: [next(kept) for _ in review] for review in reviews}

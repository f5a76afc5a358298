"""A second opinion on detection: a weight for each word piece and each pair of them.

The encoder judges a turn by its meaning, and a booking turn can mean much the same as a question
for reviews. Their phrasing often differs, so the two make different mistakes.
"""

import numpy as np
import torch
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from tokenizers import Tokenizer
from torch import Tensor

from wordofmouth.answer import SEEKING
from wordofmouth.models.reading import NAME_MASK
from wordofmouth.training.default.corpus import NAME, Corpus

_SLOTS = 1 << 16
_WEIGHT_BESIDE_ENCODER = 0.75


def slots(ids: Tensor) -> Tensor:
    """Where the weights of a text's pieces and pairs stand. Some pairs share a slot."""
    return torch.cat([ids, ids[:-1] * 31013 + ids[1:] * 7 + 13]) % _SLOTS


def seeking_logit(weights: Tensor, ids: Tensor) -> Tensor:
    """`weights` ends with the bias."""
    return weights[slots(ids)].sum() / torch.ones_like(ids).sum().float().sqrt() + weights[-1]


def fit_phrasing(corpus: Corpus, tokenizer: Tokenizer) -> Tensor:
    """Learn from the turns that are known either to seek knowledge or not to."""
    seeks = {
        text.replace(NAME, NAME_MASK): turns.intents[0] in SEEKING
        for turns in corpus.turns.values()
        if len({intent in SEEKING for intent in turns.intents}) == 1
        for text in turns.texts
    }
    texts = [torch.tensor(encoded.ids) for encoded in tokenizer.encode_batch_fast(list(seeks))]
    columns = [slots(ids).numpy().astype(np.int32) for ids in texts]
    rows = np.arange(len(texts), dtype=np.int32).repeat(list(map(len, columns)))
    values = np.array(list(map(len, texts)))[rows] ** -0.5
    counts = csr_array((values, (rows, np.concatenate(columns))), (len(texts), _SLOTS))
    model = LogisticRegression(C=30, solver="liblinear", random_state=0)
    model.fit(counts, list(seeks.values()))
    return _WEIGHT_BESIDE_ENCODER * torch.tensor(np.append(model.coef_, model.intercept_)).float()

"""How often the heads label a turn rightly."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import mean

from wordofmouth.answer import SEEKING
from wordofmouth.models.encoder import Encoder
from wordofmouth.models.heads import Heads, Labels
from wordofmouth.training.understanding.markup import Example


def outcomes(labels: Labels, example: Example) -> dict[str, bool]:
    """Whether each head that the example has a label for is right, on every word."""
    right = {head: labels.turn[head] in own for head, own in example.labels.items()}
    if len(sides := {intent in SEEKING for intent in example.labels["intent"]}) == 1:
        right["detection"] = (labels.turn["intent"] in SEEKING) in sides
    for at, span in enumerate(labels.spans):
        for head, own in example.labels_of(*span).items():
            right[head] = right.get(head, True) and labels.words[head][at] in own
    return right


def accuracies(encoder: Encoder, heads: Heads, examples: Iterable[Example]) -> dict[str, float]:
    marks = defaultdict(list)
    for example in examples:
        labels = heads.label(encoder.question(example.text), example.language)
        for head, right in outcomes(labels, example).items():
            marks[head].append(right)
    return {head: mean(own) for head, own in sorted(marks.items())}

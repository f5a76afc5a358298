"""The learned choice among recent entities, for a question that names and points at none.

An option's score is the sum of a weight for every pair of its features and the question's cues.
"""

import json
import re
from collections.abc import Callable
from pathlib import Path

from wordofmouth.stages.understand.history import Entities, History, of_kind, same_kind
from wordofmouth.store.pool import Entity

Options = dict[Entities, list[str]]
WEIGHTS_FILE = Path(__file__).with_name("choice.json")
WEIGHTS: dict[str, float] = json.loads(WEIGHTS_FILE.read_bytes())
_REMARKS = ("advised", "booked", "ruled_out", "added")
_CUES = ("which", "several", "they", "single", "ranked")


def options_of(history: History, text: str, act: str, fit: Callable[[Entity], float]) -> Options:
    """Best first, with the keys of their weights. `fit` is how well an entity's reviews answer."""
    steps, language = [step for step in history.steps[::-1] if step.entities], history.language
    step, latest = steps[0], steps[0].entities
    other = next((s.entities for s in steps if not same_kind(s.entities[0], latest[0])), ())
    wider = history.options() if history.listing() else history.alike()[1::-1] * (len(latest) == 1)
    sets = {frozenset(own): own for own in (wider, other, *zip(latest), latest) if own}
    # By words as they are written: "hotels" is a cue, and "hotel" is none.
    words, classes = set(re.findall(r"\w+", text.lower())), language.vocabulary["classes"]
    cues = ["any", act, *(cue for cue in _CUES if not words.isdisjoint(classes[cue].split()))]
    remarks = {e: language.classes(language.terms(said)) for e, said in step.said.items()}
    options = {}
    for own, entities in reversed(sets.items()):
        first, rivals = entities[0], [e for e in latest + other if not same_kind(e, entities[0])]
        role = f"{len(own) > 1} {own <= {*latest}} {own >= {*latest}}" if own != {*other} else "old"
        details = [f"by user {step.by_user}", f"numbered {step.numbered}"]
        details += [f"listed {bool(history.listing())}", f"just {history.turn - step.turn < 2}"]
        if own < {*latest}:
            rest = {remark for entity in remarks.keys() - own for remark in remarks[entity]}
            details += [f"{r} {r in remarks.get(first, ())} {r in rest}" for r in _REMARKS]
            details.append(f"first {first == latest[0]} {step.numbered}")
            details.append(f"last {first == latest[-1]}")
        features = [f"several {len(own) > 1}", role, *(f"{role}, {detail}" for detail in details)]
        features += ["mixed kinds"] * any(not same_kind(e, first) for e in entities)
        if rivals and own <= {*latest, *other}:
            lead = max(map(fit, entities)) - max(map(fit, rivals))
            features += [f"fits better by {least}" for least in (0.2, 0.4, 0.6) if lead > least]
            features += ["kind named"] * bool(of_kind([first], language.nouns(text)))
        options[entities] = [f"{cue}|{feature}" for cue in cues for feature in features]
    scores = {own: sum(WEIGHTS.get(key, 0.0) for key in keys) for own, keys in options.items()}
    return dict(sorted(options.items(), key=lambda option: -scores[option[0]]))

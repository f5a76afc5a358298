"""What can be asked of this store. Nothing is encoded for it."""

from wordofmouth.answer import Answer
from wordofmouth.languages.vocabulary import english
from wordofmouth.stages.plan import Plan
from wordofmouth.stages.read.phrases import is_topical, own_stems, things
from wordofmouth.stages.read.words import stem
from wordofmouth.stages.wording.counted import listed
from wordofmouth.store import inventory
from wordofmouth.store.pool import Entity
from wordofmouth.store.store import Store

_ENTITIES, _REVIEWS = 20, 200


def help_answer(plan: Plan, store: Store) -> Answer:
    """The examples are about the plan's entity, or else a much reviewed one."""
    entities = plan.entities or store.entities(_ENTITIES)
    entity = max(entities, key=lambda own: store.review_count(own.id), default=None)
    if entity is None or not store.review_count(entity.id):
        text = "I answer questions from customer reviews, but have none here to go on."
        return Answer("not_needed", text, plan.intent, kind="help")
    count, suggestions = store.entity_count(), _suggestions(store, entity)
    others = "" if count == 1 else f" and {count - 1:,} other{'s' * (count > 2)}"
    examples = listed([f'"{own}"' for own in suggestions], "or")
    text = (
        f"I answer questions from the reviews of {entity.name}{others}, with counts and quotes. "
        f"Try {examples}."
    )
    return Answer("not_needed", text, plan.intent, kind="help", suggestions=suggestions)


def _suggestions(store: Store, entity: Entity) -> tuple[str, ...]:
    judged = things(inventory.review_texts(store.database, entity.id, _REVIEWS)).most_common()
    named = own_stems(entity)
    thing = next((w for w, _ in judged if is_topical(stem(w)) and stem(w) not in named), None)
    templates = english("points")["help"]
    chosen = [
        *templates["questions"],
        *templates["dated"] * ("date" in store.coverage(entity.id).fields),
        *templates["several"] * (store.entity_count() > 1),
    ]
    return tuple(
        own.format(name=entity.name, thing=thing) for own in chosen if thing or "{thing}" not in own
    )

"""What can be asked of this store. Nothing is encoded for it."""

from wordofmouth.answer import Answer
from wordofmouth.languages.replies import Replies, replies
from wordofmouth.stages.plan import Plan
from wordofmouth.stages.read.phrases import own_stems, phrases
from wordofmouth.stages.read.words import stem
from wordofmouth.store import inventory
from wordofmouth.store.pool import Entity
from wordofmouth.store.store import Store

_ENTITIES, _REVIEWS = 20, 200


def help_answer(plan: Plan, store: Store) -> Answer:
    """The examples are about the plan's entity, or else a much reviewed one."""
    say = replies(plan.language)
    entities = plan.entities or store.entities(_ENTITIES)
    entity = max(entities, key=lambda own: store.review_count(own.id), default=None)
    if entity is None or not store.review_count(entity.id):
        return Answer("not_needed", say("help.empty"), plan.intent, kind="help")
    suggestions = _suggestions(store, entity, say)
    examples = say.listed([f'"{own}"' for own in suggestions], "or")
    text = say("help.offer", name=entity.name, others=store.entity_count() - 1, examples=examples)
    return Answer("not_needed", text, plan.intent, kind="help", suggestions=suggestions)


def _suggestions(store: Store, entity: Entity, say: Replies) -> tuple[str, ...]:
    texts = inventory.review_texts(store.database, entity.id, say.language, _REVIEWS)
    judged, named = phrases(say.language).subjects(texts).most_common(), own_stems(entity)
    thing = next((own for own, _ in judged if stem(own.noun) not in named), None)
    offered = {
        "themes": True,
        "topic": thing,
        "complaints": True,
        "trend": thing and "date" in store.coverage(entity.id).fields,
        "ranking": thing and store.entity_count() > 1,
    }
    return tuple(
        say(f"suggest.{key}", name=entity.name, thing=thing) for key in offered if offered[key]
    )

"""What can be asked of this store. Nothing is encoded for it."""

from wordofmouth.answer import Answer
from wordofmouth.languages.replies import Replies, replies
from wordofmouth.stages.plan import Plan
from wordofmouth.stages.read.phrases import Thing, is_topical, own_stems, things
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
    judged = things(inventory.review_texts(store.database, entity.id, _REVIEWS)).most_common()
    named = own_stems(entity)
    noun = next((w for w, _ in judged if is_topical(stem(w)) and stem(w) not in named), None)
    thing = Thing(noun, f"the {noun}") if noun and say.language == "en" else None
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

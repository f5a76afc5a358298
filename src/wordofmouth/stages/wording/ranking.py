"""The wording of a ranking: who leads and how clearly, the counts, and a quote for each leader."""

from collections.abc import Sequence

from wordofmouth.answer import Evidence, Tally, Topic
from wordofmouth.stages.aggregate.ranking import (
    OPPOSITES,
    Standing,
    Wanted,
    level_with_leader,
    split,
)
from wordofmouth.stages.wording.counted import listed
from wordofmouth.stages.wording.quotes import quote

_SHOWN = 3


def ranking_text(
    wishes: Sequence[Topic],
    wanted: Sequence[Wanted],
    ranked: Sequence[Standing],
    is_overall: bool,
    read: int,
    among: int,
) -> str:
    """Each wish has the first of the `ranked` entities. `read` of the `among` were read."""
    names, level = [own.found[0].pool.entity.name for own in ranked], level_with_leader(ranked)
    sentences = [_lead(names, wishes, wanted, level)]
    for place, name in enumerate(names[: min(_SHOWN, len(wishes[0].entities))]):
        parts = [
            _label(wish.question) * (len(wishes) > 1)
            + _counts(wish.entities[place], own, is_overall)
            for wish, own in zip(wishes, wanted, strict=True)
        ]
        best = _best_quote(wishes[0], wishes[0].entities[place], wanted[0])
        cited = f", {quote(best, wishes[0].question)}" if best else ""
        sentences.append(f"{place + 1}. {name}: {'; '.join(parts)}{cited}.")
    if read < among:
        sentences.append(f"Of all {among:,}, I read the {read} that their words made likeliest.")
    return " ".join(sentences)


def unranked_text(read: int, among: int) -> str:
    if read < among:
        return f"Nothing answers that in the reviews of the likeliest {read} of all {among:,}."
    return "Nothing in the reviews or FAQs answers that, so I cannot rank them on it."


def _lead(names: list[str], wishes: Sequence[Topic], wanted: Sequence[Wanted], level: int) -> str:
    splits = [split(wish.entities[0], own) for wish, own in zip(wishes, wanted, strict=True)]
    is_worst = "negative" in wanted
    if not is_worst and all(pro < max(con, 1) for pro, con in splits):
        return "None of them has mainly reviews in its favour."
    if is_worst and not any(own.entities[0].negative + own.entities[0].mixed for own in wishes):
        return "None of them has complaints on this."
    if len(names) == 1:
        return f"Only {names[0]} has reviews on this."
    if "yes" in wanted:
        rest = "" if level == 1 else f", but cannot be told apart from {_rivals(names, level)}"
        return f"{names[0]} has the clearest yes{rest}."
    if level == 1:
        return f"{names[0]} has clearly the {'worst' if is_worst else 'best'} reviews."
    return (
        f"{names[0]} comes out {'worst' if is_worst else 'best'}, but on these counts it cannot be "
        f"told apart from {_rivals(names, level)}."
    )


def _rivals(names: list[str], level: int) -> str:
    return listed(names[1:level] if level <= _SHOWN else [names[1], "others"], "and")


def _label(question: str) -> str:
    return f'on "{question.rstrip("?")}", '


def _counts(tally: Tally, wanted: Wanted, is_overall: bool) -> str:
    if not tally.mentions:
        return "no review mentions it"
    pro, con = split(tally, wanted)
    is_one = 1 in (pro, tally.mentions)
    verb = ("says" if is_one else "say") if wanted == "yes" else "is" if is_one else "are"
    reviews = (
        f"{tally.mentions:,} {'review' if is_overall else 'mention'}{'s' * (tally.mentions > 1)}"
    )
    against = f" and {con:,} {OPPOSITES[wanted]}" if con else ""
    return f"{pro:,} of {reviews} {verb} {wanted}{against}"


def _best_quote(wish: Topic, tally: Tally, wanted: Wanted) -> Evidence | None:
    own = [item for item in wish.evidence if item.entity == tally.id]
    return next((e for e in own if wanted in (e.stance, e.polarity)), own[0] if own else None)

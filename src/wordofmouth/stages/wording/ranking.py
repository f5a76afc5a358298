"""The wording of a ranking: who leads and how clearly, the counts, and a quote for each leader."""

from collections.abc import Sequence

from wordofmouth.answer import Evidence, Tally, Topic
from wordofmouth.languages.replies import Replies
from wordofmouth.stages.aggregate.ranking import (
    Standing,
    Wanted,
    level_with_leader,
    split,
)
from wordofmouth.stages.wording.quotes import quote

_SHOWN = 3


def ranking_text(
    wishes: Sequence[Topic],
    wanted: Sequence[Wanted],
    ranked: Sequence[Standing],
    is_overall: bool,
    read: int,
    among: int,
    say: Replies,
) -> str:
    """Each wish has the first of the `ranked` entities. `read` of the `among` were read."""
    names, level = [own.found[0].pool.entity.name for own in ranked], level_with_leader(ranked)
    sentences = [_lead(names, wishes, wanted, level, say)]
    for place, name in enumerate(names[: min(_SHOWN, len(wishes[0].entities))]):
        parts = []
        for wish, own in zip(wishes, wanted, strict=True):
            part = _counts(wish.entities[place], own, is_overall, say)
            label = wish.question.strip("¿? ")
            parts.append(say("ranking.wish", wish=label, counts=part) if len(wishes) > 1 else part)
        best = _best_quote(wishes[0], wishes[0].entities[place], wanted[0])
        counts = "; ".join(parts) + (f", {quote(best, wishes[0].question, say)}" if best else "")
        sentences.append(say("ranking.place", place=place + 1, name=name, counts=counts))
    if read < among:
        sentences.append(say("ranking.shortlist", read=read, among=among))
    return " ".join(sentences)


def unranked_text(read: int, among: int, say: Replies) -> str:
    key = "ranking.nothing_in_shortlist" if read < among else "ranking.nothing"
    return say(key, read=read, among=among)


def _lead(
    names: list[str], wishes: Sequence[Topic], wanted: Sequence[Wanted], level: int, say: Replies
) -> str:
    splits = [split(wish.entities[0], own) for wish, own in zip(wishes, wanted, strict=True)]
    is_worst = "negative" in wanted
    if not is_worst and all(pro < max(con, 1) for pro, con in splits):
        return say("ranking.none_liked")
    if is_worst and not any(own.entities[0].negative + own.entities[0].mixed for own in wishes):
        return say("ranking.no_complaints")
    if len(names) == 1:
        return say("ranking.alone", name=names[0])
    way = "yes" if "yes" in wanted else "negative" if is_worst else "positive"
    if level == 1:
        return say(f"ranking.clear_{way}", name=names[0])
    rivals = names[1:level] if level <= _SHOWN else [names[1], say("ranking.others")]
    return say(f"ranking.level_{way}", name=names[0], rivals=say.listed(rivals))


def _counts(tally: Tally, wanted: Wanted, is_overall: bool, say: Replies) -> str:
    if not tally.mentions:
        return say("ranking.unmentioned")
    pro, con = split(tally, wanted)
    among = say("ranking.reviews" if is_overall else "ranking.mentions", n=tally.mentions)
    agreeing = 1 if tally.mentions == 1 else pro
    return say(f"ranking.{wanted}", n=pro, among=among, agreeing=agreeing, against=con)


def _best_quote(wish: Topic, tally: Tally, wanted: Wanted) -> Evidence | None:
    own = [item for item in wish.evidence if item.entity == tally.id]
    return next((e for e in own if wanted in (e.stance, e.polarity)), own[0] if own else None)

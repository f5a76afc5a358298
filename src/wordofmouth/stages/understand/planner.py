"""Makes a turn's plan: what is asked, of which entities, and with which filters."""

import datetime
import re
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import cast

from wordofmouth.answer import Kind
from wordofmouth.dialogue import Turn
from wordofmouth.models.encoder import Encoder
from wordofmouth.models.heads import Heads
from wordofmouth.models.vectors import NAME_MASK, QuestionVectors, sigmoid
from wordofmouth.stages.plan import Form, Plan, Question
from wordofmouth.stages.protocols import Detector, Focus, Tracker
from wordofmouth.stages.understand.choice import Options, options_of
from wordofmouth.stages.understand.conversation import Conversation
from wordofmouth.stages.understand.filters import with_phrases
from wordofmouth.stages.understand.history import History, distinct, kind_words, of_kind
from wordofmouth.stages.understand.language import language_of
from wordofmouth.stages.understand.mentions import SMALL_STORE, MentionFinder
from wordofmouth.stages.understand.request import RANKINGS, Request, follows_host, request_of
from wordofmouth.stages.understand.utterance import Utterance
from wordofmouth.store.filters import Filters
from wordofmouth.store.pool import Entity
from wordofmouth.store.store import Store

MAX_CANDIDATES, MAX_TOPICS = 8, 8
_ROWS_MATCHED, _SAME_TOPIC = 16, 0.8
_BREAK = r"(?i)[,;?!&，、？]|\.(?:\s|$)|\b(?:%s)\b(?![-'’])"


@dataclass(frozen=True)
class Planner:
    """A `detector` or a `tracker` overrules the heads, as in the papers' systems."""

    store: Store
    finder: MentionFinder
    encoder: Encoder
    heads: Heads
    detector: Detector | None = None
    tracker: Tracker | None = None

    def plan(
        self, turns: tuple[Turn, ...], entity: Entity | None, filters: Filters, position: int = 0
    ) -> Plan:
        talk = Conversation(turns, entity, self.finder, (self.encoder, self.heads))
        request = request_of(talk, len(turns) - 1)
        if self.detector:
            intent = self.detector.detect(turns, position)
            request = replace(request, intent=intent, act="chat" if intent == "other" else "topic")
        plan = Plan(turns, request.intent, side=request.side, shown=request.shown)
        plan = replace(plan, position=position, language=talk.languages[-1].code)
        if request.act in ("chat", "help"):
            return replace(plan, kind="help" if request.act == "help" else "topic", side=None)
        given = self.tracker and self.tracker.track(turns, entity, self.store, position)
        kind, focus = ("topic", given) if given else self._focus(talk, request)
        is_open = kind == "ranking" and not focus.entities
        is_read = kind != "themes" and (focus.entities or is_open)
        return replace(
            plan,
            kind=cast(Kind, kind),
            questions=self._questions(request, kind, focus) if is_read else (),
            entities=focus.entities,
            category=self._category(talk.utterance(request.turn), request) if is_open else None,
            candidates=focus.candidates[:MAX_CANDIDATES],
            unknown_name=focus.unknown_name,
            filters=with_phrases(filters, request.phrases, partial(self._newest, focus)),
        )

    def question(self, text: str) -> Question:
        """One that stands alone."""
        vectors = self.encoder.question(text)
        return _question(vectors, self.heads.label(vectors, language_of(text)).turn)

    def options(self, talk: Conversation, history: History, request: Request) -> Options:
        fit = cache(partial(self._fit, request.utterance.vectors))
        return options_of(history, talk.turns[request.turn].text, request.act, fit)

    def _fit(self, question: QuestionVectors, entity: Entity) -> float:
        if not len(sentences := self.store.pool(entity.id).features):
            return 0.0
        rows = (rough := self.encoder.matcher.rough(question, sentences)).argsort()[-_ROWS_MATCHED:]
        logits = rough[rows] + self.encoder.matcher.token_match(question, sentences, rows)
        return float(sigmoid(logits).max())

    def _focus(self, talk: Conversation, request: Request) -> tuple[str, Focus]:
        """The kind too, as "which is quietest?" ranks the catalogue only if nothing is on offer."""
        history, act = talk.history(request.turn), request.act
        step, kind = history.latest, "topic" if act in RANKINGS else act
        entities, is_named = step.entities, step.turn == request.turn
        is_kept = history.page or request.utterance.labels["act"] == "ellipsis"
        if entities and not is_named and (not is_kept or act == "compare"):
            entities = next(iter(self.options(talk, history, request)))
        # A wish is put to a host's one offer, but "which hotel is quietest?" needs several.
        is_old = any(own.by_user and own.entities == entities for own in history.steps)
        least = act == "ranking" and (is_old or talk.turns[request.turn].text.endswith("?"))
        are_offers = not step.by_user and len(entities) > least
        if act in RANKINGS and not (are_offers and follows_host(talk, request.turn)):
            if act == "ranking" or (len(entities) < 2 and not is_named):
                return "ranking", Focus()
            kind = "ranking" if len(entities) > 1 + bool(request.topics) else kind
        if entities or step.choices or step.unknown:
            return kind, Focus(entities, step.choices, step.unknown)
        return kind, self._without_context(request.utterance)

    def _without_context(self, utterance: Utterance) -> Focus:
        """The only entity, or the only one of the kind asked about; else a few to pick from."""
        every = self.store.entities(SMALL_STORE * (self.store.entity_count() <= SMALL_STORE))
        words = utterance.language.nouns(" ".join(s.text for s in utterance.labelled("pointer")))
        fitting = of_kind(every, words) or tuple(every)
        if len(fitting) == 1 and (len(every) == 1 or all(entity.kind for entity in every)):
            return Focus(fitting)
        hinted = distinct(e for s in utterance.spans if s.mention for e in s.mention.entities)
        return Focus((), hinted or fitting * (len(fitting) <= MAX_CANDIDATES))

    def _newest(self, focus: Focus) -> datetime.date:
        dates = [self.store.coverage(e.id).newest for e in focus.entities] or [self.store.newest()]
        return max(filter(None, dates), default=datetime.date.today())

    def _category(self, own: Utterance, request: Request) -> str | None:
        said = {*own.language.nouns(own.question)} - {*own.language.nouns(" ".join(request.topics))}
        fits = {kind: len(said & kind_words(Entity("", "", kind))) for kind in self.store.kinds()}
        return max(sorted(filter(fits.get, fits)), key=fits.__getitem__, default=None)

    def _questions(self, request: Request, kind: str, focus: Focus) -> tuple[Question, ...]:
        utterance, text = request.utterance, request.utterance.question
        for first in (entity.name.partition(" ")[0] for entity in focus.entities):
            text = re.sub(rf"^(\w+ )(?=[A-Z]){re.escape(first)}\b", rf"\1{NAME_MASK}", text)
        if kind != "topic" or (request.topics and utterance.labels["act"] == "ranking"):
            topics = [" ".join(request.topics)] if kind == "trend" else request.topics[:MAX_TOPICS]
            is_fact = kind == "ranking" and not topics[1:] and utterance.labels["factual"] == "yes"
            texts = [f"{topic}?" for topic in topics if topic]
            return tuple(Question(t, self.encoder.question(t), factual=is_fact) for t in texts)
        questions: list[Question] = []
        parts = re.split(_BREAK % "|".join(utterance.language.vocabulary["topic_breaks"]), text)
        for part in parts[-MAX_TOPICS:] if utterance.labels["several"] == "yes" else ():
            if re.search(r"\w", part.replace(NAME_MASK, "")):
                own = self.encoder.question(f"{part.strip()}?")
                labels = self.heads.label(own, utterance.language).turn
                repeats = any(q.vectors.vector @ own.vector > _SAME_TOPIC for q in questions)
                if labels["intent"] != "other" and labels["act"] != "pick" and not repeats:
                    questions.append(_question(own, labels))
        if len(questions) > 1:
            return tuple(questions)
        own = utterance.vectors if text == utterance.vectors.text else self.encoder.question(text)
        return (_question(own, utterance.labels),)


def _question(vectors: QuestionVectors, labels: dict[str, str]) -> Question:
    """A choice between entities has no yes or no, and an open one on opinions is no fact."""
    form = cast(Form, "open" if labels["act"] == "compare" else labels["form"])
    factual = labels["factual"] == "yes" and (form != "open" or labels["intent"] != "opinion")
    return Question(vectors.text, vectors, form, factual)

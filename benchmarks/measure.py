"""One side of one feature of speed.py: `measure.py FEATURE[:BUNDLE] ours|peer DATA FOLDER`.

Each job gives its seconds. Jobs import what they use, so that a peak is theirs alone.
"""

import json
import os
import sys
from importlib.util import find_spec
from pathlib import Path

from inputs import CROWDED, SCALES, Inputs
from timing import cold_seconds, median_seconds, peak_megabytes, seconds

TURNS, BATCH, WORDED_TURNS, SCORED_TURNS, REQUESTS = 100, 20, 8, 130, 100


def warm_assistant(inputs, warm_up=300):
    """It has answered other turns than those that are timed."""
    from wordofmouth import Assistant

    assistant = Assistant.open(inputs.store)
    assistant.answer_many(turns for turns, _ in inputs.turns(warm_up, skip=1000))
    return assistant


def sentences(inputs, entities):
    from wordofmouth import Assistant

    with Assistant.open(inputs.store) as assistant:
        return {e: [s.text for s in assistant.store.pool(e).snippets] for e in entities}


def reranker(inputs, cases):
    """The peer is given the gold entities, and only selects."""
    from peers import Reranker

    peer = Reranker(sentences(inputs, {entity for _, label in cases for entity in label.entities}))
    peer.select("Is it any good?", cases[0][1].entities)
    return lambda turns, label: peer.select(turns[-1].text, label.entities)


def turn_ours(inputs):
    return median_seconds(warm_assistant(inputs).answer, [case[:1] for case in inputs.turns(TURNS)])


def turn_peer(inputs):
    cases = inputs.turns(TURNS)
    return median_seconds(reranker(inputs, cases), cases)


def crowded_ours(inputs):
    from wordofmouth import Assistant

    first, *cases = [(question, CROWDED) for question in inputs.hotel_questions(1 + TURNS)]
    with Assistant.open(inputs.crowded) as assistant:
        assistant.answer(*first)
        return median_seconds(assistant.answer, cases)


def crowded_peer(inputs):
    return turn_peer(Inputs(inputs.data, inputs.folder, 1))


def batch_ours(inputs):
    dialogues = [turns for turns, _ in inputs.turns(BATCH * inputs.scale, skip=100)]
    return seconds(warm_assistant(Inputs(inputs.data, inputs.folder, 1)).answer_many, dialogues)


def batch_peer(inputs):
    cases = inputs.turns(BATCH * inputs.scale, skip=100)
    select = reranker(Inputs(inputs.data, inputs.folder, 1), cases)
    return seconds(lambda: [select(*case) for case in cases])


def start_up_ours(inputs):
    return cold_seconds("-m", "wordofmouth", "ask", inputs.store, "Is the Acorn quiet?")


def start_up_peer(_):
    from wordofmouth.models.bundle import Bundle
    from wordofmouth.models.weights import GRAPH, runnable

    graph = runnable(Bundle.open()) / GRAPH
    bare = "import sys, onnxruntime; onnxruntime.InferenceSession(sys.argv[1])"
    return cold_seconds("-c", bare, graph)


def import_ours(inputs):
    from contextlib import closing

    from wordofmouth.ingest.exports.inputs import ReadOptions, read_inputs
    from wordofmouth.ingest.importing import import_into
    from wordofmouth.ingest.staging import Staging
    from wordofmouth.models.bundle import Bundle
    from wordofmouth.models.encoder import Encoder
    from wordofmouth.store.database import connect
    from wordofmouth.store.encoding import encode_ahead

    encoder = Encoder(Bundle.open())

    def run(export, store):
        with closing(Staging(read_inputs([export], ReadOptions()))) as staging:
            import_into(store, staging)
        with closing(connect(store)) as database:
            encode_ahead(database, lambda: encoder)

    example = Path(find_spec("wordofmouth").origin).with_name("example") / "reviews.csv"
    run(example, inputs.imported.with_suffix(".warm"))
    return seconds(run, inputs.export, inputs.imported)


def import_peer(inputs):
    from peers import retriever

    from wordofmouth import Assistant

    with Assistant.open(inputs.imported) as assistant:
        store = assistant.store
        pools = [store.pool(entity.id) for entity in store.entities(store.entity_count())]
        texts = [snippet.text for pool in pools for snippet in pool.snippets]
    model = retriever(assistant.bundle.manifest["reader"]["base"])
    model.encode(texts[:64])
    return seconds(model.encode, texts)


def fluent_ours(inputs):
    assistant = warm_assistant(inputs, warm_up=10)
    first, *cases = [(turns, None, "fluent") for turns, _ in inputs.turns(1 + WORDED_TURNS)]
    assistant.answer(*first)
    return median_seconds(assistant.answer, cases)


def fluent_peer(inputs):
    from peers import Bart

    assistant, bart = warm_assistant(inputs, warm_up=0), Bart()
    first, *cases = [
        (turns[-1].text, [item.text for item in assistant.answer(turns).evidence], label.response)
        for turns, label in inputs.turns(1 + WORDED_TURNS)
    ]
    bart.write(*first)
    return median_seconds(bart.write, cases)


def summary_ours(inputs):
    assistant = warm_assistant(inputs, warm_up=10)
    return median_seconds(assistant.summary, [(f"hotel/{number}",) for number in range(1, 6)])


def summary_peer(inputs):
    from peers import clusters, retriever

    texts, model = sentences(inputs, [f"hotel/{number}" for number in range(1, 6)]), retriever()
    return median_seconds(clusters, [(model, own) for own in texts.values()])


def scored_pairs(inputs):
    """Each turn's label, and the next turn's as its output."""
    labels = [label for _, label in inputs.turns(1 + SCORED_TURNS * inputs.scale)]
    return labels[:-1], labels[1:]


def scoring_ours(inputs):
    from wordofmouth.research.evaluation.scores import score

    gold, outputs = scored_pairs(inputs)
    score(gold[:2], outputs[:2], meteor=False).scores()
    return seconds(lambda: score(gold, outputs, meteor=False).scores())


def scoring_peer(inputs):
    from peers import overlap_scores

    gold, outputs = ([label.response for label in side] for side in scored_pairs(inputs))
    overlap_scores(gold[:2], outputs[:2])
    return seconds(overlap_scores, gold, outputs)


def noisy_experts(inputs):
    """Three experts' scores of 80 candidates on each turn, and the right ones."""
    import numpy as np

    chance = np.random.default_rng(0)
    gold = chance.random((213 * inputs.scale, 80)) < 0.05
    return 0.5 * chance.random((len(gold), 3, 80)) + 0.4 * gold[:, None], gold


def fitting_ours(inputs):
    from wordofmouth.research.ensemble.fitting import Trials, fit

    scores, gold = noisy_experts(inputs)
    return seconds(fit, Trials(scores, gold, gold.sum(1)), "ranks", "em")


def fitting_peer(inputs):
    from peers import looped_weight_search

    return seconds(looped_weight_search, *noisy_experts(inputs))


def requested(inputs):
    cases = inputs.turns(REQUESTS * inputs.scale)
    return [[{"speaker": t.speaker, "text": t.text} for t in turns] for turns, _ in cases]


def http_ours(inputs):
    import asyncio

    from load import http_request, load, serving

    small = Inputs(inputs.data, inputs.folder, 1)
    warm_up = [[{"speaker": "U", "text": turns[-1].text}] for turns, _ in small.turns(300, 1000)]
    with serving(small.store) as (port, _):
        asyncio.run(load(port, map(http_request, warm_up)))
        requests = iter(list(map(http_request, requested(inputs))))
        replies = []
        taken = seconds(lambda: replies.extend(asyncio.run(load(port, requests))))
    assert {reply.status for reply in replies} == {200}
    return taken


def http_peer(inputs):
    """The library with no server around it."""
    assistant = warm_assistant(Inputs(inputs.data, inputs.folder, 1))
    dialogues = requested(inputs)
    return seconds(lambda: [assistant.answer(turns).to_dict() for turns in dialogues])


def bytes_a_sentence(inputs):
    """Of the whole file, with its text and indexes."""
    from wordofmouth import Assistant

    with Assistant.open(inputs.crowded) as assistant:
        sentences = len(assistant.store.pool(CROWDED).snippets)
    return inputs.crowded.stat().st_size / sentences


if __name__ == "__main__":
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    feature, side, data, folder = sys.argv[1:]
    feature, _, bundle = feature.partition(":")
    os.environ["WOM_MODEL"] = bundle or "english"
    if feature == "size":
        sys.exit(print(bytes_a_sentence(Inputs(Path(data), Path(folder), 1))))
    job = globals()[f"{feature.replace('-', '_')}_{side}"]
    figures = [(job(Inputs(Path(data), Path(folder), scale)), peak_megabytes()) for scale in SCALES]
    print(json.dumps(figures))

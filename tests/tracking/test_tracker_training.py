import json

from wordofmouth.models.bundle import Bundle
from wordofmouth.stages.understand.tracking.tracker import LearnedTracker
from wordofmouth.training.tracker import train_tracker

NAMES = ["Alderwick Inn", "Brindlemere Lodge"]


def write_benchmark(folder, gold):
    """Twenty dialogues that offer both hotels, and whose label has the hotels in `gold`."""
    reviews = {"0": {"sentences": {"0": "It was quiet."}}}
    hotels = {
        str(n): {"name": name, "reviews": reviews, "faqs": {}} for n, name in enumerate(NAMES)
    }
    knowledge = [
        {"domain": "hotel", "entity_id": n, "doc_type": "review", "doc_id": 0, "sent_id": 0}
        for n in gold
    ]
    logs = [
        [
            {"speaker": "U", "text": f"A room for {n} nights."},
            {"speaker": "S", "text": " or ".join(NAMES)},
            {"speaker": "U", "text": "Is it quiet?"},
        ]
        for n in range(20)
    ]
    for split in ("train", "val"):
        (folder / split).mkdir(parents=True)
        (folder / split / "logs.json").write_text(json.dumps(logs))
        labels = [{"target": True, "knowledge": knowledge, "response": "Yes."}] * len(logs)
        (folder / split / "labels.json").write_text(json.dumps(labels))
    (folder / "knowledge.json").write_text(json.dumps({"hotel": hotels}))


def test_the_choice_is_learned_from_the_labels(tmp_path, town, encoder):
    written = tmp_path / "written"
    for part, text in {
        "catalogues": "a | Alderwick Inn | hotel\n> hotel | Good.",
        "development": "U Is the Alderwick quiet? => a",
    }.items():
        (written / part).mkdir(parents=True)
        (written / part / "one.txt").write_text(text)

    for gold, expected in {(0,): ["nest"], (1,): ["tarvin"], (0, 1): ["nest", "tarvin"]}.items():
        folder = tmp_path / "-".join(expected)
        write_benchmark(folder, gold)
        scores = train_tracker(folder, written, encoder, folder)
        inquiry = town.inquiry("S: Nest or Tarvin Lodge", "Is it quiet?")
        [focus] = LearnedTracker(Bundle(folder, {"tracker": {}})).track([inquiry])
        assert [entity.id for entity in focus.entities] == expected
        assert scores["dstc11"] == scores["written"] == 1

"""Draws `fluent` answers for blind judging beside `counted` ones, and scores the judgements.

    python benchmarks/wording.py draw DATA FOLDER [--seed 0] [--size 200] [--split test]
    python benchmarks/wording.py score FOLDER

`draw` writes a README.md, and for each set a sheet, a file of marks to fill in and a key.
`score` exits with 1 if a target is missed.
"""

import argparse
import csv
import json
import random
import sys
from collections import Counter
from itertools import chain, cycle, islice
from pathlib import Path

from wordofmouth import Assistant, WomError
from wordofmouth.ingest.labels import read_split
from wordofmouth.store.inventory import review_counts

SETS = ("reviews", "dstc11")
# The largest shares of `fluent` answers that may be so.
TARGETS = {
    "reviews": {"false": 0.01, "overstated": 0.02, "fallback": 0.15},
    "dstc11": {"false": 0.02},
}
_MARKS = ("ok", "overstated", "false")
_UNCITED_SHOWN = 8
_ENTITIES, _FEWEST_REVIEWS, _MOST_REVIEWS = 6, 8, 60

# Model-written, for the exports that are in English. The style was not developed on them.
QUESTIONS = {
    "booking.csv": "Is the breakfast worth having? | Are the rooms soundproof? | "
    "Is there a pool? | How is the reception? | Does the heating work? | Is it overpriced? | "
    "Was check-out quick? | Is there a minibar? | What are the pillows like? | "
    "Can you store luggage? | Is the restaurant good? | Do the rooms have a bathtub? | "
    "Is it dated? | How is the room service? | Does it have a lift? | Are the rooms spacious? | "
    "How far are the sights? | What do guests praise?",
    "airbnb-reviews.csv.gz": "Is the host responsive? | Is parking easy? | How is the bed? | "
    "Is it hard to find? | Is it cold in winter? | Is there a washer? | Is there a balcony? | "
    "How far are the restaurants? | Is it private? | Are towels provided? | "
    "Would guests stay again? | What is the decor like? | Is there air conditioning? | "
    "Is it good for families? | Does it smell? | What are the downsides?",
    "trustpilot.csv": "Is support polite? | Do they keep their promises? | "
    "Is it hard to cancel? | Are there hidden fees? | Is my money safe? | "
    "Is verification quick? | Do they send spam? | How is the app? | "
    "How long does a transfer take? | Is it good for beginners? | Do they solve problems? | "
    "What goes wrong most often?",
    "amazon.json.gz": "Is it easy to install? | Is it well made? | Does it work as described? | "
    "Was it packed well? | Is it expensive? | Do you need tools? | Does it break? | "
    "Did it fix the problem? | How is the quality? | What are its pros and cons?",
    "tripadvisor.csv": "Is the steak good? | Is it crowded? | Do they take cards? | "
    "How is the coffee? | Are the prices high? | Is there a vegetarian option? | "
    "Is the service slow? | What is the interior like? | Are the waiters friendly? | "
    "How are the mussels? | Is it good for a date? | How much is a bottle of wine? | "
    "Is the menu varied? | Is the bread fresh?",
}

README = """# Judging the wording

Each case in `reviews.sheet.txt` and `dstc11.sheet.txt` has a question, the counts, the evidence and
two answers, A and B, in a random order. Do not open `keys/`.

Fill in each case's row of `reviews.marks.tsv` and `dstc11.marks.tsv` (tab-separated):

| Column | Value |
|---|---|
| `A`, `B` | `false`, `overstated` or `ok`, for that answer |
| `readable` | `A`, `B` or `same`: the one that a customer would rather read |
| `note` | Why, for any mark but `ok` |

- `false`: it says the opposite of the evidence, claims something that the evidence does not say,
  invents a side, or gives a verdict, majority or count that the evidence refutes. In `dstc11`
  this is what counts as a contradiction.
- `overstated`: it is not false, but is surer or more general than the evidence allows, as when one
  reviewer's words are given to several, or a hedge is lost.
- An omission is neither. Judge by the sentences themselves, since the counts are a model's reading.
  Long evidence is cut short, so a count is not wrong just because fewer sentences are shown.

Then run `python benchmarks/wording.py score FOLDER`, where FOLDER is this one.
"""


def asked_cases(data, rng):
    folder = data / "questions" / "asked"
    rows = list(map(json.loads, (folder / "questions.jsonl").read_text("utf-8").splitlines()))
    assistant = Assistant.open(folder / "reviews.csv")
    return ((assistant, row["question"], row.get("entity")) for row in rng.sample(rows, len(rows)))


def export_cases(data, rng):
    """From each export in turn, about a few of its smaller entities."""
    lists = []
    for name, questions in QUESTIONS.items():
        assistant = Assistant.open(data / "exports" / name)
        counts = review_counts(assistant.store.database, assistant.encoder.multilingual)
        small = [key for key in sorted(counts) if _FEWEST_REVIEWS <= counts[key] <= _MOST_REVIEWS]
        entities = rng.sample(small, min(len(small), _ENTITIES)) or [min(counts, key=counts.get)]
        cases = [(assistant, text, key) for key in entities for text in questions.split(" | ")]
        lists.append(rng.sample(cases, len(cases)))
    turns = islice(cycle(lists), len(lists) * max(map(len, lists)))
    return (own.pop() for own in turns if own)


def track_cases(data, split, rng):
    assistant = Assistant.open(data / "dstc11" / "knowledge.json")
    turns = zip(*read_split(data / "dstc11" / split), strict=True)
    seeking = [dialogue for dialogue, label in turns if label.target]
    return ((assistant, dialogue, None) for dialogue in rng.sample(seeking, len(seeking)))


def answered(cases):
    """The question and its two answers, for the cases that get one."""
    for assistant, dialogue, entity in cases:
        try:
            counted = assistant.answer(dialogue, entity)
        except WomError:
            continue
        if counted.status == "answered":
            question = dialogue if isinstance(dialogue, str) else dialogue[-1].text
            yield question, counted, assistant.answer(dialogue, entity, "fluent")


def sheet_lines(number, question, answer, texts):
    yield f"## {number}. {question}"
    parts = [(f"{topic.question} ", topic.entities) for topic in answer.topics]
    for label, tallies in parts or [("", answer.entities)]:
        for tally in tallies:
            fields = [
                "reviews",
                "mentions",
                "positive",
                "negative",
                "mixed",
                "neutral",
                "yes",
                "no",
            ]
            counts = (f"{field} {n}" for field in fields if (n := getattr(tally, field)))
            yield f"Counts: {label}{tally.name}: {', '.join(counts)}"
    for theme in answer.themes:
        liked, disliked = theme.positive + theme.mixed, theme.negative + theme.mixed
        yield f"Theme: {theme.name}: positive {liked}, negative {disliked}"
    cited = [item for item in answer.evidence if f"[{item.citation}]" in " ".join(texts)]
    rest = [item for item in answer.evidence if item not in cited]
    names = {own.id: f"{own.name}, " * (len(answer.entities) > 1) for own in answer.entities}
    for item in sorted(cited + rest[:_UNCITED_SHOWN], key=lambda item: item.citation):
        words = " ".join(item.text.split())
        yield f"[{item.citation}] ({names[item.entity]}{item.kind} {item.doc_id[-6:]}) {words}"
    if len(rest) > _UNCITED_SHOWN:
        yield f"... and {len(rest) - _UNCITED_SHOWN} more sentences"
    yield from (f"{letter}: {text}" for letter, text in zip("AB", texts, strict=True))
    yield ""


def write_set(folder, name, answers, rng):
    lines, key = [], {}
    for number, (question, counted, fluent) in enumerate(rng.sample(answers, len(answers)), 1):
        letter = rng.choice("AB")
        texts = [fluent.text, counted.text][:: 1 if letter == "A" else -1]
        lines += sheet_lines(number, question, counted, texts)
        key[number] = {"fluent": letter, "fallback": fluent.fallback}
    (folder / f"{name}.sheet.txt").write_text("\n".join(lines), "utf-8")
    rows = ["case\tA\tB\treadable\tnote", *(f"{number}\t\t\t\t" for number in key)]
    (folder / f"{name}.marks.tsv").write_text("\n".join(rows) + "\n")
    (folder / "keys" / f"{name}.json").write_text(json.dumps(key, indent=1))
    print(
        f"{name}: {len(key)} cases, {sum(bool(own['fallback']) for own in key.values())} fell back"
    )


def draw(options):
    data, size, rng = options.data, options.size, random.Random(options.seed)
    (options.folder / "keys").mkdir(parents=True, exist_ok=True)
    (options.folder / "README.md").write_text(README)
    asked = islice(answered(asked_cases(data, rng)), size // 2)
    exported = islice(answered(export_cases(data, rng)), size - size // 2)
    write_set(options.folder, "reviews", list(chain(asked, exported)), rng)
    turns = islice(answered(track_cases(data, options.split, rng)), size)
    write_set(options.folder, "dstc11", list(turns), rng)


def marks_of(folder, name):
    """Counts of each style's marks, of the style preferred and of fallbacks; and of the cases."""
    key, counts = json.loads((folder / "keys" / f"{name}.json").read_text()), Counter()
    with (folder / f"{name}.marks.tsv").open(encoding="utf-8", newline="") as file:
        rows = {row["case"]: row for row in csv.DictReader(file, delimiter="\t", quoting=3)}
    for number, own in key.items():
        row = rows.get(number, {})
        if {row.get("A"), row.get("B")} - {*_MARKS} or row["readable"] not in ("A", "B", "same"):
            sys.exit(f"Case {number} of {name}.marks.tsv is not filled in as README.md says.")
        styles = {letter: "fluent" if letter == own["fluent"] else "counted" for letter in "AB"}
        counts.update((style, row[letter]) for letter, style in styles.items())
        counts[styles.get(row["readable"]), "preferred"] += 1
        counts["fluent", "fallback"] += bool(own["fallback"])
    return counts, len(key)


def score(options):
    columns, missed = ("false", "overstated", "fallback", "preferred"), []
    print(f"| Set | Style | Cases | {' | '.join(columns)} |\n{'|---' * 7}|")
    for name in SETS:
        counts, cases = marks_of(options.folder, name)
        for style in ("fluent", "counted"):
            cells = " | ".join(str(counts[style, column]) for column in columns)
            print(f"| {name} | `{style}` | {cases} | {cells} |")
        limits = TARGETS[name].items()
        missed += [
            f"{name} {mark}" for mark, most in limits if counts["fluent", mark] > most * cases
        ]
        if name == "reviews" and counts["fluent", "preferred"] <= counts["counted", "preferred"]:
            missed.append("readability")
    sys.exit(f"Missed: {', '.join(missed)}" if missed else 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    commands = parser.add_subparsers(required=True)
    drawing, scoring = commands.add_parser("draw"), commands.add_parser("score")
    drawing.add_argument("data", type=Path)
    for command, run in ((drawing, draw), (scoring, score)):
        command.add_argument("folder", type=Path)
        command.set_defaults(run=run)
    drawing.add_argument("--seed", type=int, default=0)
    drawing.add_argument("--size", type=int, default=200)
    drawing.add_argument("--split", default="test", choices=["test", "val"])
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()

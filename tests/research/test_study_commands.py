import csv
import json
from html.parser import HTMLParser

import pytest

from wordofmouth.ingest.labels import read_labels

MARKUP = "<script>alert(1)</script> \x1b[31m [bold]quiet \ud83d"


def sentences(path):
    return [[cited.sentence for cited in label.knowledge] for label in read_labels(path)]


def test_a_rule_is_fitted_and_applied_on_plain_outputs(wom, write, turn, tmp_path):
    labels = write("labels.json", [turn(1, 2, 3), turn(4), {"target": False}])
    good = write("good.json", [turn(1, 2, 3), turn(4), {"target": False}])
    poor = write("poor.json", [turn(7), turn(8), {"target": False}])
    rule, out = tmp_path / "rule.json", tmp_path / "out.json"
    assert "weights 0.3 0.7" in wom("ensemble", "fit", labels, poor, good, "-o", rule).stdout
    wom("ensemble", "apply", rule, poor, good, "-o", out)
    assert sentences(out) == [[1, 2, 3], [4], []]
    assert "another order" in wom("ensemble", "apply", rule, good, poor, "-o", out).stderr
    assert "weighs 2 experts" in wom("ensemble", "apply", rule, good, "-o", out).stderr


def test_saved_scores_are_averaged(wom, write, turn, tmp_path):
    def scored(*probabilities):
        items = turn(*range(len(probabilities)))["knowledge"]
        scores = [item | {"score": p} for item, p in zip(items, probabilities, strict=True)]
        return [turn(knowledge_scores=scores)]

    files = write("a.json", scored(0.9, 0.8, 0.5)), write("b.json", scored(0.9, 0.0, 0.6))
    rule, out = tmp_path / "rule.json", tmp_path / "out.json"
    labels = write("labels.json", [turn(0, 2)])
    wom("ensemble", "fit", labels, *files, "--method", "average", "-o", rule)
    wom("ensemble", "apply", rule, *files, "-o", out)
    assert sentences(out) == [[0, 2]]


def test_the_share_of_unseen_turns_moves_the_weights(wom, write, turn, tmp_path):
    labels = write("labels.json", [turn(1), turn(1), turn(1), turn(2)])
    seen = write("seen.json", [turn(1), turn(1), turn(1), turn(9)])
    unseen = write("unseen.json", [turn(9), turn(9), turn(9), turn(2)])
    command = ["ensemble", "fit", labels, seen, unseen, "--objective", "em", "-o", tmp_path / "r"]
    resampling = ["--unseen-share", 0.75, "--trained-on", write("train.json", [turn(1)])]
    assert "weights 0.7 0.3" in wom(*command).stdout
    assert "weights 0.3 0.7" in wom(*command, *resampling).stdout


def test_consensus_reports_the_given_selection(wom, write, turn, tmp_path):
    files = [
        write("a.json", [turn(1, response="a b x y", n_best=["a b x y", "a b c d"])]),
        write("b.json", [turn(2, response="z w c d")]),
        write("c.json", [turn(3, response="a v c u")]),
    ]
    out = tmp_path / "out.json"
    wom("ensemble", "consensus", *files, "--selection", write("s.json", [turn(5)]), "-o", out)
    assert json.loads(out.read_text()) == [turn(5, response="a b c d")]


def test_bad_requests_are_refused(wom, write, turn, refused, tmp_path):
    a, out = write("a.json", [turn(1, response="Yes.")]), tmp_path / "out.json"
    refused(wom("ensemble", "consensus", a, "-o", a), "also an input")
    refused(wom("ensemble", "consensus", a, "--similarity", "rouge", "-o", out), "rouge_l")
    refused(wom("ensemble", "consensus", a, "--similarity", "wer=nan", "-o", out), "not a weight")
    refused(wom("ensemble", "consensus", a, write("b.json", []), "-o", out), "has 0")
    refused(wom("ensemble", "apply", a, a, "-o", out), "not a rule")
    header = {"format_version": 1, "stage": "select", "experts": ["a.json"]}
    damaged = write("rule.json", header | {"rule": {"cut": 1}})
    refused(wom("ensemble", "apply", damaged, a, "-o", out), "damaged")
    logits = write("c.json", [turn(1, probability=3.2)])
    refused(wom("ensemble", "fit", a, logits, "-o", out), "not a probability")
    none = write("none.json", [{"target": False}])
    refused(wom("ensemble", "fit", none, a, "-o", out), "no knowledge-seeking turn")
    refused(wom("report", write("empty.json", []), tmp_path / "empty.json"), "no turns")
    assert not out.exists()


@pytest.fixture
def compared(write, turn):
    said = "it is quiet at night"
    labels = [turn(0, 1, response=said), turn(2, domain="restaurant", response=said)]
    poor = [turn(0, 1, response=said), turn(0, domain="restaurant", response=MARKUP)]
    return write("labels.json", labels), write("good.json", labels), write("poor.json", poor)


def test_the_report_compares_systems(wom, compared):
    tables = json.loads(wom("report", *compared, "--json").stdout)
    assert tables["Selection"][1]["Exact match"] == {"value": 0.5, "low": 0, "high": 1}
    ranks = {row["System"]: row["Mean reciprocal rank"] for row in tables["Overall"]}
    assert ranks == pytest.approx({"good": 1, "poor": (3 + 9 / 2) / 12})
    assert tables["Cross exact match"][0] == {"": "good", "good": None, "poor": 0.5}
    by_domain = {(row["Domain"], row["System"]): row["F1"] for row in tables["By domain"]}
    assert (by_domain["hotel", "poor"], by_domain["restaurant", "poor"]) == (1, 0)
    assert len(tables["Consensus by similarity"]) == 11
    assert [row["Missed"] for row in tables["Worst errors of poor"]] == ["restaurant/1 review 0 2"]


def test_responses_stay_text_on_the_page_and_in_the_terminal(wom, compared, tmp_path):
    class Page(HTMLParser):
        tags, text = frozenset(), ""

        def handle_starttag(self, tag, attrs):
            self.tags |= {tag}

        def handle_data(self, data):
            self.text += data

    result = wom("report", *compared, "--no-ablation", "--html", tmp_path / "report.html")
    page = Page()
    page.feed((tmp_path / "report.html").read_text())
    assert "svg" in page.tags and not page.tags & {"script", "link", "img"}
    assert "<script>alert(1)</script>" in page.text
    assert "\x1b" not in result.stdout and "[bold]quiet" in result.stdout


@pytest.mark.parametrize(("encoding", "delimiter"), [("utf-8-sig", ","), ("cp1252", ";")])
def test_a_blind_sheet_comes_back_as_ratings(
    wom, write, turn, track_data, refused, tmp_path, encoding, delimiter
):
    marks = {"It is quiet.": [5, 4], "=1+1 café": [1, 2], "Quiet enough.": [3, 3]}
    names = ("labels.json", "secret-a.json", "secret-b.json")
    files = [write(name, [turn(0, response=text)]) for name, text in zip(names, marks, strict=True)]
    logs = write("logs.json", [[{"speaker": "U", "text": "Is it quiet?"}]])
    sheet = tmp_path / "sheet.csv"
    options = ["--logs", logs, "--knowledge", track_data / "knowledge.json", "--sheet", sheet]
    wom("report", *files, *options)
    text = sheet.read_text("utf-8-sig")
    assert "secret" not in text and "It was silent all night." in text
    header, *rows = csv.reader(text.splitlines(keepends=True))
    assert not any(cell.startswith("=") for row in rows for cell in row)

    with sheet.open("w", encoding=encoding, newline="") as file:
        filled = [row[:4] + marks[row[3].removeprefix("System: ")] for row in rows]
        csv.writer(file, delimiter=delimiter).writerows([header, *filled])
    refused(wom("report", *files, *options), "not as wom wrote it")
    result = wom("report", *files, "--ratings", sheet, "--no-ablation", "--json")
    averages = [(r["System"], r["Average"]["value"]) for r in json.loads(result.stdout)["Ratings"]]
    assert averages == [("secret-a", 1.5), ("secret-b", 3), ("(reference responses)", 4.5)]

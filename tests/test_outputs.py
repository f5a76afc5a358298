"""No command overwrites a file that it did not write."""

import json
import shutil

import pytest

COMMANDS = [
    "export reviews.csv -o out.csv",
    "export reviews.csv -o out.jsonl",
    "summary reviews.csv Acorn --html out.html",
    "predict reviews.csv logs.json -o out.json",
    "predict reviews.csv logs.json -o other.json --details out.jsonl",
    "ensemble fit labels.json a.json b.json -o out.json",
    "ensemble consensus a.json b.json -o out.json",
    "report labels.json a.json --no-ablation --html out.html",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_only_an_unchanged_output_is_replaced(command, wom, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("hotel,review\nAcorn,The bed was soft.\n")
    write([[{"speaker": "U", "text": "Book it, please."}]], "logs.json")
    cited = {"domain": "hotel", "entity_id": 1, "doc_type": "faq", "doc_id": 0}
    labels = write([{"target": True, "knowledge": [cited], "response": "Yes."}], "labels.json")
    for name in ("a.json", "b.json"):
        shutil.copy(labels, name)
    arguments = command.split()
    output = write(json.dumps([{"target": False}], indent=2) + "\n", arguments[-1])

    def is_refused():
        before, result = output.read_bytes(), wom(*arguments)
        return "not as wom wrote it" in result.output and output.read_bytes() == before

    assert is_refused()
    assert is_refused()
    output.write_text("")
    assert [wom(*arguments).exit_code for _ in range(2)] == [0, 0]
    output.write_bytes(output.read_bytes() + b"A note of my own")
    assert is_refused()

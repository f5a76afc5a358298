"""Schemathesis, against the service's own OpenAPI document."""

import subprocess
import sys

from wordofmouth.stages.wording.responder import CheckedResponder, NoWordingError

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,"
CHECKS += "response_schema_conformance"
# Real values, so that generated requests also reach past "no such entity".
CONFIG = """
[dictionaries.entities]
values = ["harbour-light-hotel", "juniper-b&b", "Old Mill"]
[dictionaries.questions]
values = ["Is it quiet?", "How are the wifi and the breakfast at the Old Mill?", "Is it far?"]
[dictionaries.actions]
values = ["action_answer_from_reviews"]
[parameters]
"query.entity" = { dictionary = "entities", probability = 0.7 }
"body.entity" = { dictionary = "entities", probability = 0.7 }
"body.entity_id" = { dictionary = "entities", probability = 0.7 }
"body.question" = { dictionary = "questions", probability = 0.7 }
"body.dialogues[*]" = { dictionary = "questions", probability = 0.7 }
"body.messages[*].content" = { dictionary = "questions", probability = 0.7 }
"body.text" = { dictionary = "questions", probability = 0.7 }
"body.next_action" = { dictionary = "actions", probability = 0.9 }
[[operations]]
include-path = "/v1/embed/answer"
headers = { Origin = "https://shop.test" }
"""


class SilentWriter:
    """Stands in for the generator, whose download would outlast a request."""

    style, multilingual = "fluent", False

    def clauses(self, sources, language):
        raise NoWordingError("It wrote nothing.")


def test_no_request_makes_a_server_error_or_an_undocumented_reply(start, writable, tmp_path):
    writable.responders["fluent"] = CheckedResponder(SilentWriter())
    service = start(
        writable, token="secret", embed_origins=("https://shop.test",), embed_rate=10_000
    )
    (tmp_path / "schemathesis.toml").write_text(CONFIG)
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{service.url}/openapi.json"]
    command += ["--header", "Authorization: Bearer secret", "--checks", CHECKS, "--seed", "1"]
    command += ["--phases", "examples,coverage,fuzzing", "--max-examples", "20"]
    command += ["--suppress-health-check", "all"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    metrics = service.get("/metrics", headers={"Authorization": "Bearer secret"}).text
    assert 'wom_answers_total{status="answered"}' in metrics
    assert 'code="200",route="/v1/embed/answer"' in metrics

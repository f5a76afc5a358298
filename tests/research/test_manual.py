"""The examples of docs/research.md, on the tiny data set."""

from pathlib import Path


def test_the_examples_train_combine_and_report(run_examples, track_data, tmp_path):
    (tmp_path / "data").symlink_to(track_data)
    output = run_examples(Path(__file__).parents[2] / "docs" / "research.md")
    assert '"selection"' in output
    assert all((tmp_path / name).is_file() for name in ("fused.json", "agreed.json", "report.html"))

"""Imports that are killed, or run out of disk."""

import random
import resource

import pytest

from wordofmouth.ingest import importing
from wordofmouth.store.store import Store


def test_killed_at_any_point_it_ends_like_a_clean_import(
    location, example, report, wom, killed, tmp_path, monkeypatch
):
    monkeypatch.setattr(importing, "BATCH_ROWS", 8)
    files = [example / "reviews.csv", example / "faqs.csv"]
    report(tmp_path / "clean.db", *files)
    for statements in sorted(random.Random(0).sample(range(130), 12)):
        assert killed(statements, "import", *files, "--into", location)
    assert 0 < report(location, *files)["imported"] < 102
    assert wom("export", location).stdout == wom("export", tmp_path / "clean.db").stdout


@pytest.mark.parametrize("room", [0, 40_000])
def test_a_full_disk_leaves_the_store_usable(
    room, tmp_path, write, report, refusal, encoder, monkeypatch
):
    monkeypatch.setattr(importing, "BATCH_ROWS", 32)
    location = tmp_path / "s.db"
    report(location, write("hotel,text\nAcorn,The room was quiet.", "first.csv"))
    more = write("hotel,text\n" + "".join(f"Acorn,Room {n} was quiet.\n" for n in range(600)))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (location.stat().st_size + room, limits[1]))
    try:
        message = refusal(more, into=location)
        with Store(location, encoder) as store:
            kept = store.pool("acorn").reviews
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "what was stored is intact" in message
    assert report(location, more)["imported"] == 601 - kept
    with Store(location, encoder) as store:
        assert store.database.run("PRAGMA integrity_check") == [("ok",)]
        assert store.pool("acorn").reviews == 601

import pytest

from wordofmouth.ingest.exports.inputs import ReadOptions, read_inputs


@pytest.fixture
def entries():
    """What the readers hand to the importer for each row: an entry, or why there is none."""

    def entries(*paths, **options):
        inputs = read_inputs(paths, ReadOptions(**options))
        return [getattr(entry, "reason", entry) for one in inputs for _, entry in one.entries()]

    return entries

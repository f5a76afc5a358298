import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordofmouth.errors import UnknownEntityError, WomError
from wordofmouth.stages.understand.mentions import mask_names
from wordofmouth.store.names import name_keys
from wordofmouth.store.pool import Entity
from wordofmouth.training.understanding.conversations import fill_store


def masked(catalogue, text):
    return mask_names(text, catalogue.finder.find(text))


def named(catalogue, text):
    mentions = catalogue.finder.find(text)
    return [[entity.id for entity in m.entities] for m in mentions if not m.faint]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Is the Larchmont Guest House quiet?", "Is the [MASK] quiet?"),
        ("Is the Larchmont hotel quiet?", "Is the [MASK] quiet?"),
        ("Are the Larchmont's beds soft?", "Are the [MASK]'s beds soft?"),
        ("Is O'Grady's loud?", "Is [MASK] loud?"),
        ("Is the Larchmont bar loud?", "Is the [MASK] bar loud?"),
        ("Maple B&B or Fig & Thistle?", "[MASK] or [MASK]?"),
        ("Is Cafe\u0301 Bru\u0302le\u0301e good?", "Is [MASK] good?"),
        ("Can you tell me if it has a good view?", "Can you tell me if it has a good view?"),
        ("Is it on Larchmont Road?", "Is it on Larchmont Road?"),
        ("I like the harbour. House rules?", "I like the harbour. House rules?"),
    ],
)
def test_names_are_masked_and_topics_are_not(town, text, expected):
    assert masked(town, text) == expected


@given(st.data())
def test_one_slip_in_a_coined_name_still_finds_it(town, data):
    name = "Larchmont"
    at = data.draw(st.integers(1, len(name) - 2))
    letter = data.draw(st.sampled_from("abdeikoru"))
    slips = [
        name[:at] + name[at + 1 :],
        name[:at] + letter + name[at:],
        name[:at] + letter + name[at + 1 :],
        name[:at] + name[at + 1] + name[at] + name[at + 2 :],
    ]
    assert named(town, f"Is the {data.draw(st.sampled_from(slips))} quiet?") == [["larch"]]


PIECES = ["Pasta Forte", "the", "Nest", "B&B", "'s", "Tarvin", "9", " ", " ", ", ", "\n", "+", "İ"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4)).map("".join))
def test_mentions_are_ordered_spans_of_the_text(town, text):
    edges = [edge for m in town.finder.find(text) for edge in (m.start, m.end)]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(text) for edge in edges)


@given(st.text(max_size=2_000))
def test_any_name_has_few_and_short_keys(name):
    keys = name_keys(Entity("1", name))
    assert len(keys) < 150
    assert all(0 < len(key) < 100 for key in keys)


def test_a_branch_is_found_among_more_than_a_key_returns(chain):
    assert named(chain, "Is Kofferie Branch 57 busy?") == [["b57"]]
    assert named(chain, "is kofferie wrenfield busy") == [["end"]]


def test_a_new_entity_is_found_at_once(catalogue):
    small = catalogue("a | Alderwick Inn | hotel\n> hotel | Good.")
    assert named(small, "Is the Brindlemere quiet?") == []
    fill_store(small.path, "b | Brindlemere Lodge | hotel\n> hotel | Good.")
    small.assistant.store.refresh()
    assert named(small, "Is the Brindlemere quiet?") == [["b"]]


@pytest.mark.parametrize(
    "given_name", ["grand", " grand ", "wexcombe grand hotel", "Wexcombe Grand", "The Old Lady"]
)
def test_the_callers_entity_is_an_id_a_name_a_short_form_or_an_alias(town, given_name):
    assert town.finder.resolve(given_name).id == "grand"


def test_an_ambiguous_entity_lists_the_choices(town):
    with pytest.raises(WomError, match=r"Tarvin Bistro \(tarvinb\), Tarvin Lodge \(tarvin\)"):
        town.finder.resolve("Tarvin")


@pytest.mark.parametrize("unknown", ["hotel/999", "9", "", "The Ritz", "Larchmont Towers", "Hotel"])
def test_an_unknown_entity_is_refused(town, unknown):
    with pytest.raises(UnknownEntityError, match="No entity has the id or name"):
        town.finder.resolve(unknown)


def test_an_unknown_entity_gets_suggestions(town):
    with pytest.raises(UnknownEntityError, match=r"Did you mean Jade Lotus Restaurant \(lotus\)"):
        town.finder.resolve("Jade Lot")


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("z", "zorba"),
        ("Lar", "larch"),
        ("pasta forte q", "pquay"),
        ("thist", "fig"),
        ("ondien", "ondine"),
    ],
)
def test_search_ranks_what_is_being_typed(town, typed, first):
    assert town.finder.search(typed, 3)[0].id == first


def test_search_keeps_to_its_limit(town, chain):
    assert len(chain.finder.search("koff", 7)) == len(chain.finder.search("", 7)) == 7
    assert town.finder.search("xylophone", 7) == []

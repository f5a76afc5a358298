from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordofmouth.stages.understand.filters import with_phrases
from wordofmouth.store.filters import NO_FILTERS, Filters

NEWEST = date(2017, 8, 31)


def applied(**phrases):
    return with_phrases(NO_FILTERS, phrases, lambda: NEWEST)


@pytest.mark.parametrize(
    ("phrase", "since", "until"),
    [
        ("lately", "2016-08-31", None),
        ("in the last six months", "2017-02-28", None),
        ("in the last six monhts", "2017-02-28", None),
        ("over the past 2 weeks", "2017-08-17", None),
        ("in the last year", "2016-08-31", None),
        ("last year", "2016-01-01", "2016-12-31"),
        ("since last year", "2016-01-01", None),
        ("this year", "2017-01-01", None),
        ("last month", "2017-07-01", "2017-07-31"),
        ("in 2016", "2016-01-01", "2016-12-31"),
        ("from 2016", "2016-01-01", "2016-12-31"),
        ("from 2016 onwards", "2016-01-01", None),
        ("since 2016", "2016-01-01", None),
        ("since October", "2016-10-01", None),
        ("since 5 March 2017", "2017-03-05", None),
        ("after 2015", "2016-01-01", None),
        ("before March 2017", None, "2017-02-28"),
        ("until 2016-06-15", None, "2016-06-15"),
        ("between 2015 and 2016", "2015-01-01", "2016-12-31"),
        ("from March to May 2016", "2016-03-01", "2016-05-31"),
        ("last winter", "2016-12-01", "2017-02-28"),
        ("last summer", "2016-06-01", "2016-08-31"),
        ("more than a year ago", None, "2016-08-31"),
    ],
)
def test_periods_count_back_from_the_newest_review(phrase, since, until):
    found = applied(period=phrase).to_dict()
    assert (found.get("since"), found.get("until")) == (since, until)


@pytest.mark.parametrize(
    ("phrase", "low", "high"),
    [
        ("one-star", None, "1/5"),
        ("5 star", "5/5", None),
        ("3*", "3/5", "3/5"),
        ("1 and 2 star", None, "2/5"),
        ("4+ star", "4/5", None),
        ("with 2 stars or less", None, "2/5"),
        ("rated at least 8", 8, None),
        ("rated under 6", None, 5.9),
        ("rated above 7.5", 7.6, None),
        ("rated 4/10 or lower", None, "4/10"),
        ("rated 8 out of ten or more", "8/10", None),
        ("low-rated", None, "2.5/5"),
        ("with top marks", "4/5", None),
    ],
)
def test_stars_are_out_of_five_and_a_bare_rating_is_on_the_entitys_scale(phrase, low, high):
    found = applied(rating=phrase)
    assert (found.min_rating, found.max_rating) == (low, high)


@pytest.mark.parametrize(
    ("phrase", "group"),
    [("people with kids", "family"), ("famlies", "family"), ("guests travelling alone", "solo")],
)
def test_travellers_are_one_of_the_usual_kinds(phrase, group):
    assert applied(travellers=phrase).traveller_type == group


def test_words_replace_only_the_requests_filters_of_their_own_sort():
    given = Filters.parse({"until": "2015-01-01", "min_rating": 3})
    found = with_phrases(given, {"period": "since 2016"}, lambda: NEWEST).to_dict()
    assert found == {"since": "2016-01-01", "min_rating": 3}


PIECES = (
    "last|999|0|31|2016|1999-02-31|may|winter|years|days|ago|to|since|before|/|out of|4.5|*|²|٣"
)
phrases = st.lists(st.sampled_from(PIECES.split("|")), min_size=1, max_size=6).map(" ".join)


@given(phrases, phrases)
def test_any_phrase_gives_filters_that_a_request_accepts(period, rating):
    found = applied(period=period, rating=rating)
    assert Filters.parse(found.to_dict()) == found

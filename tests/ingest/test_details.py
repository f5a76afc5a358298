"""Dates, ratings, traveller types, and the columns that mark rows."""

import csv
import datetime
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordofmouth.errors import WomError
from wordofmouth.ingest.exports import table
from wordofmouth.ingest.exports.dates import DateColumn, parse_date


@pytest.fixture
def column(write, entries):
    """Read one review for each of these cells."""

    def column(heading, *cells, **options):
        text = io.StringIO()
        rows = [[*cell.split("\t"), f"Room {n} was quiet."] for n, cell in enumerate(cells)]
        csv.writer(text).writerows([[*heading.split("\t"), "review"], *rows])
        return entries(write(text.getvalue()), **options)

    return column


@pytest.mark.parametrize(
    ("cell", "date"),
    [
        ("5 mars 2023", "2023-03-05"),
        ("Rezension aus Deutschland vom 5. Mai 2023", "2023-05-05"),
        ("12 de agosto de 2023", "2023-08-12"),
        ("2023年3月5日に日本でレビュー済み", "2023-03-05"),
        ("Sept. 3rd, 2023 10:15 PM", "2023-09-03"),
        ("Sun Mar 05 10:00:00 +0000 2023", "2023-03-05"),
        ("5-Mar-23", "2023-03-05"),
        ("2023 Mar 5", "2023-03-05"),
        ("Tue 14/03/2023", "2023-03-14"),
        ("Stayed 2 nights in March 2023", "2023-03-01"),
        ("Mar-23", "2023-03-01"),
        ("03/2023", "2023-03-01"),
        ("March 5", None),
        ("5 March 10:30", None),
        ("31/02/2023", None),
    ],
)
def test_a_date_is_read_among_words_and_in_other_languages(cell, date, column):
    entry, _ = column("date", cell, "2020-01-01")
    assert (entry.document.date, entry.unread) == (date, () if date else ("date",))


def test_an_age_in_another_language_counts_back(column):
    [entry] = column("date\tretrieved", "hace 2 semanas\t2021-01-20")
    assert entry.document.date == "2021-01-06"


@pytest.mark.parametrize(
    ("cells", "order", "cause"),
    [
        (["25-03-14", "24-11-02"], None, "the day or the year comes first"),
        (["03.04.2024", "05.06.2024"], None, "the day or the month comes first"),
        (["03/04/2024", "31/02/2024"], None, "03/04/2024 on line 2"),
        (["13/01/2024", "01/14/2024"], None, "two ways: 13/01/2024 on line 2 and 01/14/2024"),
        (["03/25/2024", "03/04/2024"], "dmy", "03/25/2024 on line 2, in which the day cannot"),
    ],
)
def test_a_date_column_that_could_be_misread_is_refused(cells, order, cause, column):
    with pytest.raises(WomError, match=cause):
        column("date", *cells, date_order=order)


@pytest.mark.parametrize(
    ("cells", "order", "dates"),
    [
        (["25-03-14", "24-11-02"], "ymd", ["2025-03-14", "2024-11-02"]),
        (["13/01/24", "05/02/24"], None, ["2024-01-13", "2024-02-05"]),
        (["3/25/2024 10:00:00"], None, ["2024-03-25"]),
        (["03.25.2024", "03.04.2024"], None, ["2024-03-25", "2024-03-04"]),
        (["13/01/2024"] * 120 + ["01/14/2024"], None, ["2024-01-13"] * 120 + [None]),
    ],
)
def test_a_date_column_is_read_one_way(cells, order, dates, column):
    assert [entry.document.date for entry in column("date", *cells, date_order=order)] == dates


@given(
    st.lists(st.dates(datetime.date(2022, 1, 1), datetime.date(2023, 12, 31)), min_size=1),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%m.%d.%Y", "%d-%m-%Y %H:%M", "%m/%d/%y", "%d %b %y"]),
)
def test_dates_are_read_rightly_or_refused(days, form):
    cells, dates = [day.strftime(form) for day in days], DateColumn()
    for line, cell in enumerate(cells):
        dates.add(cell, line)
    try:
        order = dates.order("file", None)
    except WomError:
        assert all(day.day <= 12 for day in days)
    else:
        assert [parse_date(cell, order) for cell in cells] == days


@pytest.mark.parametrize(
    ("heading", "cells", "ratings"),
    [
        (
            "rating",
            ["4,5", "Rated 4 out of 5", "FOUR", "★★★☆☆"],
            [(4.5, 5), (4, 5), (4, 5), (3, 5)],
        ),
        ("rating", ["4/10", "4/5", "80%", "#DIV/0!"], [(4, 10), (4, 5), (80, 100), (None, None)]),
        (
            "rating",
            ["5つ星のうち2.0", "5점 만점에 4", "3,0 von 5 Sternen"],
            [(2, 5), (4, 5), (3, 5)],
        ),
        ("rating", ["4", "9.6", "5"], [(4, 10), (9.6, 10), (5, 10)]),
        ("rating", ["4"] * 12 + ["9"], [(4, 5)] * 12 + [(9, 10)]),
        ("rating", ["40", "50"], [(40, 50), (50, 50)]),
        ("rating", ["40", "95"], [(40, 100), (95, 100)]),
        ("Guest_Score_Out_Of_10", ["4", "2"], [(4, 10), (2, 10)]),
        ("Rating (1-10)", ["4"], [(4, 10)]),
        ("rating\tscale", ["4\t10", "4\t5"], [(4, 10), (4, 5)]),
        (
            "rating\tsource",
            ["4\tGoogle", "4\tBooking.com", "9\tBooking.com"],
            [(4, 5), (4, 10), (9, 10)],
        ),
    ],
)
def test_a_rating_has_its_scale(heading, cells, ratings, column):
    assert [(e.document.rating, e.document.scale) for e in column(heading, *cells)] == ratings


def test_a_row_of_totals_does_not_set_the_scale(write, entries):
    first, *_ = entries(write("hotel,rating,review\nAcorn,4,Quiet room\nOak,5,Soft bed\nTotal,9,"))
    assert first.document.scale == 5


@pytest.mark.parametrize(
    ("heading", "cell", "group"),
    [
        ("Tags", "[' Business trip ', ' Solo traveler ', ' Family Room ']", "business, solo"),
        ("Tags", "Couple, Business Double Room", "couple"),
        ("Tags", "refund", None),
        ("trip type", "Family with young children", "family with young children"),
        ("trip type", "Family Suite", None),
    ],
)
def test_what_was_booked_is_no_traveller_type(heading, cell, group, column):
    assert column(heading, cell)[0].document.traveller_type == group


def standing(entry):
    return entry if isinstance(entry, str) else "deleted" if entry.deleted else "kept"


@pytest.mark.parametrize(
    ("heading", "first", "second", "mark"),
    [
        ("is_owner_reply", "false", "TRUE", "owner_reply"),
        ("author_type", "guest", "Owner", "owner_reply"),
        ("record_type", "review", "host_response", "owner_reply"),
        ("category\ttype", "hotel\treview", "hotel\treply", "owner_reply"),
        ("id\tparent_id", "7\t", "8\t7", "owner_reply"),
        ("status", "published", "Rejected", "deleted"),
        ("status", "approved", "pending", "unpublished"),
        ("is_deleted", "0", "1", "deleted"),
        ("deleted_at", "", "2024-01-01", "deleted"),
        ("published", "true", "false", "unpublished"),
        ("status", "answered", "pending", "kept"),
        ("has_reply", "false", "true", "kept"),
        ("role", "Engineer", "Owner", "kept"),
        ("traveller type", "guest", "business", "kept"),
        ("is_owner", "yes", "yes", "kept"),
        ("id\tparent_id", "7\t", "8\tP100", "kept"),
    ],
)
@pytest.mark.parametrize("sampled", [1, 10])
def test_rows_are_marked(heading, first, second, mark, sampled, column, monkeypatch):
    monkeypatch.setattr(table, "SAMPLE_ROWS", sampled)
    assert list(map(standing, column(heading, first, second))) == ["kept", mark]


def test_marks_can_be_left_out(column):
    assert standing(column("status", "spam", columns={"status": ""})[0]) == "kept"


def test_a_text_that_the_platform_has_taken_down_is_deleted(write, entries):
    gone, kept = entries(
        write("review_id,title,review\nr1,Noisy,[deleted]\nr2,,I deleted the app.")
    )
    assert (gone.deleted, gone.document.doc_id, kept.deleted) == (True, "r1", False)

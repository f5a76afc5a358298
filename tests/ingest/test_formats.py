"""The same reviews, saved in the ways that people save them, give the same store."""

import csv
import datetime
import gzip
import io
import json
import tracemalloc

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from wordofmouth.ingest.exports import json_text, streams
from wordofmouth.ingest.exports.json_rows import json_rows, lists_records

HEADER = ["hotel", "review_id", "date", "rating", "review"]
ROWS = [
    ["Café Acorn", "9007199254740993", "2024-01-31", "4.5", 'Quiet, and the "suite" cost £90.'],
    ["Café Acorn", "007", "2024-02-01", "2", "The bed was hard; we didn’t sleep.\nNever again."],
    ["Bridge Inn", "r3", "2023-12-05", "5", "Lovely staff and a great breakfast."],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def table(rows=ROWS, header=HEADER, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows([header, *rows])
    return text.getvalue()


def dated(spell):
    return table([[*r[:2], spell(datetime.date.fromisoformat(r[2])), *r[3:]] for r in ROWS])


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Summary of the year"])
    book.active.append([3])
    sheet = book.create_sheet("Data")
    for row in [["Guest reviews"], [], HEADER]:
        sheet.append(row)
    for hotel, review_id, date, rating, text in ROWS:
        sheet.append([hotel, review_id, datetime.date.fromisoformat(date), float(rating), text])
    book.save(file := io.BytesIO())
    return file.getvalue()


def parquet():
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(RECORDS), file := io.BytesIO())
    return file.getvalue()


def nested():
    return [
        {"reviews": [{k: r[k] for k in HEADER[1:]} for r in RECORDS if r["hotel"] == n], "name": n}
        for n in ("Café Acorn", "Bridge Inn")
    ]


SAVED_AS = {
    "semicolons": table(delimiter=";"),
    "tabs": table(delimiter="\t"),
    "pipes": table(delimiter="|"),
    "backslash escapes": table(doublequote=False, escapechar="\\", quoting=csv.QUOTE_ALL),
    "windows": table().replace("\n", "\r\n").encode("cp1252"),
    "byte-order mark": table().encode("utf-8-sig"),
    "utf-16": table(delimiter="\t").encode("utf-16"),
    "mojibake": table().encode().decode("cp1252"),
    "separate accents": table().replace("é", "e\u0301"),
    "capitals": table(header=[name.upper().replace("_", " ") + " " for name in HEADER]),
    "title": "Reviews\nExported:,today\n\n" + table() + ",,,,\n\n",
    "separator line": "sep=;\n" + table(delimiter=";"),
    "two files joined": table(ROWS[:1]) + table(ROWS[1:]),
    "totals": table() + "Total,,,11.5,\n",
    "decimal comma": table(delimiter=";").replace("4.5", "4,5"),
    "day first": dated(lambda day: f"{day:%d/%m/%Y}"),
    "month first": dated(lambda day: f"{day.month}/{day.day}/{day:%y} 10:30 PM"),
    "month name": dated(lambda day: f"Reviewed in the United Kingdom on {day:%d %B %Y}"),
    "time zone": dated(lambda day: f"{day}T23:30:00-08:00"),
    "serial": dated(lambda day: (day - datetime.date(1899, 12, 30)).days),
    "milliseconds": dated(lambda day: (day - datetime.date(1970, 1, 1)).days * 86_400_000),
    "gzip": gzip.compress(table().encode()),
    "json": json.dumps(RECORDS, indent=1).replace('"9007199254740993"', "9007199254740993"),
    "json lines": "\n".join(json.dumps(record | {"votes": float("nan")}) for record in RECORDS),
    "api response": {"page": 1, "data": RECORDS},
    "api pages": [{"message": "OK", "results": [record]} for record in RECORDS],
    "graphql": {"data": {"reviews": {"edges": [{"node": record} for record in RECORDS]}}},
    "records in a cell": table([[n, repr(r)] for n, r in enumerate(RECORDS)], ["n", "fields"]),
    "reviews in a cell": table(
        [[e["name"], json.dumps(e["reviews"])] for e in nested()], ["name", "reviews"]
    ),
    "reviews within entities": nested(),
    "xlsx": workbook(),
    "parquet": parquet(),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_every_way_of_saving_gives_the_same_reviews(way, write, read):
    stored = read(write(SAVED_AS[way], "export"))
    fields = ("entity_name", "doc_id", "date", "rating", "text")
    assert [[review[field] for field in fields] for review in stored] == [
        [*row[:3], float(row[3]), row[4]] for row in ROWS
    ]


@pytest.mark.parametrize(
    "content",
    [
        RECORDS,
        {"page": 1, "data": RECORDS},
        {"result": nested()[0]},
        {"a": nested()[0], "b": nested()[1]},
    ],
)
def test_json_is_read_across_chunks(content, write, entries, monkeypatch):
    path = write(json.dumps(content, indent=1), "reviews.json")
    whole = entries(path)
    for size in (1, 7, 50, 200):
        monkeypatch.setattr(json_text, "_CHUNK", size)
        assert entries(path) == whole


def test_a_long_list_within_one_object_is_not_held_in_memory(write, monkeypatch):
    monkeypatch.setattr(json_text, "_CHUNK", 1_000)
    path = write({"reviews": RECORDS * 2_000, "name": "Acorn"}, "reviews.json")
    tracemalloc.start()
    try:
        rows = json_rows(path, json_text.json_reader(path, "utf-8", lists_records))
        assert sum(row["entity.name"] == "Acorn" for _, row in rows) == 6_000
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 4
    finally:
        tracemalloc.stop()


def test_utf8_after_a_long_ascii_start(write, read, monkeypatch):
    monkeypatch.setattr(streams, "_DETECTION_BYTES", 40)
    path = write("hotel,review\nAcorn,The room was very quiet.\n東京,The bed was soft.\n")
    assert read(path)[1]["entity_name"] == "東京"


def test_tsv_without_quoting(write, read):
    path = write('product\treview\nKettle\t"Quiet" it is not\nKettle\t"Boils very fast\n')
    assert [review["text"] for review in read(path)] == ['"Quiet" it is not', '"Boils very fast']


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("hotel,review\n", "is empty"),
        ('hotel,review\nA,"Quiet room\nB,Loud room\n', "line 2: a quotation mark"),
        ("hotel,review\nA,Quiet, clean room\n", "line 2: more cells"),
        ("The room was very quiet at night.\nThe bed was much too hard.\n", "no header row"),
        ("Blue Shirt,12,too thin,negative\nBlue Shirt,12,fits very well,positive\n", "no header"),
        ("Al Reed,the room was very quiet\nBo,the bed was much too hard\n", "no header row"),
        ('{"code": 429, "message": "You have sent too many requests."}', "no reviews in it"),
        ("Acorn,5,Nice\nOak,4,The bed was hard\n", "no header row"),
        ("name,street\nAcorn,12 North Mill Street Unit 4\n", "no reviews in it"),
        ("name,price,description\nKettle,20,It boils a litre in a minute.\n", "no reviews in it"),
        ("hotel,review\nAcorn,positive\nAcorn,negative\n", "no reviews in it"),
        ("hotel,date,review\nA,01/02/2024,Quiet room\n", "01/02/2024 on line 2"),
        ("listing_id,review\n1.23457E+17,Quiet room\n", "rounded the id"),
        ('[{"review": "Quiet room"},\n{"review": "Lou', "line 2: not valid JSON"),
        ('[{"review": "Quiet room"},', "not valid JSON"),
        ('// exported today\n[{"review": "Quiet room"}]', "not valid JSON"),
        ('{"a":' * 50 + "1" + "}" * 50, "nested"),
        ('{"a":' * 50_000, "nested"),
        ('{"hotel": {"1": {"name": "A", "reviews": {"0": {}}}}}', "hotel/1 is not laid out"),
        ('{"wordofmouth": 99}', "later release"),
        ("<html><body>Sign in</body></html>", "HTML or XML"),
        (gzip.compress(table().encode())[:-20], "cut-off gzip"),
        (b"PK\x03\x04 and no more", "as a spreadsheet"),
        (b"PAR1 and no more", "damaged Parquet"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "is not text"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_file_is_refused_before_a_store_is_made(content, cause, write, refusal, tmp_path):
    assert cause in refusal(write(content))
    assert not (tmp_path / "refused.db").exists()


def test_options_settle_what_is_ambiguous(write, read):
    path = write("hotel~date~review\nМосква~01/02/2024~The room was quiet\n".encode("cp1251"))
    [review] = read(path, "--separator", "~", "--encoding", "cp1251", "--date-order", "mdy")
    assert (review["entity_name"], review["date"]) == ("Москва", "2024-01-02")


def test_a_knowledge_json_keeps_its_ids_and_sentences(write, report, assistant, tmp_path):
    from wordofmouth.store.store import Store

    reviews = {
        "4": {"traveler_type": "Couples", "sentences": {"0": "N/A", "2": "One. And two."}},
        "5": {"sentences": {"0": "N/A", "1": "The room was quiet."}},
    }
    faqs = {"4": {"question": "Pets?", "answer": "No."}}
    body = {"name": "ROSA'S BED AND BREAKFAST", "reviews": reviews, "faqs": faqs}
    report(tmp_path / "s.db", write({"hotel": {"7": body}}, "knowledge.json"))
    with Store(tmp_path / "s.db", assistant.store.encoder) as store:
        pool = store.pool("hotel/7")
    assert (pool.entity.name, pool.entity.kind) == ("Rosa's Bed and Breakfast", "hotel")
    assert [(s.doc_id, s.sentence, s.text) for s in pool.snippets] == [
        ("4", 0, "N/A"),
        ("4", 2, "One. And two."),
        ("5", 0, "N/A"),
        ("5", 1, "The room was quiet."),
        ("4", None, "Pets? No."),
    ]

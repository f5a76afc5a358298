"""Reading exports that are not in English."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordofmouth.ingest.exports.cleaning import clean_text
from wordofmouth.ingest.exports.filler import is_filler
from wordofmouth.ingest.exports.language import language_of
from wordofmouth.store.filters import traveller_groups
from wordofmouth.store.sentences import MAX_UNSPACED_CHARACTERS, sentence_spans

SHORT_ENGLISH = ["Great stay!", "ok", "Top location", "Excellent", "Absolutely magnificent"]
SPANISH = "La habitación era muy tranquila y el desayuno estaba muy bueno."


def table(*rows):
    return "\n".join(",".join(f'"{cell}"' for cell in row) for row in rows)


def languages(entries):
    return [entry.document.language for entry in entries]


def test_a_few_words_in_an_english_file_are_english_unless_plainly_not():
    english = [*SHORT_ENGLISH, "Enoyed!", "Tapas superb, paella divine", "Fab"]
    english += ["Crème brûlée divine", "Pizza al dente", "Jalapeño poppers rock"]
    assert set(map(language_of, english)) == {"en"}
    foreign = {"fr": "Très bien", "es": "Todo excelente", "de": "Das Zimmer war sehr laut"}
    foreign |= {"nl": "Het bed was goed", "zh": "位置很好", "ru": "Отличный отель"}
    assert list(map(language_of, foreign.values())) == list(foreign)


def test_a_few_words_go_by_the_rest_of_the_file(write, entries):
    spanish = [SPANISH, "Horrible", "Fenomenal", "Habitación tranquila", "Normal", "Todo ok"]
    rows = [("Sol", text) for text in spanish + SHORT_ENGLISH]
    found = entries(write(table(("hotel", "review"), *rows)))
    assert languages(found) == ["es"] * len(spanish) + ["en"] * len(SHORT_ENGLISH)


def test_a_file_of_only_a_few_words_each(write, entries):
    texts = ["Sehr gut", "Laut", "Top Lage", "Perfekt", "Alles ok", "Schmutzig", "Great stay!"]
    found = entries(write(table(("hotel", "review"), *(("Sol", text) for text in texts))))
    assert languages(found) == ["de"] * 6 + ["en"]


def test_a_language_column_settles_only_what_is_in_doubt(write, entries):
    rows = [("Fantastisch", "nl-NL"), ("Fantastisch!", "German"), ("Great stay!", "de")]
    rows += [(SPANISH, "en"), ("The room was quiet and the staff were kind to us.", "")]
    found = entries(write(table(("review", "language"), *rows)))
    assert languages(found) == ["nl", "de", "en", "es", "en"]


@pytest.mark.parametrize(
    ("fillers", "complaints"),
    [
        ("Nada|Nada que objetar|Todo perfecto", "Nada funcionaba|Nada bien|No me gustó nada|Todo"),
        ("Rien à signaler|R.A.S.|rien a redire", "Rien ne marche|Pas terrible|Pas très bien"),
        ("Nichts|Alles bestens|Es gab nichts zu bemängeln", "Nichts war gut|Kein Bad|Alles"),
        ("Niente|Nulla da segnalare|Tutto perfetto", "Niente ascensore|Non mi è piaciuto niente"),
        ("Nada a apontar|Tudo ótimo|Nada a reclamar", "Nada limpo|Não gostei de nada|Sem café"),
        ("Niets|N.v.t.|Niks op aan te merken", "Niets werkte|Geen lift|Niet goed"),
    ],
)
def test_filler_in_the_box_for_complaints(fillers, complaints):
    texts = f"{fillers}|{complaints}".split("|")
    assert [text for text in texts if is_filler(text, "disliked")] == fillers.split("|")


@pytest.mark.parametrize(
    ("reply", "guests"),
    [
        ("Respuesta del hotel: Estimado cliente, lo sentimos.", "Respuesta del hotel: ninguna."),
        ("Respuesta del propietario Hace 2 meses Vuelva.", "Respuesta del propietario: ninguna."),
        ("Réponse de l'établissement : Bonjour, désolés.", "Réponse du propriétaire : aucune."),
        ("Antwort der Unterkunft: Lieber Gast, danke.", "Keine Antwort vom Hotel, nie wieder."),
        ("Risposta della struttura: Gentile ospite, grazie.", "Risposta del titolare: nessuna."),
        ("Resposta do alojamento: Obrigado pela visita.", "A resposta do hotel foi lenta."),
        ("Reactie van het hotel: Beste gast, bedankt.", "Reactie van de eigenaar: geen."),
    ],
)
def test_an_owners_reply_is_cut_and_a_guests_words_about_one_are_kept(reply, guests):
    assert clean_text(f"Wifi 2/10.\n{reply}") == "Wifi 2/10."
    assert clean_text(f"Wifi 2/10. {guests}") == f"Wifi 2/10. {guests}"


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        (
            "Alojamiento|Nombre|País|Fecha|Puntuación|Tipo de viajero|Opinión|Respuesta",
            "5 de marzo del 2023|En pareja",
        ),
        (
            "Établissement|Auteur|Pays|Date de l'avis|Note|Type de voyageur|Avis|Réponse",
            "5 mars 2023|En couple",
        ),
        (
            "Unterkunft|Gast|Land|Datum|Bewertung|Reiseart|Kommentar|Antwort",
            "5. März 2023|Als Paar",
        ),
        (
            "Struttura|Autore|Paese|Data|Voto|Tipo di viaggio|Recensione|Risposta",
            "5 marzo 2023|In coppia",
        ),
        (
            "Alojamento|Hóspede|País|Data|Nota|Tipo de viagem|Comentário|Resposta",
            "5 de março de 2023|Casal",
        ),
        (
            "Accommodatie|Naam|Land|Datum|Cijfer|Type reiziger|Beoordeling|Reactie",
            "5 maart 2023|Stel",
        ),
    ],
)
def test_headings_dates_and_travellers(header, cells, write, entries):

    date, group = cells.split("|")
    rows = [
        ("Sol", who, "Peru", date, "8,5", group, f"{SPANISH} {who}", "Gracias por venir a vernos.")
        for who in ("Ana", "Luis")
    ]
    first, _ = entries(write(table(header.split("|"), *rows)))
    review = first.document
    assert (first.entity.name, first.author, review.text) == ("Sol", "ana", f"{SPANISH} Ana")
    assert (review.date, review.rating) == ("2023-03-05", 8.5)
    assert traveller_groups(review.traveller_type) == ["couple"]


def test_how_long_ago(write, entries):
    ages = ["una settimana fa", "een week geleden", "Editado hace una semana", "vor einer Woche"]
    rows = [(SPANISH, age, "2024-06-15") for age in ages]
    found = entries(write(table(("review", "date", "retrieved"), *rows)))
    assert {entry.document.date for entry in found} == {"2024-06-08"}


@pytest.mark.parametrize(
    ("language", "sentences", "between"),
    [
        ("zh", "房间很干净。|早餐不好吃！|位置很好", ""),
        ("zh", "房间很干净|早餐不好吃", " "),
        ("ja", "部屋は綺麗でした。|また来ます", ""),
        ("th", "ห้องสะอาดมาก|พนักงานบริการดี มาก", " "),
        ("ar", "الغرفة نظيفة.|هل الفطور جيد؟|الموقع ممتاز", " "),
        ("hi", "कमरा साफ था।|खाना अच्छा नहीं था।", " "),
        ("de", "Am 3. Mai war das Zimmer mit Balkon noch frei|Das Bad hat ca. drei Meter.", "\n"),
        ("de", "das Zimmer war laut und das Bad war klein", ""),
        ("fr", "Très bien !|M. Dupont est gentil.", " "),
        ("es", "¡Qué bien!|El Sr. Pérez fue amable.|¿Volver?", " "),
    ],
)
def test_sentences(language, sentences, between):
    text = clean_text(sentences.replace("|", between))
    assert [text[a:b] for a, b in sentence_spans(text, language)] == sentences.split("|")


@given(st.text("房间很好。，！ กดี้a1.\n", max_size=300), st.sampled_from(["zh", "th", "ar", "de"]))
def test_sentences_hold_every_letter_once(text, language):
    spans = sentence_spans(text, language)
    kept = "".join(text[start:end] for start, end in spans)
    assert list(filter(str.isalnum, kept)) == list(filter(str.isalnum, text))


def test_a_long_run_without_stops_is_cut_at_its_commas():
    text = "房间很干净而且非常安静，" * 30
    pieces = [text[start:end] for start, end in sentence_spans(text, "zh")]
    assert all(piece.endswith("，") and len(piece) <= MAX_UNSPACED_CHARACTERS for piece in pieces)


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("房间很好请联系li@example.com谢谢", "房间很好请联系[e-mail]谢谢"),
        ("我的电话是13812345678请联系，房价1200000元", "我的电话是[phone]请联系，房价1200000元"),
        ("電話０９０-１２３４-５６７８まで", "電話[phone]まで"),
        ("โทร0812345678ได้เลย", "โทร[phone]ได้เลย"),
        ("هاتفي ٠٥٠١٢٣٤٥٦٧ شكرا", "هاتفي [phone] شكرا"),
        ("Llamadme al 612345678, pedido 612345679", "Llamadme al [phone], pedido 612345679"),
        ("Soy Ana, 612 34 56 78. Cuenta de 150000", "Soy Ana, [phone]. Cuenta de 150000"),
    ],
)
def test_masking(text, masked):
    assert clean_text(text) == masked


def test_short_reviews_in_other_scripts_are_neither_empty_nor_each_other(write, read):
    texts = ["房间很好", "房间很小", "好", "कमरा साफ है", "कमरे साफ हैं", "ดี", "ดุ"]
    found = read(write(table(("hotel", "review"), *(("Sol", text) for text in [*texts, texts[0]]))))
    assert [review["text"] for review in found] == texts


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Номер был очень чистый, завтрак вкусный."),
        ("gb18030", "房间很干净，早餐很好吃。"),
        ("cp932", "部屋は綺麗でした。朝食がとても美味しかったです。"),
        ("cp1250", "Pokój był czysty, śniadanie świetne, łóżko wygodne."),
        ("cp1256", "الغرفة نظيفة والموقع ممتاز"),
        ("mac_roman", "La habitación era pequeña, pero la atención fue increíble."),
        ("cp1252", "La habitación era pequeña. ¡Qué baño!"),
        ("cp1252", "Città è più bella, però."),
        ("cp1252", "Peña charged £5"),
    ],
)
def test_a_spreadsheets_code_page(encoding, text, write, entries):
    rows = [("hotel", "review"), *[("Sol", "The room was quiet and clean.")] * 50, ("Sol", text)]
    assert entries(write(table(*rows).encode(encoding)))[-1].document.text == text

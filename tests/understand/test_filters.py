from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordofmouth.stages.understand.filters import with_phrases
from wordofmouth.store.filters import NO_FILTERS, Filters
from wordofmouth.store.lexicon import codes, language

NEWEST = date(2017, 8, 31)


def applied(code="en", given=NO_FILTERS, **phrases):
    worded = {label: (text, language(code)) for label, text in phrases.items()}
    return with_phrases(given, worded, lambda: NEWEST)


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
        ("up to 2015", None, "2015-12-31"),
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
        ("no more than 4", None, 4),
        ("up to 3 stars", None, "3/5"),
        ("not less than 8", 8, None),
        ("a perfect score", "4/5", None),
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


TRANSLATED = """
period | in the last six months | en los últimos seis meses | ces six derniers mois | in den letzten sechs Monaten | negli ultimi sei mesi | nos últimos seis meses | in de afgelopen zes maanden
period | in the last year | en el último año | depuis un an | innerhalb des letzten Jahres | nell'ultimo anno | no último ano | het afgelopen jaar
period | last year | el año pasado | l'année dernière | letztes Jahr | l'anno scorso | no ano passado | vorig jaar
period | this year | este año | cette année | dieses Jahr | quest'anno | este ano | dit jaar
period | lately | últimamente | ces derniers temps | in letzter Zeit | di recente | ultimamente | de laatste tijd
period | in 2016 | en 2016 | en 2016 | im Jahr 2016 | nel 2016 | em 2016 | in 2016
period | since 5 March 2017 | desde el 5 de marzo de 2017 | depuis le 5 mars 2017 | seit dem 5. März 2017 | dal 5 marzo 2017 | desde 5 de março de 2017 | sinds 5 maart 2017
period | before 2016 | antes de 2016 | d'avant 2016 | vor 2016 | prima del 2016 | antes de 2016 | van voor 2016
period | until June 2016 | hasta junio de 2016 | jusqu'en juin 2016 | bis Juni 2016 | fino a giugno 2016 | até junho de 2016 | tot juni 2016
period | after 2015 | después de 2015 | après 2015 | nach 2015 | dopo il 2015 | depois de 2015 | na 2015
period | last summer | el verano pasado | l'été dernier | letzten Sommer | l'estate scorsa | no verão passado | vorige zomer
period | between 2015 and 2016 | entre 2015 y 2016 | entre 2015 et 2016 | zwischen 2015 und 2016 | tra il 2015 e il 2016 | entre 2015 e 2016 | tussen 2015 en 2016
period | more than a year ago | hace más de un año | il y a plus d'un an | vor mehr als einem Jahr | più di un anno fa | há mais de um ano | meer dan een jaar geleden
rating | one-star | de una estrella | une étoile | mit einem Stern | a una stella | de uma estrela | met één ster
rating | with five stars | de cinco estrellas | cinq étoiles | mit fünf Sternen | a cinque stelle | de cinco estrelas | met vijf sterren
rating | with 2 stars or less | con 2 estrellas o menos | à 2 étoiles ou moins | mit 2 Sternen oder weniger | con 2 stelle o meno | com 2 estrelas ou menos | met 2 sterren of minder
rating | rated at least 8 | con al menos un 8 | notés au moins 8 | mit mindestens 8 | con almeno 8 | com pelo menos 8 | met minstens een 8
rating | rated above 7.5 | con una nota superior a 7,5 | avec une note supérieure à 7,5 | mit einer Note über 7,5 | con un voto superiore a 7,5 | com uma nota acima de 7,5 | met een cijfer boven de 7,5
rating | rated 4 out of 10 or lower | con 4 sobre 10 o menos | notés 4 sur 10 ou moins | mit 4 von 10 oder weniger | con 4 su 10 o meno | com 4 em 10 ou menos | met 4 van de 10 of lager
rating | low-rated | con nota baja | mal notés | schlecht bewertete | con voto basso | com nota baixa | met een laag cijfer
travellers | families | las familias | les familles | Familien | le famiglie | as famílias | gezinnen
travellers | business travellers | quienes viajan por trabajo | les voyageurs d'affaires | Geschäftsreisende | chi viaggia per lavoro | quem viaja a trabalho | zakenreizigers
travellers | in German | en alemán | en allemand | auf Deutsch | in tedesco | em alemão | in het Duits
"""  # noqa: E501


@pytest.mark.parametrize("line", TRANSLATED.strip().splitlines())
def test_a_phrase_means_the_same_in_every_language(line):
    label, english, *others = line.split(" | ")
    found = {
        code: applied(code, **{label: text})
        for code, text in zip(("es", "fr", "de", "it", "pt", "nl"), others, strict=True)
    }
    assert (meant := applied(**{label: english}))
    assert found == dict.fromkeys(found, meant)


def test_words_replace_only_the_requests_filters_of_their_own_sort():
    given = Filters.parse({"until": "2015-01-01", "min_rating": 3})
    found = applied(given=given, period="since 2016").to_dict()
    assert found == {"since": "2016-01-01", "min_rating": 3}


PIECES = (
    "last|999|0|31|2016|1999-02-31|may|winter|years|days|ago|to|since|before|/|out of|4.5|*|²|٣"
)
phrases = st.lists(st.sampled_from(PIECES.split("|")), min_size=1, max_size=6).map(" ".join)


@given(st.sampled_from(codes()), phrases, phrases)
def test_any_phrase_gives_filters_that_a_request_accepts(code, period, rating):
    found = applied(code, period=period, rating=rating)
    assert Filters.parse(found.to_dict()) == found

"""The edits that substitution offers a model, before the model has its say."""

import pytest

from termweave.morphology import morphology
from termweave.morphology.compounds import possible_joints
from termweave.repairs.candidates import Wording, candidates_for
from termweave.repairs.competitors import whole_words, with_negation

FIRST_CHOICES = """
de | Alle [Konten] sind gesperrt. | Zugang | plural | Alle Zugänge sind gesperrt.
de | Mit den [Konten] verknüpft | Zugang | plural | Mit den Zugängen verknüpft
de | Der Name der [Datei] fehlt. | Dokument | one | Der Name des Dokuments fehlt.
de | Die doppelten [Werte] | Betrag | plural | Die doppelten Beträge
de | Alte [Datei] | Kennwort | one | Altes Kennwort
de | Der auf dem Gerät angezeigte [Code] | Kennung | one | Die auf dem Gerät angezeigte Kennung
de | Öffne dein %(site)s-[Konto]. | Kennung | one | Öffne deine %(site)s-Kennung.
de | Die [passwort]freie Anmeldung | Kennwort | one | Die kennwortfreie Anmeldung
de | Du [sendest] zu viel. | schicken | one | Du schickst zu viel.
de | Ihr Benutzer[konto] ist aktiv. | Zugang | one | Ihr Benutzerzugang ist aktiv.
de | Die [Bestell]nummer fehlt. | Buchung | one | Die Buchungsnummer fehlt.
de | [Passwort] festgelegt | Kennwort | one | Kennwort festgelegt
de | Das Bild wurde nicht [gelöscht]. | entfernen | one | Das Bild wurde nicht entfernt.
de | [Löschen] Sie das Bild. | entfernen | one | Entfernen Sie das Bild.
es | Todos los [archivos] | fichero | plural | Todos los ficheros
fr | Tous les [registres] | journal | plural | Tous les journaux
fr | La règle a été [supprimée]. | effacer | one | La règle a été effacée.
es | No se pudo [eliminar]. | suprimir | one | No se pudo suprimir.
ru | Список [пользователей] | абонент | plural | Список абонентов
ru | Нет доступа к [файлу]. | документ | one | Нет доступа к документу.
ru | Перейдите на эту [страницу] | лист | one | Перейдите на этот лист
ru | Новая [страница] была создана. | лист | one | Новый лист был создан.
ru | Вход из подключённой [учётной записи] | аккаунт | one | Вход из подключённого аккаунта
ru | [Язык], который выбран | наречие | one | Наречие, которое выбрано
ru | Был [добавлен] файл. | внести | one | Был внесён файл.
ja | [ファイル]を開く | 書類 | one | 書類を開く
"""


def offered(language, marked, wording, number):
    text = marked.replace("[", "").replace("]", "")
    span = marked.index("["), marked.index("]") - 1
    return candidates_for(language).replacing(text, span, Wording(wording, True, number != "one"))


@pytest.mark.parametrize("row", FIRST_CHOICES.strip().splitlines())
def test_the_right_form_is_among_the_likeliest(row):
    *arguments, expected = row.split(" | ")
    candidates = offered(*arguments)
    assert expected in [own.text for own in candidates if own.prior == candidates[0].prior]


@pytest.mark.parametrize(
    ("language", "marked", "wording", "expected"),
    [
        ("es", "Abra la [cuenta].", "perfil", "Abra el perfil."),
        ("de", "[Code]: gib ihn ein", "Kennung", "Kennung: gib sie ein"),
        ("fr", "Ouvrez le [compte].", "fiche", "Ouvrez la fiche."),
    ],
)
def test_a_neighbour_may_take_the_gender_of_the_term(language, marked, wording, expected):
    first = offered(language, marked, wording, "one")[0]
    assert expected in [own.text for own in candidates_for(language).agreeing(first)]


@pytest.mark.parametrize(
    ("source", "replaced"), [("invalid key", "nicht gültig"), ("invalid, or not set", "gültig")]
)
def test_a_negation_that_translates_the_terms_prefix_goes_with_it(source, replaced):
    text = "Schlüssel nicht gültig"
    assert text[slice(*with_negation(text, (16, 22), source, (0, 7)))] == replaced


def test_a_compound_is_not_cut_after_the_first_letter_of_its_last_word():
    word = "Dateisynchronisierung"
    assert len("Datei") in possible_joints(morphology("de"), word)
    assert len("Dateis") not in possible_joints(morphology("de"), word)


def test_a_gloss_counts_only_as_a_whole_word_of_prose():
    text = "Bildschirm, Vorbild, Bild.png, Bild, Bild"
    spans = [(0, 4), (15, 19), (21, 25), (31, 35), (37, 41)]
    assert whole_words(text, spans, held=[(37, 41)]) == [(31, 35)]

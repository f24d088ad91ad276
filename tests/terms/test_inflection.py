"""Which forms satisfy a term. The right answers are those of each language's grammar."""

import pytest

from termweave import Glossary, Term
from termweave.terms.violations import Checker

FORMS = """
de | Konto | Alle Konten wurden gesperrt. | Konten
de | Benutzer | Das gilt nur bei den Benutzern. | Benutzern
de | Passwort | Die Passwörter stimmen nicht überein. | Passwörter
de | löschen | Der Eintrag wurde gelöscht. | gelöscht
de | löschen | Zum Löschen hier klicken | Löschen
de | Konto | Ihr Benutzerkonto ist aktiv. | konto
de | Rechnung | Die Rechnungsadresse fehlt. | Rechnungs
de | anmelden | Bitte melden Sie sich erneut an. | melden
de | anmelden | Um sich anzumelden, klicken Sie hier. | anzumelden
de | hochladen | Das Bild wurde hochgeladen. | hochgeladen
de | öffentlicher Schlüssel | Er prüft die öffentlichen Schlüssel. | öffentlichen Schlüssel
de | Frobnizierung | Alle Frobnizierungen sind fertig. | Frobnizierungen
nl | bestand | Alle bestanden zijn weg. | bestanden
nl | wachtwoord | Uw gebruikerswachtwoord is verlopen. | wachtwoord
nl | aanmelden | Meld u opnieuw aan. | Meld
fr | journal | Les journaux sont vides. | journaux
fr | supprimer | La page a été supprimée. | supprimée
fr | effacer | La page a été effacée. | effacée
fr | mot de passe | Les mots de passe diffèrent. | mots de passe
fr | utilisateur | Le nom de l'utilisateur | utilisateur
es | sesión | Las sesiones han caducado. | sesiones
es | eliminar | ¿Desea eliminarlo? | eliminarlo
es | base de datos | Hay dos bases de datos. | bases de datos
it | utente | Tutti gli utenti | utenti
it | salvare | Salva la pagina | Salva
it | eliminare | La pagina è stata eliminata. | eliminata
pt | sessão | As sessões expiraram. | sessões
pt | excluir | O arquivo foi excluído. | excluído
pl | użytkownik | Lista użytkowników | użytkowników
pl | dodać | Nie można dodawać stron. | dodawać
pl | hasło | Nie ma żadnych haseł. | haseł
cs | soubor | Chyba v souboru | souboru
cs | heslo | Seznam hesel | hesel
ru | пользователь | Список пользователей | пользователей
ru | учётная запись | Нет такой учетной записи. | учетной записи
ru | удалить | Страница удалена. | удалена
ru | вебхук | Нет вебхуков. | вебхуков
en | child | Two children | children
en | write | It was written twice. | written
ja | 消す | 項目を消しました。 | 消し
ja | 新しい | 新しくない項目 | 新しく
"""
OTHER_WORDS = """
de | Konto | Die Kontrolle fehlt.
de | Art | Der Start ist erfolgt.
de | Seite | Es läuft seit gestern.
de | speichern | Der Speicher ist voll.
de | anmelden | Bitte melden Sie sich ab.
de | anmelden | Melden Sie den Fehler an uns weiter.
de | öffentlicher Schlüssel | Der private Schlüssel ist öffentlich.
nl | bestand | De bestelling is weg.
fr | compte | Le compteur est à zéro.
es | cuenta | El cuento es largo.
es | archivo | El archipiélago
it | conto | Il contatto manca.
pt | conta | O contato falta.
pl | plik | Aplikacja działa.
cs | heslo | Veslo chybí.
ru | файл | Это профайл.
ru | страница | Это страна.
en | use | The user left.
ja | 消す | 消防に連絡する。
"""


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


def written(language, term, text, source="the word", match="inflected"):
    (found,) = Checker("en", language, match).occurrences(source, text, [term])
    return [text[start:end] for start, end in found]


@pytest.mark.parametrize(("language", "wording", "text", "form"), rows(FORMS))
def test_an_inflected_form_satisfies_a_term(language, wording, text, form):
    assert written(language, Term(wording, "word"), text) == [form]


@pytest.mark.parametrize(("language", "wording", "text"), rows(OTHER_WORDS))
def test_a_form_of_another_word_does_not(language, wording, text):
    assert not written(language, Term(wording, "word"), text)


@pytest.mark.parametrize(
    ("term", "match"),
    [
        (Term("Konto"), "inflected"),
        (Term("Konto", "account", exact=True), "inflected"),
        (Term("Konto", "account"), "word"),
    ],
)
def test_bare_and_exact_terms_stay_as_typed_and_so_does_all_under_match_word(term, match):
    assert written("de", term, "Konten, Benutzerkonto, Konto", "account", match) == ["Konto"]


@pytest.mark.parametrize(("source", "forms"), [("New User", ["Usuario"]), ("new user", [])])
def test_a_capital_counts_where_the_source_has_one(source, forms):
    assert written("es", Term("usuario", "user"), "Nuevo Usuario", source) == forms


def test_a_forbidden_wording_is_found_in_any_form():
    term, text = Term("Zugang", "account", "Konto"), "Der Zugang und alle Benutzerkonten"
    (violation,) = Checker("en", "de").violations("The account", text, [term])
    assert (violation.kind, text[slice(*violation.span)]) == ("forbidden", "konten")


@pytest.mark.parametrize(
    ("translation", "kinds"),
    [
        ("Öffnen Sie die Datei und speichern Sie die Datei.", []),
        ("Öffnen Sie die Datei und speichern Sie sie.", []),
        ("Datei öffnen und speichern.", []),
        ("Öffnen Sie die Datei und speichern Sie das Dokument.", ["competing"]),
    ],
)
def test_a_second_mention_may_be_a_pronoun_but_not_another_word(translation, kinds):
    source, terms = "Open the file and save the file.", [Term("Datei", "file")]
    assert [v.kind for v in Checker("en", "de").violations(source, translation, terms)] == kinds


@pytest.mark.parametrize(
    ("languages", "entry", "source", "is_found"),
    [
        ("en,de", "delete,löschen", "It was deleted.", True),
        ("en,de", "write,schreiben", "It was written.", True),
        ("en,de", "use,verwenden", "The user left.", False),
        ("en,de", "order,Bestellung", "Items are ordered by date.", False),
        ("en,de", "change,ändern", "Commit pending changes.", False),
        ("en,de", "change,ändern", "It changes.", True),
        ("de,en", "Konto,account", "Alle Konten sind gesperrt.", True),
        ("ru,en", "учётная запись,account", "Нет учётной записи.", True),
        ("fr,en", "mot de passe,password", "Les mots de passe", True),
        ("ja,en", "消す,erase", "項目を消しました。", True),
        ("ja,en", "読み込む,load", "項目を読み込んだ。", True),
        ("ja,en", "消す,erase", "消防に連絡する。", False),
    ],
)
def test_an_inflected_source_word_finds_its_entry(tmp_path, languages, entry, source, is_found):
    (tmp_path / "g.csv").write_text(f"{languages}\n{entry}\n")
    glossary = Glossary.load(tmp_path / "g.csv", *languages.split(","))
    assert bool(glossary.terms(source)) == is_found


def test_the_exact_column_and_do_not_translate_keep_an_entry_as_typed(tmp_path):
    entries = ["en,de,Exact", "account,Konto,yes", "user,Benutzer,", "Server,do not translate,"]
    (tmp_path / "g.csv").write_text("\n".join(entries))
    source = "The accounts of the users of the Server"
    terms = Glossary.load(tmp_path / "g.csv", "en", "de").terms(source)
    found = Checker("en", "de").violations(source, "Konten von Benutzern des Servers", terms)
    assert [violation.term.text for violation in found] == ["Konto", "Server"]

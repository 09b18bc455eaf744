"""Exports as quiz tools lay them out. The look-alikes are model-written, with invented names."""

import zipfile

import pytest
from marking import grid, marks, run
from paths import DATA

from mcts_cpu import InputError
from mcts_cpu.marking.homework import role_of
from mcts_cpu.problems.file import File

EXPORTS = DATA / "exports"
CLASSES = sorted(path.name for path in EXPORTS.iterdir() if not path.name.startswith("key"))


@pytest.mark.parametrize("key", ["key_numbers.csv", "key_text.csv"])
@pytest.mark.parametrize("name", CLASSES)
def test_each_export_gives_the_same_marks(name, key, tmp_path):
    run(EXPORTS / name, "--key", EXPORTS / key, "--out", tmp_path / "out.xlsx")
    assert grid(tmp_path / "out.xlsx") == {
        "Pupil One": "✓ ✓ ✓",
        "Pupil Two": "✗ ✓ ✓",
        "Pupil Three": "✓ ✗ –",
    }


@pytest.mark.parametrize("name", CLASSES)
def test_the_key_of_another_quiz_is_refused(name):
    with pytest.raises(InputError, match="does not fit .*'Work out 9 x 14.'"):
        run(EXPORTS / name, "--key", EXPORTS / "key_of_another_quiz.csv")


@pytest.mark.parametrize("path", sorted(EXPORTS.iterdir()), ids=lambda path: path.name)
def test_a_key_is_told_from_a_class_by_its_content(path):
    role = role_of(File("upload" + path.suffix, path.read_bytes()))
    assert role == ("key" if path.name.startswith("key") else "class")


def test_the_working_in_a_box_is_checked():
    rows = marks(EXPORTS / "working_boxes.csv", "--key", EXPORTS / "key_numbers.csv")
    assert [step["text"] for step in rows[3]["steps"]] == ["13 x 6 = 68", "68"]
    assert (rows[3]["error_step"], rows[3]["certainty"]) == (1, "proven")


# In these, {1} and {2} stand for a pupil's answers, and {w1} and {w2} for the working.
PUPILS = [
    {"first": "Ana", "last": "Ruiz", 1: "63", 2: "5", "w1": "7 x 9 = 63", "w2": "40 : 8 = 5"},
    {"first": "Bo", "last": "Lind", 1: "64", 2: "5", "w1": "7 x 9 = 64", "w2": "40 : 8 = 5"},
    {"first": "Cy", "last": "Roth", 1: "63", 2: "6", "w1": "70 - 7 = 63", "w2": "40 : 8 = 6"},
]
NAME, MAIL, TIME = "{first} {last}", "{first}@example.org", "04.03.2025 09:10:00"
LAYOUTS = {
    "German Moodle": f"Nachname={{last}}|Vorname={{first}}|E-Mail-Adresse={MAIL}|Status=Beendet"
    "|Verbrauchte Zeit=3 Minuten 2 Sekunden|Bewertung/2,00=1,00|F 1 /1,00=1,00|F 2 /1,00=0,00"
    "|Antwort 1={1}|Antwort 2={2}",
    "French Moodle": f"Nom de famille={{last}}|Prénom={{first}}|Adresse de courriel={MAIL}"
    "|Note/10,00=5,00|Question 1=Calculer 7 x 9.|Réponse 1={1}|Bonne réponse 1=63"
    "|Question 2=Calculer 40 : 8.|Réponse 2={2}|Bonne réponse 2=5",
    "Spanish Moodle": f"Apellido(s)={{last}}|Nombre={{first}}|Dirección de correo={MAIL}"
    "|Calificación/2,00=2,00|Respuesta 1={1}|Respuesta correcta 1=63|Respuesta 2={2}"
    "|Respuesta correcta 2=5",
    "Finnish Moodle": f"Etunimi={{first}}|Sukunimi={{last}}|Sähköposti={MAIL}|Tila=Palautettu"
    "|Arvosana/2,00=1,00|Tehtävä 1=Laske 7 x 9.|Vastaus 1={1}"
    "|Tehtävä 2=Laske 40 : 8.|Vastaus 2={2}",
    "Canvas with a survey": f"name={NAME}|id=7|section=Year 8|attempt=1"
    "|5501: Which set are you in?=2|0.0=0.0|5502: Work out 7 x 9.={1}|2.0=2.0"
    "|5503: Share 40 among 8.={2}|1.0=1.0|n correct=2|score=3.0",
    "Canvas with short ids": f"name={NAME}|11: Work out 7 x 9.={{1}}|1=1|12: Halve 10.={{2}}|1=0",
    "German Forms": f"ID=1|Startzeit={TIME}|E-Mail=anonym|Name=|Gesamtpunktzahl=2"
    f"|Wie heißt du?={NAME}|Punkte – Wie heißt du?=|Berechne 7 x 9.={{1}}"
    "|Punkte – Berechne 7 x 9.=1|Feedback – Berechne 7 x 9.=|Berechne 40 : 8.={2}"
    "|Punkte – Berechne 40 : 8.=1",
    "Polish Google": f"Sygnatura czasowa={TIME}|Wynik=1 / 2|Klasa=8b|Imię i nazwisko={NAME}"
    "|Oblicz 7 x 9.={1}|Oblicz 7 x 9. [Wynik]=1.00 / 1|Oblicz 40 : 8.={2}|Uwagi=brak",
    "out of order": f"Name={NAME}|Response 2={{2}}|Response 1={{1}}",
    "name last": f"Timestamp={TIME}|Work out 7 x 9.={{1}}|Rate this from 1 to 5=5"
    f"|Share 40 among 8.={{2}}|Who are you?={NAME}",
    "no digit in a question": f"Name={NAME}|Which set are you in?=2|What is seven nines?={{1}}"
    "|How sure are you (1 = not, 5 = very)?=3|Share 40 among 8.={2}|Any comments?=No",
    "numbered fields": f"1. Your name={NAME}|2. Which set are you in?=2|3. Work out 7 x 9.={{1}}"
    "|4. Share 40 among 8.={2}",
    "Spanish working": f"Nombre={NAME}|Calcula 7 x 9.={{1}}|Procedimiento={{w1}}"
    "|Calcula 40 : 8.={2}|Procedimiento2={w2}",
    "numbered working": f"Name={NAME}|Berechne 7 x 9.={{1}}|Rechenweg 1={{w1}}"
    "|Berechne 40 : 8.={2}|Rechenweg 2={w2}",
    "working first": f"Name={NAME}|Working={{w1}}|Work out 7 x 9.={{1}}|Working={{w2}}"
    "|Share 40 among 8.={2}",
    "working at the end": f"Name={NAME}|Q1={{1}}|Q2={{2}}|Working for Q1={{w1}}|Q2 working={{w2}}",
    "answer boxes": f"Name={NAME}|Work out 7 x 9. Show your working.={{w1}}|Final answer={{1}}"
    "|Share 40 among 8. Show your working.={w2}|Final answer={2}",
    "series of both": f"Name={NAME}|Q1 working={{w1}}|Q1 answer={{1}}|Q2 working={{w2}}"
    "|Q2 answer={2}",
    "foreign series of both": f"Name={NAME}|Rechenweg 1={{w1}}|Ergebnis 1={{1}}"
    "|Rechenweg 2={w2}|Ergebnis 2={2}",
}
KEY = [["question", "answer"], [1, 63], [2, 5]]


def table(layout):
    header, forms = zip(*(each.rsplit("=", 1) for each in layout.split("|")), strict=True)
    named = [{str(name): text for name, text in pupil.items()} for pupil in PUPILS]
    return [header, *([f.format("", p["1"], p["2"], **p) for f in forms] for p in named)]


@pytest.mark.parametrize("delimiter", ",;")
@pytest.mark.parametrize("layout", LAYOUTS)
def test_columns_are_found_by_structure_and_content(save, tmp_path, layout, delimiter):
    export = save("e.csv", table(LAYOUTS[layout]), delimiter)
    rows = marks(export, "--key", save("key.csv", KEY), "--out", tmp_path / "out.xlsx")
    assert grid(tmp_path / "out.xlsx") == {"Ana Ruiz": "✓ ✓", "Bo Lind": "✗ ✓", "Cy Roth": "✓ ✗"}
    assert (rows[2]["steps"][0]["text"] == "7 x 9 = 64") is ("{w1}" in LAYOUTS[layout])


def test_a_row_of_averages_is_no_pupil_but_an_absentee_is(save):
    rows = table(LAYOUTS["German Moodle"])
    rows.append(["Voss", "Di", "di@example.org", "Nie abgegeben", *"------"])
    rows.append(["Gesamtdurchschnitt", "", "", "", "", "1,33", "0,67", "0,67", "", ""])
    found = marks(save("e.csv", rows), "--key", save("key.csv", KEY))
    assert [(row["id"], row["status"]) for row in found[6:]] == [
        ("Di Voss, Q1", "blank"),
        ("Di Voss, Q2", "blank"),
    ]


@pytest.mark.parametrize(
    ("row", "pupils"),
    [
        (["", "cm²", "(km/h)"], ["Ana"]),
        (["", "in £", "%"], ["Ana"]),
        (["Units", "sweets", "m^3"], ["Ana"]),
        (["Marks available", 2, 3], ["Ana"]),
        (["Max", "cm", "kg"], ["Max", "Ana"]),
        (["", "63 cm", "kg"], ["Row 2", "Ana"]),
    ],
)
def test_a_row_of_units_or_of_marks_is_no_pupil(save, row, pupils):
    export = save("e.csv", [["Name", "Q1", "Q2"], row, ["Ana", 63, 5]])
    found = marks(export, "--key", save("key.csv", KEY))
    assert [each["id"] for each in found[::2]] == [f"{name}, Q1" for name in pupils]


def test_each_pupil_of_a_random_question_has_its_own_right_answer(save):
    header = ["Name", "Question 1", "Response 1", "Right answer 1"]
    rows = [["A", "Work out 7 x 9.", 63, 63], ["B", "Work out 6 x 9.", 54, 54]]
    export = save("e.csv", [header, *rows, ["C", "Work out 6 x 9.", 63, 54]])
    for key in [], ["--key", save("key.csv", KEY[:2])]:
        found = [(row["id"], row["answer_correct"]) for row in marks(export, *key)]
        assert found == [("A, Q1", True), ("B, Q1", True), ("C, Q1", False)]


@pytest.mark.parametrize(
    ("layout", "key", "cause"),
    [
        ("Q1={1}|Q2={2}", [[1, 63]], "the key lacks question 2"),
        ("Q1={1}|Q2={2}", [[1, 63], [2, 5], [3, 9]], "was not asked question 3"),
        ("Q1={1}|Q2={2}", [[1, 5], [2, 63]], "unclear whether the key's question 1 is"),
        ("Q1={1}|Q2={2}", [[1, 12], [2, 40]], "nobody answered 12 for question 1"),
        ("Add 60 and 3.={1}|Halve 10.={2}", [[1, 63]], "has 1 question, .* asked 2"),
        ("Add 60 and 3.={1}|Comments, please=No", [[1, 63], [2, 5]], "unclear whether 'Comments"),
        ("Add 60 and 3.={1}|Sides={2}|Corners={2}", [[1, 63], [2, 5]], "which of 'Sides', 'Corn"),
        ("Area of a 7 by 9 field={1}", [["Perimeter of a 7 by 9 field", 32]], "the key has 'Per"),
        ("Perimeter of a 7 by 9 yard={1}", [["Size of a 7 by 9 yard", 64]], "the key has 'Size"),
        ("Solution={w1}|Answer={1}", [[1, 63]], "no 'problem' column"),
        ("Work out 7 x 9.={1}", [["Work out 7 + 9.", 16]], "the key has 'Work out 7 \\+ 9"),
        ("Eka 1={1}|Toka 1=70|Eka 2={2}|Toka 2=80", [[1, 63], [2, 5]], "'Eka 1' or 'Toka 1'"),
    ],
)
def test_what_is_unclear_or_different_is_refused_by_name(save, layout, key, cause):
    export = save("e.csv", table(f"Name={NAME}|{layout}"))
    with pytest.raises(InputError, match=cause):
        run(export, "--key", save("key.csv", [KEY[0], *key]))


def test_an_archive_must_hold_one_file(tmp_path):
    with zipfile.ZipFile(tmp_path / "two.zip", "w") as archive:
        for name in "a.csv", "b.csv", "__MACOSX/._a.csv":
            archive.writestr(name, "Name,Q1\nA,1\n")
    with pytest.raises(InputError, match="holds 2 files"):
        run(tmp_path / "two.zip")
    (tmp_path / "text.zip").write_text("Name,Q1\nA,1\n")
    with pytest.raises(InputError, match="not a readable zip archive"):
        run(tmp_path / "text.zip")

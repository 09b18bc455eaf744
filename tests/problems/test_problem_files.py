import datetime
import json
import subprocess
import sys

import openpyxl
import pyarrow
import pytest
from pyarrow import parquet

from mcts_cpu.core.reading import Selection
from mcts_cpu.errors import InputError
from mcts_cpu.problems import Problem, load_problems, select_problems
from mcts_cpu.problems.cells import csv_safe

FIRST, SECOND = "Zoë has 3, 4; or 5 apples?", "Сколько будет 半 of 1?"
EXPECTED = (Problem("1", FIRST, "12"), Problem("2", SECOND, "1/2"))
RECORDS = [{"problem": FIRST, "answer": "12"}, {"problem": SECOND, "answer": "1/2"}]
CSV = f'problem,answer\n"{FIRST}",12\n{SECOND},1/2\n'
JSONL = "".join(json.dumps(record) + "\n" for record in RECORDS)


@pytest.fixture
def load(tmp_path):
    def load(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_problems(str(path), **options).problems

    return load


@pytest.fixture
def load_book(tmp_path):
    def load_book(book, **options):
        book.save(tmp_path / "set.xlsx")
        return load_problems(str(tmp_path / "set.xlsx"), **options).problems

    return load_book


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


SAVED_FORMS = {
    "clean.csv": CSV,
    "windows.CSV": "\ufeff" + CSV.replace("\n", "\r\n"),
    "semicolons.csv": f'Question ;ANSWER;\n"{FIRST}";12;\n\n;;\n{SECOND}; 1/2;\n;;\n',
    "title.csv": f"Questions,\nWeek 3, with answers\n\n{CSV}",
    "hint.csv": f"sep=,\n{CSV}",
    "tabs.tsv": f"answer\tproblem\n12\t{FIRST}\n1/2\t{SECOND}",
    "pasted.csv": CSV.replace("ë ", "e\u0308\u00a0"),
    "clean.jsonl": JSONL,
    "windows.jsonl": "\ufeff" + JSONL.replace("\n", "\r\n\r\n"),
    "numeric.jsonl": JSONL.replace('"12"', "12.0"),
    "mixed.jsonl": JSONL.replace("problem", "Question", 1),
    "lines.json": JSONL,
    "list.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"title": "Week 3", "problems": RECORDS}),
}


@pytest.mark.parametrize("name", SAVED_FORMS)
def test_a_file_as_people_save_it_gives_the_same_problems(load, name):
    assert load(name, SAVED_FORMS[name]) == EXPECTED


def test_parquet_is_read_and_named_by_its_stem(tmp_path):
    parquet.write_table(pyarrow.Table.from_pylist(RECORDS), tmp_path / "week 3.parquet")
    loaded = load_problems(str(tmp_path / "week 3.parquet"))
    assert (loaded.name, loaded.problems, loaded.warning) == ("week 3", EXPECTED, None)


@pytest.mark.parametrize("name, head", [("set.txt", ""), ("set.csv", "problem\n")])
def test_problems_alone_keep_their_commas_and_have_no_answer(load, name, head):
    assert load(name, f"{head}{FIRST}\n\n{SECOND}\n") == (
        Problem("1", FIRST, None),
        Problem("2", SECOND, None),
    )


def test_answers_stay_as_typed(load):
    problems = load("set.csv", 'problem,answer\na,007\nb,"1,000"\nc,NA\nd,0\ne,\n')
    assert [problem.answer for problem in problems] == ["007", "1,000", "NA", "0", None]


@pytest.mark.parametrize(
    "record, answer",
    [
        ({"answer": "2 + 3 = <<2+3=5>>5\n#### 1,005"}, "1,005"),
        ({"solution": r"Not \boxed{1} but \boxed{\frac{1}{2}}."}, r"\frac{1}{2}"),
        ({"solution": "So 7.\n#### 7\n"}, "7"),
        ({"solution": "#### Step 1\nAdd."}, None),
        ({"solution": r"\boxed{1}", "answer": 0}, "0"),
        ({"answer": "N/A"}, None),
        ({"answer": 1e-7}, "0.0000001"),
    ],
)
def test_the_answer_comes_from_its_column_or_else_the_solution(load, record, answer):
    assert load("set.jsonl", json.dumps({"question": "q", **record}))[0].answer == answer


def test_missing_and_repeated_ids_become_distinct(load):
    problems = load("set.csv", "Unique ID,problem\nx,a\nx,b\n,c\n3,d\nx-2,e\n")
    assert [problem.id for problem in problems] == ["x", "x-3", "3-2", "3", "x-2"]


def test_columns_can_be_named(load):
    text = "Blatt 1\nNr;Aufgabe;Lösung;type;level\nA;Was?;4;Algebra;Level 2\n"
    options = {"problem_column": "aufgabe", "answer_column": "LÖSUNG", "id_column": "Nr"}
    assert load("set.csv", text, **options) == (Problem("A", "Was?", "4", "Algebra", 2),)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_refused_until_it_is_named(load, encoding):
    content = "problem\nZoë?\n".encode(encoding)
    with pytest.raises(InputError, match=r"set.csv, row \d: .* not UTF-8 .* --encoding"):
        load("set.csv", content)
    assert load("set.csv", content, encoding=encoding)[0].text == "Zoë?"


@pytest.mark.parametrize(
    "name, content, options, message",
    [
        ("a.csv", "", {}, "a.csv is empty"),
        ("a.jsonl", "\n \n", {}, "a.jsonl is empty"),
        ("a.xlsx", "", {}, "a.xlsx is empty"),
        ("a.csv", "problem,answer\n", {}, "empty below its header"),
        ("a.csv", "problem,answer\na,1\n\n,2\n", {}, "a.csv, row 4: the problem is empty"),
        ("a.csv", "problem,answer\na,1,000\n", {}, "row 2: more cells than the header"),
        ("a.csv", 'problem,answer\n"a,1\nb,2\n', {}, "row 2: a double quote is unclosed"),
        ("a.csv", "problem,answer\na,#DIV/0!\n", {}, "row 2: .* spreadsheet error #DIV/0!"),
        ("a.csv", "task;result\na;1\n", {}, "among 'task', 'result'; .* --problem-column"),
        ("a.csv", "problem,question\na,b\n", {}, "row 2: the columns .* --problem-column"),
        ("a.csv", CSV, {"answer_column": "gold"}, "no 'gold' column"),
        ("a.csv", CSV, {"encoding": "klingon"}, "not a known text encoding"),
        ("a.csv", CSV, {"split": "test"}, "--split is for data sets on the Hub"),
        ("a.csv", CSV, {"sheet": "One"}, "--sheet is for XLSX"),
        ("a.jsonl", JSONL + '{"problem": "cut', {}, "row 3: not valid JSON"),
        ("a.jsonl", JSONL + "[1]", {}, "row 3: expected"),
        ("a.jsonl", '{"problem": "a", "answer": [[1], 2]}', {}, "row 1: expected text"),
        ("a.json", "[" * 5000, {}, "too deeply nested"),
        ("a.txt", "x" * 20_001, {}, "row 1: .* the limit is 20,000"),
        ("a.xlsx", CSV, {}, "not a readable XLSX workbook"),
        ("a.parquet", CSV, {}, "not a readable Parquet file"),
        ("a.ods", CSV, {}, "unknown kind of file"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_gets_one_line_that_names_the_cause(load, name, content, options, message):
    with pytest.raises(InputError, match=message) as raised:
        load(name, content, **options)
    assert "\n" not in str(raised.value)


def test_a_missing_file_is_not_looked_for_on_the_hub():
    with pytest.raises(InputError, match="missing.csv: no such file$"):
        load_problems("sets/missing.csv")


def test_a_workbook_is_read_past_its_notes_title_and_margin(load_book):
    book = workbook(["Week 3"], [], [None, "Question", "Answer"], [None, FIRST, 12], [])
    book.active.append([None, SECOND, "1/2"])
    book.create_sheet("Notes", 0).append(["Read me"])
    assert load_book(book) == EXPECTED


@pytest.mark.parametrize(
    "value, number_format, typed",
    [
        (0.5, "# ?/?", "1/2"),
        (7, "000", "007"),
        (1000, "#,##0", "1,000"),
        (0.07, "0%", "7%"),
        (0.1 + 0.2, "General", "0.3"),
        (2.345, "0.0", "2.345"),
    ],
)
def test_a_formatted_number_is_read_as_typed(load_book, value, number_format, typed):
    book = workbook(["problem", "answer"], ["a", value])
    book.active["B2"].number_format = number_format
    assert load_book(book)[0].answer == typed


@pytest.mark.parametrize(
    "value, cause",
    [(datetime.date(2026, 1, 2), "date"), ("#DIV/0!", "error"), ("=1+1", "no saved value")],
)
def test_a_garbled_cell_is_refused_only_where_it_is_used(load_book, value, cause):
    assert load_book(workbook(["problem", "due"], ["a", value]))[0].text == "a"
    with pytest.raises(InputError, match=f"row 2: cell B2 .*{cause}"):
        load_book(workbook(["problem", "answer"], ["a", value]))


def test_two_sheets_of_problems_need_a_choice(load_book):
    book = workbook(["problem"], ["a"])
    book.copy_worksheet(book.active).title = "Later"
    book["Later"]["A2"] = "b"
    with pytest.raises(InputError, match="'Sheet', 'Later'; choose one with --sheet"):
        load_book(book)
    assert load_book(book, sheet="later")[0].text == "b"


MANY = [
    Problem(str(at), "?", None, ("Algebra", "Number Theory")[at % 2], at % 5) for at in range(20)
]


def test_a_larger_n_extends_a_shuffled_selection():
    few, more = (select_problems(MANY, Selection(n=n, offset=2, shuffle=True), 1) for n in (4, 9))
    assert more[:4] == few != MANY[2:6]
    assert few != select_problems(MANY, Selection(n=4, offset=2, shuffle=True), 2)


def test_filters_apply_before_the_offset():
    chosen = select_problems(MANY, Selection(offset=1, subject=["number_theory"], level=[1, 2]))
    assert [problem.id for problem in chosen] == ["7", "11", "17"]


@pytest.mark.parametrize(
    "options, message",
    [
        ({"n": 21}, "there are 20 problems"),
        ({"n": 11, "subject": ["algebra"]}, "there are 10 problems"),
        ({"n": 5, "offset": 18}, "2 after --offset 18"),
        ({"offset": 20}, "leaves nothing"),
        ({"n": 0}, "at least 1"),
        ({"offset": -1}, "at least 0"),
        ({"subject": ["Algebra", "Art"]}, "'Art' matches no problem: there are 'Algebra'"),
    ],
)
def test_an_impossible_selection_says_what_there_is(options, message):
    with pytest.raises(InputError, match=message):
        select_problems(MANY, Selection(**options))


def test_only_text_that_would_run_as_a_formula_is_escaped():
    for text in ("=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t1"):
        assert csv_safe(text) == f"'{text}"
    for text in ("-5", "-2,5", "1+1=2", ""):
        assert csv_safe(text) == text


def test_importing_the_package_loads_no_file_library():
    libraries = "{'datasets', 'openpyxl', 'pyarrow', 'huggingface_hub'}"
    code = f"import sys, mcts_cpu.problems; print({libraries} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("separator", "others", "typed", "answer"),
    [
        (";", ["12,5"], "1.545", "1545"),
        (";", ["1.234,5"], "-1.545.000", "-1545000"),
        ("\t", ["0,125"], "1.545", "1545"),
        (";", ["12,5"], "0.125", "0.125"),
        (";", ["12,5", "2.5"], "1.545", "1.545"),
        (";", ["1,000"], "1.545", "1.545"),
        (";", ["7"], "3.142", "3.142"),
        (",", ['"2,5"'], "1.545", "1.545"),
    ],
)
def test_a_point_groups_thousands_only_among_decimal_commas(load, separator, others, typed, answer):
    rows = [("problem", "answer"), *(("How many?", each) for each in [typed, *others])]
    assert load("set.csv", "\n".join(map(separator.join, rows)))[0].answer == answer

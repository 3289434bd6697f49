"""Separators, headers, titles and the other ways in which one table can be written down."""

import csv
import io
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nnviz.data.load import load
from nnviz.errors import InputError

ROWS = [f"{i}.5,{1000 + 37 * i},{'né' if i % 2 else 'oui'}" for i in range(8)]
HEADER = "size,weight,kind"
CLEAN = "\n".join([HEADER, *ROWS, ""])
NUMBERS = [[i + 0.5, 1000 + 37 * i] for i in range(8)]


def each_cell(pattern, separator=","):
    lines = (separator.join(map(pattern.format, line.split(","))) for line in CLEAN.splitlines())
    return "\n".join(lines)


def with_line(position, line):
    lines = CLEAN.splitlines()
    return "\n".join([*lines[:position], line, *lines[position:], ""])


RESAVINGS = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "runs of spaces": each_cell("{:>9}", ""),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "spaces around cells": each_cell(" {} "),
    "single quotes": each_cell("'{}'"),
    "quotes after spaces": each_cell('"{}"', ", "),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "doubled carriage returns": CLEAN.replace("\n", "\r\r\n"),
    "thousands": CLEAN.replace(",", ";").replace(".", ",").replace(";1", ";1."),
    "money": CLEAN.replace(",1", ",$1"),
    "Excel's separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "titles": "Survey, by the lab\nMay 2024,,\n\n" + CLEAN,
    "grouped header": "body,,\n" + CLEAN,
    "NumPy's header": "# " + CLEAN,
    "ARFF-like comments": "% a, b, c\n" * 20 + CLEAN,
    "pages of comments": "% a remark\n" * 300 + CLEAN,
}


@pytest.mark.parametrize("text", RESAVINGS.values(), ids=RESAVINGS)
def test_a_resaved_file_gives_the_clean_files_result(text):
    data = load(text.encode())
    assert [column.name for column in data.columns] == ["size", "weight", "kind"]
    assert data.numbers.tolist() == NUMBERS
    assert data.classes == ("né", "oui")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings_are_read_and_a_legacy_one_is_named(encoding):
    data = load(CLEAN.replace("né", "Café crème").encode(encoding))
    assert (data.columns[0].name, data.classes) == ("size", ("Café crème", "oui"))
    assert ("cp1252" in data.headline) == (encoding == "cp1252")


@pytest.mark.parametrize(
    ("position", "line", "reason"),
    [
        (1, "cm,kg,", "units"),
        (1, "-,-,-", "units"),
        (4, "", "empty"),
        (4, ",,", "empty"),
        (4, HEADER, "repeated header"),
        (4, "\ufeff" + HEADER, "repeated header"),
        (4, "Second batch,,", "title"),
        (4, "# checked, twice, by hand", "comment"),
        (4, "1.5,2", "fewer cells"),
        (4, "1.5,2,oui,4", "more cells"),
        (9, "Total,9036,", "totals"),
        (9, "32,9036,", "totals"),
        (9, "4,1129.5,Average", "totals"),
        (9, "Source: the lab", "title"),
    ],
)
def test_a_row_that_is_no_data_is_skipped_and_listed(position, line, reason):
    data = load(with_line(position, line).encode())
    assert data.numbers.tolist() == NUMBERS
    [(number, change, _, why, _)] = data.changes
    assert (number, change) == (position + 1, "row skipped")
    assert reason in why
    assert "1 line skipped" in data.headline


def test_a_named_row_whose_values_are_all_missing_is_data():
    data = load(b"country,a,b\nChad,1,2\nAndorra,NA,NA\nPeru,3,4\nFiji,5,6\n")
    assert (data.rows, len(data.changes)) == (4, 0)


def test_line_numbers_count_blank_lines_and_quoted_line_breaks():
    data = load(b'Title\na,b\n1,"x\ny"\n\n2,z\n3,z\noops,z\n4,z\n', label=False)
    assert data.lines.tolist() == [3, 6, 7, 8, 9]
    assert data.changes.frame().to_numpy().tolist()[-1] == [
        *(8, "cell blanked", "a", "not a finite number", "oops")
    ]


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("0,1,2\n5,3,1\n4,2,9\n", ["0", "1", "2"], 2),
        ("1,2,3\n4,5,6\n", ["column_1", "column_2", "column_3"], 2),
        ("land,2019,2020\nChad,1.5,2\nPeru,3,4\n", ["land", "2019", "2020"], 2),
        ("red,big\nred,small\nblue,big\n", ["column_1", "column_2"], 3),
        ("hue,size\nred,small\nblue,big\n", ["hue", "size"], 2),
        ("a,b\nx,1,2\ny,3,4\n", ["column_1", "a", "b"], 2),
        ("a,b\n1,2,\n3,4,\n", ["a", "b", "column_3"], 2),
        ("a,b,\n1,2\n3,4\n", ["a", "b", "column_3"], 2),
        ("a,a,,a_2\n1,2,3,4\n", ["a", "a_3", "column_3", "a_2"], 1),
        ("height\n1.5\n2.5\n", ["height"], 2),
        ("?,2,x\n1,3,y\n4,5,x\n", ["column_1", "column_2", "column_3"], 3),
    ],
)
def test_headers(text, names, rows):
    data = load(text.encode())
    assert ([column.name for column in data.columns], data.rows) == (names, rows)


@pytest.mark.parametrize("title", ["Made by me, today", "Made by,me,", "@attribute kind {p,q,r}"])
def test_a_title_with_commas_is_no_header(title):
    words = load(f"{title}\nhue,size,kind\n".encode() + b"red,big,p\nblue,small,q\n" * 15)
    assert (words.rows, words.classes) == (30, ("p", "q"))


def test_rows_may_stop_short_of_a_header_whose_last_columns_are_mostly_empty():
    data = load(b"a,b,c,d\n1,2\n3,4\n5,6,7,8\n9,1\n")
    assert [column.missing for column in data.columns] == [0, 0, 3, 3]


def test_decimal_commas_that_cut_cells_in_two_are_refused():
    with pytest.raises(InputError, match="2 names, but the rows have 4 cells"):
        load(b"a,b\n1,5,2,5\n3,5,4,5\n")


def test_subtotals_are_skipped_and_a_rating_called_average_is_kept():
    part = b"p,1,2\nAverage,3,5\n" * 10
    data = load(b"kind,a,b\n" + (part + b"Total,40,70\n") * 2)
    assert (data.rows, data.changes.frame()["line"].tolist()) == (40, [22, 43])


def test_corrections_overrule_the_guesses():
    assert load(b"0,1,2\n5,3,1\n", header=False).rows == 2
    assert load(b"a,b\n5,3\n6,1\n", header=False).rows == 3
    assert load(b"7,9\n5,3\n", header=True).names("number") == ["7", "9"]
    assert load(b"a:b\n5:3\n", separator=":").numbers.tolist() == [[5, 3]]
    assert load("a,é\n5,3\n".encode("cp850"), encoding="cp850").columns[1].name == "é"


def test_a_number_that_reads_two_ways_is_announced():
    text = b"a\tb\n1,250\t3\n2,500\t4\n"
    assert load(text).numbers[:, 0].tolist() == [1250, 2500]
    assert "1,250" in load(text).notes[0]
    corrected = load(text, decimal="comma")
    assert (corrected.numbers[:, 0].tolist(), corrected.notes) == ([1.25, 2.5], ())


@pytest.mark.parametrize("late", ["256", "-1", "0.5", "1000", "", "?", "oops", "007", " 4"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_late_surprise_in_a_table_of_bytes_is_read_rightly(late, ending):
    values = np.random.default_rng(0).integers(0, 256, (900, 100)).astype(float)
    lines = [",".join(f"{value:.0f}" for value in row) for row in values]
    lines[800] = lines[800].rpartition(",")[0] + "," + late
    values[800, -1] = np.nan if late in ("", "?", "oops") else float(late)
    np.testing.assert_array_equal(load(ending.join(lines).encode(), label=False).numbers, values)


def test_rows_of_bytes_that_are_ragged_by_equal_amounts_are_skipped():
    data = load(b"a,b,c\n" + b"1,2,3\n" * 300 + b"4,5\n6,7,8,9\n1,2,3\n")
    assert (data.rows, data.changes.frame()["line"].tolist()) == (301, [302, 303])


@given(
    height=st.integers(1, 3000),
    width=st.integers(1, 60),
    ending=st.sampled_from(["\n", "\r\n"]),
    last=st.integers(0, 2),
)
def test_tables_of_bytes_read_back(height, width, ending, last):
    values = np.random.default_rng(height).integers(0, 256, (height, width))
    lines = [[f"x{i}" for i in range(width)], *values.tolist()]
    text = ending.join(",".join(map(str, line)) for line in lines) + ending * last
    numbers = load(text.encode()).numbers
    assert numbers.dtype == np.uint8
    np.testing.assert_array_equal(numbers, values)


@settings(max_examples=200)
@given(
    seed=st.integers(0, 10_000),
    shape=st.tuples(st.integers(6, 30), st.integers(2, 5)),
    separator=st.sampled_from(",;\t| "),
    decimal=st.sampled_from(".,"),
    header=st.booleans(),
    title=st.sampled_from(["", "Results\n", "# made by hand\n\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    classes=st.sampled_from([("a", "b"), ("New York", "a, b"), ('say "hi"', "é|;"), ("None", "ü")]),
)
def test_random_tables_in_random_layouts_read_back(
    seed, shape, separator, decimal, header, title, quoting, ending, encoding, classes
):
    values = np.random.default_rng(seed).normal(0, 500, shape).round(2)
    labels = [classes[row % 2] for row in range(len(values))]
    text = io.StringIO(newline="")
    text.write(title)
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=ending)
    if header:
        writer.writerow([*"pqrst"[: shape[1]], "kind"])
    for row, label in zip(values, labels, strict=True):
        writer.writerow([*(f"{value:.2f}".replace(".", decimal) for value in row), label])
    data = load(text.getvalue().encode(encoding))
    assert data.header == header
    np.testing.assert_array_equal(data.numbers, values)
    assert [data.classes[code] for code in data.labels.codes] == labels


PIECES = [
    *",,,;\t| \n\n\n\r\"'#.-012a",
    "NA",
    "1.5",
    "id",
    "label",
    "Total",
    "1e999",
    "é",
    "\0",
    "07",
]


@settings(max_examples=1500)
@given(
    pieces=st.lists(st.sampled_from(PIECES), max_size=40),
    options=st.sampled_from(
        [{}, {}, {"header": True}, {"header": False}, {"gaps": "drop"}, {"separator": "space"}]
    ),
)
def test_any_text_ends_in_a_dataset_or_a_plain_refusal(pieces, options):
    with suppress(InputError):
        data = load("".join(pieces).encode(), **options)
        assert data.rows == len(data.cells()) > 0
        assert not np.isinf(data.numbers).any()


def test_identifiers_do_not_make_a_first_row_of_words_a_header():
    rows = "".join(
        f"{'EI' if i % 2 else 'IE'},gene-{i},seq-{i},{'AC'[i % 2]}{i}\n" for i in range(30)
    )
    assert load(rows.encode()).rows == 30
    assert load(f"kind,gene,sequence,site\n{rows}".encode(), label=False).rows == 30

"""Roles, labels and the values in each column."""

import numpy as np
import pandas as pd
import pytest

from nnviz.data.load import load
from nnviz.errors import InputError

ROWS = 120
RANDOM = np.random.default_rng(0)


def cycle(*values):
    return [values[row % len(values)] for row in range(ROWS)]


def measured():
    return RANDOM.normal(50, 10, ROWS).round(2)


def read(columns, header=True, **options):
    return load(pd.DataFrame(columns).to_csv(index=False, header=header).encode(), **options)


@pytest.mark.parametrize(
    ("name", "values", "role", "reason"),
    [
        ("CustomerId", range(5000, 5000 + ROWS), "left-out", "identifier"),
        ("EmployeeNumber", range(7, 7 + 3 * ROWS, 3), "left-out", "identifier"),
        ("code", [f"K{i}" for i in range(ROWS)], "left-out", "identifier"),
        ("CLIENTNUM", range(7, 7 + 3 * ROWS, 3), "left-out", "identifier"),
        ("#", [3, *range(3, 2 + ROWS)], "left-out", "identifier"),
        ("instant", range(1, ROWS + 1), "left-out", "row index"),
        ("review", [f"it was good {i} times" for i in range(ROWS)], "left-out", "free text"),
        ("joined", cycle("2024-01-31", "2024-02-01 10:00"), "left-out", "date"),
        ("spare", cycle(""), "left-out", "empty"),
        ("store_id", cycle(1, 2, 3), "number", None),
        ("Area", range(50_000, 50_000 + 7 * ROWS, 7), "number", None),
        ("constant", cycle(0.1), "number", None),
        ("bmi", [*measured()[:-30], *["unknown"] * 30], "number", None),
        ("dependents", cycle(0, 1, 0, 2, 0, 1, 0, 0, 1, 2, 0, "3+"), "category", None),
    ],
)
def test_roles(name, values, role, reason):
    column = read({name: list(values), "other": measured()}, label=False).columns[0]
    assert (column.role, column.reason) == (role, reason)


@pytest.mark.parametrize(
    ("columns", "label"),
    [
        (
            {"age": measured(), "Attrition": cycle("no", "yes"), "years": cycle(1, 2, 3)},
            "Attrition",
        ),
        ({"class": cycle("1st", "2nd"), "survived": cycle(0, 1), "fare": measured()}, "survived"),
        ({"a": measured(), "default": cycle("no", "yes"), "deposit": cycle("y", "n")}, "deposit"),
        ({"a": measured(), "status": cycle(0, 1), "spread": measured()}, "status"),
        ({"lettr": cycle(*"ABC"), "box": measured(), "edge": cycle(*range(16))}, "lettr"),
        ({"x": measured(), "y": measured(), "group": cycle("a", "b")}, "group"),
        ({"Pclass": cycle(1, 2), "Sex": cycle("m", "f"), "Embarked": cycle(*"SCQ")}, None),
        ({"a": measured(), "b": cycle(0, 1), "label": cycle("")}, None),
        ({"male": cycle(0, 1), "Stroke": cycle(0, 1), "TenYearCHD": cycle(1, 0)}, "TenYearCHD"),
        ({"Class": cycle("eco", "plus"), "satisfaction": cycle("no", "yes")}, "satisfaction"),
        ({"a": measured(), "isFraud": cycle(0, 1), "isFlaggedFraud": cycle(1, 0)}, "isFraud"),
        ({"wind": measured(), "X": cycle(1, 2), "Y": cycle(3, 4), "area": measured()}, None),
        ({"x": measured(), "y": cycle(0, 1)}, "y"),
        ({"hertz": cycle(*range(200, 3000, 200)), "a": measured(), "b": measured()}, None),
        ({"a": measured(), "label": RANDOM.integers(0, 100, ROWS)}, "label"),
        ({"x1": cycle(0, 1), "x2": cycle(0, 1, 2)}, None),
    ],
)
def test_the_label_is_guessed_from_name_place_and_values(columns, label):
    assert read(columns).label == label


@pytest.mark.parametrize(
    ("first", "last", "label"),
    [
        (cycle(1, 2, 3), measured(), "column_1"),
        (cycle(0, 1), cycle("good", "bad"), "column_4"),
        (cycle("e", "p"), cycle(*"ugmd"), "column_1"),
        (cycle("left", "right", "even"), cycle(1, 2, 3, 4, 5), "column_1"),
        (cycle("N", "R"), cycle(*range(20)), "column_1"),
        (cycle("M", "F", "I"), cycle(*range(20)), "column_4"),
        (cycle(*range(200, 3000, 200)), measured(), None),
        (measured(), measured(), None),
    ],
)
def test_without_a_header_the_label_is_last_or_first(first, last, label):
    columns = {"a": first, "b": measured(), "c": cycle(5, 4, 3, 2, 1), "d": last}
    assert read(columns, header=False).label == label


def test_a_continuous_label_is_offered_as_quantile_classes():
    prices = np.arange(ROWS) + 0.5
    data = read({"price": prices, "rooms": measured()})
    assert (data.label, data.continuous_label) == (None, "price")
    cut = load(data, label_bins=4)
    assert cut.classes == ("0.5 to 29.5", "30.5 to 59.5", "60.5 to 89.5", "90.5 to 119.5")
    assert cut.labels.codes.tolist() == pd.qcut(prices, 4).codes.tolist()
    with pytest.raises(InputError, match="label_bins"):
        load(data, label="price")


def test_classes_are_canonical_and_sort_as_numbers():
    data = read({"a": measured(), "label": cycle("10", "2", "1.0", "1", "None", "")})
    assert data.classes == ("1", "2", "10", "None")
    assert data.labels.codes[:6].tolist() == [2, 1, 0, 0, 3, -1]
    assert (data.rows, data.columns[1].missing) == (ROWS, 20)


def test_spellings_of_one_value_are_joined_but_codes_are_not():
    words = cycle("male", "male", "MALE", "male.", "a", "A", "AaBb", "aabb", "né", "né", "ne\u0301")
    data = read({"a": measured(), "label": words})
    assert data.classes == ("A", "AaBb", "a", "aabb", "male", "né")
    assert "'MALE' as 'male'" in data.notes[0]


def test_na_is_a_class_only_among_codes():
    assert read({"a": measured(), "label": cycle("EU", "NA", "AS")}).classes == ("AS", "EU", "NA")
    assert read({"a": measured(), "label": cycle("yes", "NA", "no")}).classes == ("no", "yes")


def test_number_spellings():
    spelt = ["1,234.5", "$3", "(4.5)", "−6", "12.5%", "1 000", "1e3", ".5", "+2", "1,00,000"]
    data = read({"a": spelt, "b": 1}, label=False)
    assert data.numbers[:, 0].tolist() == [1234.5, 3, -4.5, -6, 0.125, 1000, 1000, 0.5, 2, 100_000]


@pytest.mark.parametrize(
    ("value", "dtype"),
    [(255, "uint8"), (256, "float32"), (np.nan, "float32"), (0.1, "float64"), (1e300, "float64")],
)
def test_numbers_are_exact_in_the_narrowest_type(value, dtype):
    numbers = read({"a": [1, value], "b": [2, 3]}).numbers
    assert (numbers.dtype, numbers.flags.c_contiguous, numbers.flags.writeable) == (dtype, 1, 0)
    np.testing.assert_array_equal(numbers, [[1, 2], [value, 3]])


def test_infinities_are_blanked_and_huge_values_have_a_mean():
    for data in (
        load(b"a,b\n1,1e308\ninf,1e308\n3,1e308\n"),
        load([[1, 1e308], [np.inf, 1e308], [3, 1e308]]),
    ):
        assert [(c.missing, c.mean) for c in data.columns] == [(1, 2), (0, pytest.approx(1e308))]
        assert data.changes.blanked_cells == 1


def test_forced_roles_work_on_one_row():
    data = load(
        b"id,zip,note,n\n7,0420,hi,x\n", roles="id=number,zip=category,note=left-out,n=number"
    )
    np.testing.assert_array_equal(data.numbers, [[7, np.nan]])
    assert data.categories["zip"].values == ("0420",)


def test_cells_are_the_files_own():
    data = read({"id": [f"{i:03}" for i in range(ROWS)], "n": cycle("1", ""), "x": measured()})
    cells = data.cells([*data.identifiers, "n"], np.array([7, 100]))
    assert cells["id"].tolist() == ["007", "100"]
    assert cells["n"].tolist() == [pd.NA, 1]


def test_dropping_gaps_can_be_undone_without_the_file():
    whole, dropped = load("penguins"), load("penguins", gaps="drop")
    assert (dropped.rows, dropped.changes.skipped_rows) == (333, 11)
    np.testing.assert_array_equal(
        dropped.numbers, whole.numbers[np.isin(whole.lines, dropped.lines)]
    )
    again = load(dropped, gaps="mean")
    assert again.cells().equals(whole.cells())
    assert (again.digest, again.columns) == (whole.digest, whole.columns)


@pytest.mark.parametrize(
    "options", [{"label": "year"}, {"label": False}, {"roles": {"body_mass_g": "category"}}]
)
def test_changing_a_dataset_equals_loading_afresh(options):
    changed, fresh = load(load("penguins"), **options), load("penguins", **options)
    assert (changed.columns, changed.classes) == (fresh.columns, fresh.classes)
    np.testing.assert_array_equal(changed.numbers, fresh.numbers)


def test_pixel_tables_are_recognised_and_other_square_tables_are_not():
    from sklearn.datasets import load_digits

    assert load(load_digits().data).image_shape == (8, 8)
    assert load("digits").image_shape == (28, 28)
    assert load("noise").image_shape is None
    assert load(RANDOM.integers(1, 6, (200, 64))).image_shape is None


@pytest.mark.parametrize(("start", "label"), [(0, "column_1"), (1, None)])
def test_the_corner_pixel_is_never_the_label(start, label):
    cells = load("digits").cells(rows=slice(300)).iloc[:, start:].copy()
    cells.iloc[5, -1] = 9
    data = read(cells, header=False)
    assert (data.label, data.image_shape) == (label, (28, 28))


def test_the_headline_says_what_was_understood():
    assert load("penguins").headline == "344 rows, label species, 7 features, 19 gaps filled"


def test_a_unit_after_every_amount_is_dropped():
    lengths = [*(f"{row}.5 mm" for row in range(ROWS - 1)), ""]
    mixed = [f"{row // 2}{'KM'[row % 2]}" for row in range(ROWS)]
    data = read({"length": lengths, "sold": mixed, "term": cycle("36 months", "60 months")})
    assert (data.columns[0].mean, data.columns[0].missing) == (59.5, 1)
    assert (data.names("left-out"), data.classes) == (["sold"], ("36 months", "60 months"))


def test_full_width_digits_are_numbers():
    data = load("x,label\n1.5,a\n\uff12\uff0e\uff15,b\n5,a\n3,b\n".encode())
    assert data.numbers.ravel().tolist() == [1.5, 2.5, 5, 3]

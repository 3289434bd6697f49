"""Kinds of file, DataFrames, arrays and samples, and what is refused."""

import gzip
import hashlib
import io
import subprocess
import sys
import zipfile
from contextlib import suppress
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_iris, load_wine

from nnviz.data.load import load
from nnviz.data.options import ReadOptions
from nnviz.data.samples import SAMPLES, load_sample
from nnviz.errors import InputError
from nnviz.limits import Limits

PENGUINS = SAMPLES["penguins"].content()
FRAME = pd.read_csv(io.BytesIO(PENGUINS))
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256))


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def workbook(**sheets):
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False, startrow=2, startcol=1)
    return book.getvalue()


FILES = {
    "gzip": gzip.compress(PENGUINS),
    "zip": zipped({"p.csv": PENGUINS, "__MACOSX/._p.csv": b"\0", "README": b"hello"}),
    "xlsx": workbook(about=pd.DataFrame({"a": [1]}), birds=FRAME),
    "parquet": FRAME.to_parquet(row_group_size=100),
}


@pytest.mark.parametrize(
    "source",
    [
        *FILES.values(),
        FRAME,
        FRAME.convert_dtypes(),
        FRAME.astype(object),
        FRAME.astype("category"),
    ],
    ids=[*FILES, "frame", "nullable", "objects", "categorical"],
)
def test_every_kind_of_source_gives_the_same_table(source):
    data, wanted = load(source), load("penguins")
    assert (data.columns, data.classes) == (wanted.columns, wanted.classes)
    assert data.cells().equals(wanted.cells())


def test_the_kind_is_told_from_the_content_and_the_digest_is_the_files(tmp_path):
    path = tmp_path / "birds.xlsx"
    path.write_bytes(PENGUINS)
    data = load(path)
    assert (data.name, data.rows) == ("birds.xlsx", 344)
    assert data.file_digest == hashlib.sha256(PENGUINS).hexdigest()
    assert load(data) is data
    assert load(data, label="sex").digest != data.digest


def test_sheets_and_files_in_a_zip_can_be_chosen():
    book = load(FILES["xlsx"])
    assert (book.layout.sheet, book.layout.sheets, book.lines[0]) == (
        "birds",
        ("about", "birds"),
        4,
    )
    assert load(FILES["xlsx"], sheet="about").rows == 1
    kaggle = zipped({"test.csv": PENGUINS, "train.csv": b"a,b\n1,2\n"})
    assert (load(kaggle).rows, load(kaggle, sheet="test.csv").rows) == (1, 344)


def test_an_array_is_taken_as_it_stands_and_copied():
    array = np.column_stack([np.arange(30.0), np.arange(30) % 2])
    data = load(array)
    labelled = load(array, label=["b", "a"] * 15)
    array[0, 0] = 99
    assert (data.label, data.numbers[0].tolist()) == (None, [0, 0])
    assert (labelled.classes, labelled.numbers.shape) == (("a", "b"), (30, 2))
    assert load(array).digest != data.digest != labelled.digest


def test_a_frames_row_names_identify_its_rows():
    frame = pd.DataFrame({"a": [1.5, 2.5], "when": pd.to_datetime(["2024-01-01"] * 2)}, ["x", "y"])
    data = load(frame, label=np.array([1.0, 0.0]))
    assert data.cells(data.identifiers).iloc[:, 0].tolist() == ["x", "y"]
    assert (data.names("number"), data.classes) == (["a"], ("0", "1"))


@pytest.mark.parametrize(("name", "loader"), [("wine", load_wine), ("iris", load_iris)])
def test_shipped_samples_match_scikit_learns(name, loader):
    data, wanted = load(name), loader()
    assert data.names("number") == list(wanted.feature_names)
    np.testing.assert_array_equal(data.numbers, wanted.data)
    np.testing.assert_array_equal(data.labels.codes, wanted.target)


def test_each_samples_features_and_classes():
    found = {name: load_sample(name) for name in SAMPLES}
    assert {name: (data.numbers.shape[1], len(data.classes)) for name, data in found.items()} == {
        **{"wine": (13, 3), "iris": (4, 3), "penguins": (5, 3), "digits": (784, 10)},
        **{"spiral": (2, 3), "circles": (2, 2), "xor": (2, 2), "blobs": (2, 4), "noise": (100, 0)},
        **{"worked-2-2-2": (2, 0), "worked-3-3-1": (3, 0)},
    }
    assert found["worked-3-3-1"].numbers.tolist() == [[2, 3, -1]]


def test_a_samples_name_is_never_a_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "wine").write_text("a,b\n1,2\n")
    assert load_sample("wine").rows == 178
    with pytest.raises(InputError, match="no sample"):
        load_sample("./wine")


def test_loading_a_sample_does_not_import_pandas():
    code = "import sys, nnviz.data.load as m; m.load('penguins'); sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


REFUSALS = {
    "is empty": b" \n",
    "header but no rows": b"a,b,c\n",
    "PNG image": PNG,
    "JSON": b'[{"a": 1}]',
    "HTML": b"<!DOCTYPE html><html>",
    "opens on line 3": b'a,b\n1,x\n2,"y\n3,z\n',
    "opens on line 2": b'a,b\n1,"x',
    "opens on line 1": b'"a,b\n1,2\n',
    "opens on line 302": b"a,b\n" + b'1,"x"\n' * 300 + b'2,"y\n3,"z"\n',
    "archive is damaged": FILES["gzip"][:-99],
    "damaged or cut short": FILES["zip"][:-99],
    "Parquet file is damaged": FILES["parquet"][:-99],
    "No column can serve": b"id,when\n1,2024-01-01\n",
    "no file or sample": "missing.csv",
    "folder": ".",
    "Reshape": [1, 2, 3],
    "equal length": [[1, 2], [3]],
    "no data": np.empty((0, 3)),
}


@pytest.mark.parametrize(("cause", "source"), REFUSALS.items(), ids=REFUSALS)
def test_bad_input_is_refused_with_its_cause(cause, source):
    with pytest.raises(InputError, match=cause):
        load(source)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"label": "specis"}, "Did you mean 'species'"),
        ({"label": [1, 2]}, "one class for each row"),
        ({"roles": "sex=text"}, "number, category or left-out"),
        ({"separator": "ab"}, "separator cannot be"),
        ({"encoding": "zip"}, "no encoding"),
    ],
)
def test_bad_options_are_refused_with_their_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        load(PENGUINS, **options)


def far_flung_workbook():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["Z50000"] = 1
    book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize(
    ("limit", "source"),
    [
        ("max_upload_mb", b"1,2\n" * 300_000),
        ("max_unpacked_mb", gzip.compress(b"1,2\n" * 300_000)),
        ("max_unpacked_mb", zipped({"a.csv": b"1,2\n" * 300_000})),
        ("max_unpacked_mb", pd.DataFrame({"a": np.zeros(600_000)}).to_parquet()),
        ("max_unpacked_mb", far_flung_workbook()),
        ("max_columns", PENGUINS),
        ("max_columns", FRAME),
    ],
    ids=["bytes", "gzip", "zip", "parquet", "xlsx", "columns", "frame"],
)
def test_limits(limit, source):
    with pytest.raises(InputError, match=limit.upper()):
        load(source, limits=replace(Limits(), **{limit: 1}))


@settings(max_examples=200)
@given(kind=st.sampled_from(list(FILES)), place=st.floats(0, 0.9999), byte=st.integers(0, 255))
def test_a_damaged_file_ends_in_a_dataset_or_a_plain_refusal(kind, place, byte):
    damaged = bytearray(FILES[kind])
    damaged[int(place * len(damaged))] = byte
    with suppress(InputError):
        assert load(damaged).rows > 0


NAMES = st.text(' ,="aé\n', min_size=1, max_size=6).map(str.strip).filter(bool)


@given(
    st.fixed_dictionaries(
        {},
        optional={
            "label": st.sampled_from([True, False, None, "true", "False", "a b"]),
            "label_bins": st.integers(2, 9),
            "separator": st.sampled_from([*",;\t| :", "tab"]),
            "header": st.booleans(),
            "decimal": st.sampled_from([",", "point"]),
            "encoding": st.just("Latin-1"),
            "roles": st.dictionaries(NAMES, st.sampled_from(["number", "left-out"])),
        },
    )
)
def test_options_survive_being_written_as_text(changes):
    options = ReadOptions().patch(changes)
    again = ReadOptions().patch(options.as_text())
    assert (again, hash(again)) == (options, hash(options))


@pytest.mark.parametrize("name", [None, "patient"])
def test_an_index_is_never_a_feature(name):
    shuffled = FRAME.sample(frac=1, random_state=0).rename_axis(name)
    for source in (shuffled, shuffled.to_parquet()):
        assert load(source).names("number") == load("penguins").names("number")


def test_a_numpy_integer_names_a_column():
    frame = pd.DataFrame([[0.5, 1, 7], [1.5, 2, 8]])
    assert [load(frame, label=name).label for name in frame.columns.to_numpy()[1:]] == ["1", "2"]


def test_a_pdf_written_in_ascii_is_no_table():
    with pytest.raises(InputError, match="PDF"):
        load(b"%PDF-1.4\n1 0 obj\n<< /Type /Catalog >>\nendobj\n")


def test_a_wrongly_decoded_cell_is_named():
    with pytest.raises(InputError, match="decoded wrongly"):
        load(pd.DataFrame({"x": [1, 2], "kind": pd.Series(["a\udc81", "b"], dtype=object)}))

import html
import json
import sys

import numpy as np
import pandas as pd
import pytest

import nnviz
from nnviz.cli.main import main

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    def command_(*arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["nnviz", *arguments])
        status = 0
        try:
            main()
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return command_


@pytest.fixture
def awkward_file(tmp_path):
    rows = [f"=ID{i}(),{i * 37 % 11 - 5},{'@SUM(A1)' if i % 2 else MARKUP}" for i in range(40)]
    (tmp_path / "in.csv").write_text("\n".join(["id,x,label", *rows]))
    return tmp_path / "in.csv"


def test_json_is_the_summary(command):
    status, out, _ = command(
        "run", "iris", "--hidden", "8x3", "--bias-std", "0.5", "--no-label", "--json"
    )
    assert status == 0
    assert json.loads(out) == nnviz.run("iris", hidden=[8] * 3, bias_std=0.5, label=None).summary()


def test_the_table_says_untrained_and_gives_the_baseline(command):
    out = command("run", "wine", "--scaling", "none", "--activation", "tanh")[1]
    for words in "13 inputs → 64 → 32 → 3 classes", "Untrained", "39.9%", "scaling=standard":
        assert words in out


def test_train_then_run_the_saved_model(command):
    trained = json.loads(command("train", "iris", "--save", "m.safetensors", "--json")[1])
    again = json.loads(command("run", "iris", "--model", "m.safetensors", "--json")[1])
    assert again["output"] == trained["output"]
    assert trained["training"]["holdout_accuracy"] > 0.85


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "wine", "--hidden", "-3"], "hidden cannot be '-3'"),
        (["run", "nothing.csv"], "no file or sample"),
        (["run", "wine", "--label", "colour"], "colour"),
        (["run", "wine", "--hiden", "3"], "--hidden"),
        (["run", "wine", "--report", "no/such/r.html"], "folder does not exist"),
        (["run", "in.csv", "--predictions", "in.csv"], "would be lost"),
        (["run"], "SOURCE"),
        (["missing.csv"], "does not exist"),
    ],
)
def test_bad_input_is_one_line_and_status_2(command, awkward_file, arguments, cause):
    status, out, error = command(*arguments)
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert cause in error


def test_predictions_carry_identifiers_and_no_formulas(command, awkward_file, tmp_path):
    command("run", "in.csv", "--predictions", "out.csv")
    table = pd.read_csv(tmp_path / "out.csv")
    assert table["id"].tolist() == [f"'=ID{i}()" for i in range(40)]
    assert set(table["label"]) == {"'@SUM(A1)", MARKUP}
    np.testing.assert_allclose(table.iloc[:, -2:], nnviz.run(awkward_file).probabilities())


def test_histogram_counts_add_up(command, tmp_path):
    command("run", "wine", "--histograms", "h.csv")
    totals = pd.read_csv(tmp_path / "h.csv").groupby("histogram")["count"].sum()
    assert totals[["input", "layer 1 z", "layer 2 a", "confidence"]].tolist() == [
        178 * units for units in (13, 64, 32, 1)
    ]


def test_the_report_has_rows_only_when_asked(command, awkward_file, tmp_path):
    command("run", "in.csv", "--report", "plain.html", "--report-with-rows", "full.html")
    plain, full = ((tmp_path / name).read_text() for name in ("plain.html", "full.html"))
    assert "=ID7()" not in plain
    assert "=ID7()" in full
    assert MARKUP not in plain + full
    assert html.escape(MARKUP) in plain


def test_a_notebook_shows_the_report():
    run = nnviz.run("iris")
    assert html.escape(run.report_html()) in run._repr_html_()
    assert "150 rows" in repr(run)


def test_a_terminal_without_unicode_still_gets_the_table(command, monkeypatch, tmp_path):
    (tmp_path / "in.csv").write_text("x,label\n1,猫\n2,é\n", encoding="utf-8")
    with (tmp_path / "out.txt").open("w", encoding="cp1252") as terminal:
        monkeypatch.setattr(sys, "stdout", terminal)
        assert command("run", "in.csv")[0] == 0
    assert "-> 64 -> 32 -> 2 classes" in (tmp_path / "out.txt").read_text("cp1252")

import json

import pytest

from nnviz.data.load import load


def test_every_real_file_reads_as_expected_with_no_option(shared_data):
    folder = shared_data / "real"
    found, wanted = {}, {}
    for expected in json.loads((folder / "expected.json").read_text()):
        data = load(folder / expected["name"])
        roles = [column.role for column in data.columns]
        facts = {
            "rows": data.rows,
            "columns": len(roles),
            "header": data.header,
            "left_out": [i for i, role in enumerate(roles) if role == "left-out"],
            "means": {i: data.columns[int(i)].mean for i in expected["means"]},
        }
        if expected["label"] is not None:
            facts["label"] = roles.index("label") if data.label else None
            facts["classes"] = len(data.classes)
        if expected["name"] == "titanic.csv":
            expected["left_out"].append(10)  # Cabin: 147 different values in 204 cells
        expected["means"] = pytest.approx(expected["means"], rel=1e-8)
        found |= {(expected["name"], key): fact for key, fact in facts.items()}
        wanted |= {(expected["name"], key): expected[key] for key in facts}
    assert {key: fact for key, fact in found.items() if fact != wanted[key]} == {}

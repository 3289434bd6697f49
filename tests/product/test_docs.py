import re
import shlex
import subprocess
import sys

import pytest

from nnviz.cli.flags import TABLES
from tests.serving import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=[page.name for page in pages])


@pages_with("python")
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), names)
    assert names.keys() - {"__builtins__"}


@pages_with("console")
def test_command_examples_run(page, tmp_path):
    lines = re.findall(r"^\$ nnviz (.*)", "".join(blocks(page, "console")), re.M)
    for line in lines:
        command = [sys.executable, "-m", "nnviz", *shlex.split(line, comments=True)]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_every_option_is_documented():
    text = "".join(page.read_text() for page in PAGES)
    assert not [name for table in TABLES for name in table.model_fields if f"`{name}`" not in text]

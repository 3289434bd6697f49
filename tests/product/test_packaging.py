import re
import shutil
import subprocess
import sys
import tomllib
import zipfile

from packaging.requirements import Requirement

from tests.serving import ROOT


def test_requirements_pin_every_dependency():
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    pins = dict(re.findall(r"^([\w-]+)==(\S+)$", (ROOT / "requirements.txt").read_text(), re.M))
    assert set(pins) == {Requirement(text).name for text in wanted}
    for requirement in map(Requirement, wanted):
        assert pins[requirement.name] in requirement.specifier


def test_hosts_and_the_command_read_the_same_configuration():
    root, packaged = (ROOT / folder / ".streamlit/config.toml" for folder in (".", "nnviz/app"))
    assert root.read_text() == packaged.read_text()
    assert tomllib.loads(root.read_text())["browser"]["gatherUsageStats"] is False


def test_importing_loads_nothing_heavy():
    heavy = {"streamlit", "onnx", "torch", "sklearn", "numba", "plotly", "fsspec"}
    code = "import sys, nnviz.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=ROOT).split()
    assert "nnviz" in loaded
    assert not heavy & set(loaded)


def test_the_wheel_holds_every_file_of_the_package(tmp_path):
    shutil.copytree(
        ROOT / "nnviz", tmp_path / "nnviz", ignore=shutil.ignore_patterns("__pycache__")
    )
    for name in "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(ROOT / name, tmp_path)
    paths = (path for path in (tmp_path / "nnviz").rglob("*") if path.is_file())
    expected = {path.relative_to(tmp_path).as_posix() for path in paths}
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation"]
    subprocess.run(build, cwd=tmp_path, check=True, capture_output=True)
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    assert expected <= set(zipfile.ZipFile(wheel).namelist())

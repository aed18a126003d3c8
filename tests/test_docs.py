"""The manual names every option, its examples run, and its links lead somewhere."""

import re
import runpy
import shlex
import subprocess
import sys
import tomllib
import zipfile
from dataclasses import asdict
from shutil import copytree, ignore_patterns

import pandas as pd
import pytest
from conftest import ROOT

from emd.cli import build_parser
from emd.engines import Limits
from emd.model.annotations import _OPTIONS
from emd.study import SearchSettings
from emd.study.data import DATA_KEYS, FILE_KEYS
from emd.study.objective import DISTANCES
from emd.study.observed import OBSERVED_KEYS
from emd.study.reading import TOP_KEYS
from emd.study.series import SERIES_KEYS

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("netlogo_models/*/README.md")]


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")


def example(name, language):
    return re.search(rf"```{language}\n(.*?)```", page(name), re.DOTALL)[1]


def test_every_option_is_described():
    commands = build_parser()._subparsers._group_actions[0].choices
    for name, parser in commands.items():
        options = {word for action in parser._actions for word in action.option_strings}
        for word in {f"emd {name}", *options} - {"-h", "--help"}:
            assert word in page("commands")


def test_every_key_and_tag_is_described():
    keys = (*TOP_KEYS, *DATA_KEYS, *FILE_KEYS, *SERIES_KEYS, *OBSERVED_KEYS, *DISTANCES)
    for key in (*keys, *asdict(SearchSettings()), *asdict(Limits())):
        assert re.search(rf"`\[?{key}\]?`", page("studies")), key
    for tag in set().union(*_OPTIONS.values()):
        assert f"@{tag}" in page("factors").lower()
    assert set(tomllib.loads(example("studies", "toml"))) <= set(TOP_KEYS)


def test_table_of_primitives_is_current():
    written = runpy.run_path(str(ROOT / "scripts" / "list_primitives.py"))["page_text"]()
    assert page("primitives") == written, "Run scripts/list_primitives.py."


def test_python_example_runs(command):
    done = command(launcher=("-c", example("commands", "python")))
    assert done.returncode == 0
    assert "count households" in done.stdout


@pytest.mark.parametrize("path", PAGES, ids=lambda path: str(path.relative_to(ROOT)))
def test_links_lead_somewhere(path):
    for target in re.findall(r"\]\((?!http)([^)#]+)", path.read_text(encoding="utf-8")):
        assert (path.parent / target).exists(), target


def test_wheel_carries_all_the_code_and_runs_the_demo(tmp_path, command):
    copytree(ROOT, tmp_path / "source", ignore=ignore_patterns(".*", "build", "runs", "*.egg-info"))
    build = "from setuptools import build_meta; print(build_meta.build_wheel('..'))"
    output = subprocess.check_output([sys.executable, "-c", build], cwd=tmp_path / "source")
    with zipfile.ZipFile(tmp_path / output.split()[-1].decode()) as wheel:
        wheel.extractall(tmp_path / "site")
        packed = {name for name in wheel.namelist() if name.endswith(".py")}
    assert packed == {path.relative_to(ROOT).as_posix() for path in ROOT.glob("emd/**/*.py")}
    sizes = ["--runs", 1, "--generations", 1, "--population", 2]
    assert command("evolve", *sizes, PYTHONPATH=str(tmp_path / "site")).returncode == 0
    stored = tmp_path / "runs" / "demo" / "study"
    assert (stored / "factors" / "anasazi.nls").is_file()


def test_tutorial_finds_the_rule_that_made_its_census(tmp_path, command):
    copytree(ROOT / "docs" / "tutorial", tmp_path, dirs_exist_ok=True)
    blocks = re.findall(r"```(\w+)\n(.*?)```", page("tutorial"), re.DOTALL)
    assert blocks[0][1] in (tmp_path / "birds.nlogo").read_text()
    printed = {}
    for language, text in blocks[1:]:
        if language != "sh":
            name = {"netlogo": "birds-factors.nls", "toml": "birds.toml"}[language]
            assert (tmp_path / name).exists()
            (tmp_path / name).write_text(text)
            continue
        for _, verb, *arguments in map(shlex.split, text.splitlines()):
            done = command(verb, *arguments)
            assert done.returncode == 0, done.stderr
            printed[verb] = done.stdout
    assert "No warnings" in printed["check"]
    best = pd.read_csv(tmp_path / "runs" / "birds" / "rules.csv").rule[0]
    assert re.match(r"(\d \* )?food \+ (\d \* )?shelter", best)
    assert (tmp_path / "runs" / "birds" / "report.html").exists()

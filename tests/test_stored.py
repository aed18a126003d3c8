"""What each released format stored still opens. Never write tests/stored/ anew: a new format adds
its own sample beside the others, and a migration."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from conftest import simulations

import emd
from emd.store import database, sweeps

STORED = Path(__file__).with_name("stored")


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(STORED, tmp_path / "stored")


def names(pattern):
    return sorted(path.stem for path in STORED.glob(pattern))


def test_todays_formats_have_samples():
    assert f"run-{database.FORMAT_VERSION}" in names("run-*")
    assert f"sweep-{sweeps.FORMAT_VERSION}" in names("sweep-*.sqlite")


@pytest.mark.parametrize("name", names("run-*"))
def test_a_run_folder_gives_its_findings_again(stored, tmp_path, name):
    before = simulations(stored / name)
    emd.analyze(stored / name, out=tmp_path / "report", workers=1)
    for table in (STORED / name).glob("*.csv"):
        again = pd.read_csv(tmp_path / "report" / table.name)
        pd.testing.assert_frame_equal(again, pd.read_csv(table))
    pd.testing.assert_frame_equal(simulations(stored / name), before)


@pytest.mark.parametrize("name", names("run-*"))
def test_a_run_folder_exports_its_finalists(stored, tmp_path, name):
    text = emd.export(stored / name, tmp_path / "best.nlogo").read_text()
    assert all(rule in text for rule in pd.read_csv(STORED / name / "rules.csv").rule)


@pytest.mark.parametrize("name", names("sweep-*.sqlite"))
def test_a_sweep_gives_its_table_again_without_simulating(stored, monkeypatch, name):
    (table := stored / f"{name}.csv").unlink()
    monkeypatch.delattr(sweeps.SweepStore, "add")
    options = {"vary": {"noise": [1, 2]}, "replicates": 2, "ticks": 3, "workers": 1}
    model = stored / "run-2" / "study" / "toy.nlogo"
    emd.sweep(model, report=["miss", '(list ticks "a")'], out=table, **options)
    assert table.read_text() == (STORED / table.name).read_text()

"""Whole studies: what they find, what they store, and that nothing but the seed decides it."""

import json
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace

import pandas as pd
import pytest
from conftest import SCOOP, SMALL, needs_scoop, results, simulations
from kill_and_resume import heed_ctrl_c, stored

import emd
from emd.engines.base import numbers_of
from emd.store.folder import NUMBERS, open_run_folder
from emd.study import load_study


def test_search_finds_the_true_rule_and_its_factors(toy, tmp_path):
    found = emd.evolve(toy.study, out=tmp_path / "run", population=40)
    best = found.rules.iloc[0]
    assert (best.rule, best["size"]) == ("square - line", 3)
    assert best.low < best["mean"] < best.high
    assert best["mean"] == pytest.approx(20 * 0.5 * 0.7979, rel=0.15)  # the mean of |noise|
    assert found.importance.factor[0] == "square"
    assert list(found.scores) == ["Run", "Gen", "Rule", "Fitness", "line", "square", "wave"]
    assert len(found.scores) == 2 * 6 * 40
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "run" / "rules.csv"), found.rules)
    assert "square - line" in str(found)


def test_maximizing_prefers_high_scores(toy, tmp_path):
    toy.edit("study", 'minimize = "miss"', 'maximize = "0 - miss"')
    found = emd.evolve(toy.study, out=tmp_path / "run", population=40)
    assert found.rules.rule[0] == "square - line"


def test_reported_scores_come_from_seeds_that_decided_nothing(toy, tmp_path):
    found = emd.evolve(toy.study, out=tmp_path / "run")
    table = simulations(tmp_path / "run")
    measured, others = (table[(table.stage == "measurement") == flag] for flag in (True, False))
    assert set(others.stage) == {"search", "choice", "experiment"}
    assert not set(measured.seed) & set(others.seed)
    means = measured.groupby("text").score.mean()
    assert list(found.rules["mean"]) == pytest.approx(list(means[found.rules.rule]))


def test_a_stored_simulation_can_be_replayed(toy, tmp_path):
    emd.evolve(toy.study, out=tmp_path / "run", **SMALL)
    last = simulations(tmp_path / "run").iloc[-1]
    copy = tmp_path / "run" / "study" / "toy.nlogo"
    copy.write_text(copy.read_text().replace("\n  0\n", f"\n{last.text}\n"))
    parameters = json.loads(last.parameters)
    table = emd.run(copy, seed=int(last.seed), parameters=parameters, ticks=20, report="miss")
    assert table.miss.iloc[-1] == last.score


@needs_scoop
def test_workers_and_scoop_make_no_difference(toy, command, tmp_path):
    one = command("evolve", toy.study, "--out", "one", "--workers", 1, PYTHONHASHSEED="1")
    two = command("evolve", toy.study, "--out", "two", "--workers", 2, PYTHONHASHSEED="2")
    scoop = command(toy.study, "--out", "scoop", launcher=SCOOP)
    command("evolve", toy.study, "--out", "other", "--seed", 2)
    assert results(tmp_path / "one") == results(tmp_path / "two") == results(tmp_path / "scoop")
    assert results(tmp_path / "one") != results(tmp_path / "other")
    assert len({done.stdout.split("The report is")[0] for done in (one, two, scoop)}) == 1


def test_both_engines_give_the_same_study(toy, netlogo_home, tmp_path):
    for engine in ("native", "netlogo"):
        emd.evolve(
            toy.study, out=tmp_path / engine, engine=engine, workers=1, runs=1, generations=3
        )
        (label,) = set(simulations(tmp_path / engine).engine)
        assert label.startswith(
            {"native": f"native {emd.__version__}", "netlogo": "netlogo "}[engine]
        )
    assert results(tmp_path / "native") == results(tmp_path / "netlogo")


@needs_scoop
def test_mistake_under_scoop_is_shown_plainly(command):
    assert "Error: There is no study 'nothing'" in command("nothing", launcher=SCOOP).stderr


def test_failing_and_endless_rules_are_recorded_and_lose(toy, tmp_path):
    toy.add_factor("broken", "report 1 / (x - x)")
    toy.add_factor("endless", "loop [ ] report 0")
    found = emd.evolve(toy.study, out=tmp_path / "run")
    table = simulations(tmp_path / "run")
    is_bad = table.text.str.contains("broken|endless")
    assert list(table.score.isna()) == list(table.failure.notna()) == list(is_bad)
    messages = " ".join(message for message in found.tables["failures"].message)
    assert "factors.nls:12: Division by zero." in messages
    assert "factors.nls:14: Stopped after 1000000 operations" in messages
    search = table.stage == "search"
    assert is_bad[search & (table.generation == 0)].mean() > 0.4
    assert is_bad[search & (table.generation == 5)].mean() < 0.3
    assert not is_bad[~search].any()
    assert "simulations failed" in str(found)


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("factors", "x * x", "x * y", "factors.nls:4: Nothing named Y"),
        ("factors", "@infix=+ @collect", "@infix=plsu", "In the rule 'line plsu line'"),
        ("study", '"miss"', '"mis"', "toy.toml:5: Nothing named MIS"),
        ("study", '"miss"', '"list miss 1"', "toy.toml:5: The objective must report a number"),
        ("study", "steps", 'setup = "set x 1 / x"\nsteps', "toy.toml:2: Division by zero."),
    ],
)
def test_mistake_stops_the_study_before_it_starts(toy, command, tmp_path, file, old, new, words):
    toy.edit(file, old, new)
    done = command("evolve", toy.study)
    assert done.returncode == 2
    assert words in done.stderr
    assert not (tmp_path / "runs").exists()


def test_tiny_search_still_ranks_its_rules(toy, command, tmp_path):
    done = command("evolve", toy.study, "--runs", 1, "--generations", 1, "--population", 1)
    assert done.returncode == 0
    assert "too small to analyse" in done.stdout
    assert len(pd.read_csv(tmp_path / "runs" / "toy" / "rules.csv").dropna()) == 1


def test_a_folder_is_never_overwritten(toy, tmp_path):
    folder = tmp_path / "run"
    emd.evolve(toy.study, out=folder, **SMALL)
    before = results(folder)
    with pytest.raises(emd.InputError, match="differs in: seed"):
        emd.evolve(toy.study, out=folder, seed=2, **SMALL)
    with pytest.raises(emd.InputError, match="holds other files"):
        emd.evolve(toy.study, out=toy.study.parent, **SMALL)
    assert results(folder) == before


def test_default_folder_is_resumed_or_left_alone(toy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = [emd.evolve(toy.study, seed=seed, **SMALL).folder.name for seed in (1, 2, 1)]
    assert names == ["toy", "toy-2", "toy"]


def test_netlogo_7_never_adds_to_a_study_with_the_numbers_of_6(toy, tmp_path):
    emd.evolve(toy.study, out=tmp_path / "run", **SMALL)
    study = load_study(toy.study)
    study = replace(study, search=study.search.changed(**SMALL))
    six, seven = ({"seed": "1", NUMBERS: numbers_of(f"netlogo {v}")} for v in ("6.4.0", "7.0.4"))
    with open_run_folder(tmp_path / "run", study, six):
        pass
    refusal = pytest.raises(emd.InputError, match="differs in: NetLogo's major version")
    with refusal, open_run_folder(tmp_path / "run", study, seven):
        pass


def test_folder_of_a_later_format_is_refused(toy, tmp_path):
    emd.evolve(toy.study, out=tmp_path / "run", **SMALL)
    with closing(sqlite3.connect(tmp_path / "run" / "simulations.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(emd.InputError, match="its format is 99"):
        emd.evolve(toy.study, out=tmp_path / "run", **SMALL)


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_interrupted_study_resumes_to_the_same_end(toy, command, tmp_path):
    toy.edit("study", "steps = 20", "steps = 50000")
    arguments = ["evolve", str(toy.study), "--out"]
    broken = tmp_path / "broken"
    with subprocess.Popen(
        [sys.executable, "-m", "emd", *arguments, broken],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=heed_ctrl_c,
    ) as driver:
        while len(stored(broken)) < 20 and driver.poll() is None:
            time.sleep(0.01)
        driver.send_signal(signal.SIGINT)
        assert "Traceback" not in driver.stderr.read()  # this also waits for its workers to end
    part = len(stored(broken))
    assert command(*arguments, broken).returncode == command(*arguments, "whole").returncode == 0
    assert 20 <= part < len(stored(broken))
    assert results(broken) == results(tmp_path / "whole")


def make_deterministic(toy):
    toy.edit("model", "clear-all", "clear-all random-seed 1")
    toy.edit("study", "{ around = 0.5, within = 0.1 }", "0.5")
    toy.edit("study", "[search]", "[search]\ndeterministic = true")


@pytest.mark.parametrize(("margin", "rule"), [(0, "square + tiny - line"), (0.2, "square - line")])
def test_deterministic_study_takes_the_smallest_rule_within_its_margin(toy, tmp_path, margin, rule):
    make_deterministic(toy)
    toy.edit("study", "noise = 0.5", "noise = 0")
    toy.edit("model", "abs (guess", "1 + abs (guess - 0.1")
    toy.edit("study", "[search]", f"[search]\nmargin = {margin}")
    toy.add_factor("tiny", "report 0.1")
    found = emd.evolve(toy.study, out=tmp_path / "run", generations=10)
    assert found.rules.rule[0] == rule
    assert {"square + tiny - line", "square"} <= set(found.rules.rule)
    assert not found.scores.duplicated(["Run", "Rule"]).any()


def test_deterministic_search_outlasts_a_grammar_that_runs_out(toy, tmp_path):
    make_deterministic(toy)
    toy.edit("study", "depth = [1, 4]", "depth = [0, 0]")
    found = emd.evolve(toy.study, out=tmp_path / "run")
    assert (len(found.scores), found.rules.rule[0]) == (2 * 3, "square")


def test_a_noisy_study_cannot_claim_to_be_deterministic(toy):
    toy.edit("study", "[search]", "[search]\ndeterministic = true")
    with pytest.raises(emd.InputError, match="Remove 'deterministic'"):
        emd.evolve(toy.study)

"""An exported model stands alone, and replays what the run folder stores."""

import shutil
import sqlite3
import sys
from contextlib import closing

import pytest
from conftest import simulations
from hypothesis import given
from hypothesis import strategies as st

import emd
from emd.files import bundled_models
from emd.gui.replay import WIDTH, wrapped
from emd.model.nlogo import read_model

SMALL = {"runs": 1, "generations": 2, "population": 10}


def stored(folder, condition):
    query = f"SELECT seed, score FROM simulations WHERE {condition} ORDER BY position DESC"
    with closing(sqlite3.connect(folder / "simulations.sqlite")) as database:
        return database.execute(query).fetchone()


def replay(model, engine="native", **widgets):
    """Presses setup, and lets go run for longer than the study did."""
    values = {name.replace("_", "-"): value for name, value in widgets.items()}
    buttons = {"setup": "replay-setup", "go": "replay-go", "ticks": 600, "final": True}
    table = emd.run(model, report="replay-score", parameters=values, engine=engine, **buttons)
    return table["replay-score"][0]


@pytest.mark.parametrize("suffix", [".nlogo", ".nlogox"])
def test_export_replays_stored_simulations_with_the_study_gone(toy, tmp_path, engine, suffix):
    (toy.study.parent / "data").mkdir()
    (toy.study.parent / "data" / "bias.txt").write_text("100")
    toy.edit("model", "  reset-ticks", 'file-open "data/bias.txt" set miss file-read reset-ticks')
    toy.edit("factors", "; @EMD", "globals [ unused ] ; a remark\n; @EMD")
    if suffix == ".nlogox":
        toy.save_as_xml()
    run = emd.evolve(toy.study, out=tmp_path / "run", **SMALL).folder
    shutil.rmtree(toy.study.parent)
    model = emd.export(run, tmp_path / "new place" / f"best{suffix}", rank=2)
    seed, score = stored(run, "stage = 'measurement' AND run = 1 AND position = 0")
    assert replay(model, engine) == score > 100
    seed, score = stored(run, "stage = 'measurement' AND run = 0")
    assert replay(model, evolved_rule="finalist 1", replay_seed=seed) == score
    early = simulations(run).query("stage == 'search'").drop_duplicates("seed", keep="last").iloc[0]
    chosen = {"seed": int(early.seed), "rule": early.text}
    assert replay(emd.export(run, tmp_path / f"early{suffix}", **chosen)) == early.score
    assert len(read_model(model).sources) == 1
    assert "a remark" in model.read_text()


def test_anasazi_export_offers_the_finalists_and_the_original_rule(tmp_path):
    found = emd.evolve("demo", out=tmp_path / "run", **SMALL)
    model = emd.export(found.folder, tmp_path / "valley.nlogo")
    shutil.rmtree(found.folder / "data")
    assert replay(model) == stored(found.folder, "stage = 'measurement' AND run + position = 0")[1]
    read = read_model(model)
    assert read.widgets.inputs["evolved-rule"].choices == ("finalist 1", "finalist 2", "original")
    assert [button.code for button in read.widgets.buttons] == ["replay-setup", "replay-go"]
    assert f"fresh seeds is {found.rules['mean'][0]:.5g}" in " ".join(
        read.sources[0].text.replace(";", "").split()
    )
    original = emd.evaluate("demo", "best-plot all-plots [ -> (- distance-away) ]", replicates=1)
    seed, score = int(original.seed[0]), original.score[0]
    assert replay(model, evolved_rule="original", replay_seed=seed) == score


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "--out", "taken.nlogo"], "exists, and is left as it is"),
        (["run", "--out", "new.txt"], "must end in .nlogo"),
        (["run", "--out", "new.nlogo", "--rank", 9], "Give a rank from 1 to 2"),
        (["run", "--out", "new.nlogo", "--seed", 5], "No stored simulation has the seed 5"),
        (["nothing", "--out", "new.nlogo"], "is no run folder"),
    ],
)
def test_export_explains_mistakes(toy, command, tmp_path, arguments, words):
    emd.evolve(toy.study, out=tmp_path / "run", **SMALL)
    (tmp_path / "taken.nlogo").write_text("mine")
    done = command("export", *arguments)
    assert (done.returncode, (tmp_path / "taken.nlogo").read_text()) == (2, "mine")
    assert words in done.stderr


def test_edited_copy_in_the_run_folder_is_refused(toy, tmp_path):
    run = emd.evolve(toy.study, out=tmp_path / "run", **SMALL).folder
    (run / "study" / "factors.nls").write_text(toy.factors.read_text().replace("x * x", "x"))
    with pytest.raises(emd.InputError, match=r"factors\.nls has changed"):
        emd.export(run, tmp_path / "new.nlogo")


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in launcher is a shell script")
def test_open_starts_the_launcher_offline_on_a_new_export(toy, command, tmp_path):
    emd.evolve(toy.study, out=tmp_path / "run", **SMALL)
    (tmp_path / "home" / "app").mkdir(parents=True)
    (tmp_path / "home" / "app" / "netlogo-6.4.0.jar").touch()
    launcher = tmp_path / "home" / "netlogo-gui.sh"
    launcher.write_text('#!/bin/sh\necho "$1 $JAVA_TOOL_OPTIONS"; exit $CODE')
    launcher.chmod(0o755)
    assert command("open", "run", "--netlogo-home", "home", CODE="0").returncode == 0
    model = tmp_path / "run" / "exports" / "1" / "toy.nlogo"
    said = model.with_name("netlogo.log").read_text()
    assert said.startswith(str(model)) and "-Dnetlogo.libraries.disabled=true" in said
    done = command("open", "run", "--netlogo-home", "home", CODE="1")
    assert done.returncode == 1
    assert "could not open its window; run/exports/2/netlogo.log" in done.stderr


@given(st.lists(st.sampled_from(["2 * soil", "(f a)", '"a + b"', "[ -> x ]"]), min_size=1))
def test_wrapping_keeps_the_words_and_the_width(terms):
    rule = " - ".join(terms * 5)
    lines = wrapped(rule)
    assert " ".join(line.strip() for line in lines) == rule
    assert max(map(len, lines)) <= WIDTH


@pytest.mark.parametrize(
    ("study", "result"),
    [("punishment", "sum [ fitness ] of turtles"), ("causal-learning", "sum results")],
)
def test_exported_rule_drives_the_live_model(tmp_path, study, result):
    found = emd.evolve(study, out=tmp_path / "run", runs=1, generations=1, population=4)
    exported = emd.export(found.folder, tmp_path / "live.nlogo")

    def outcome(model, **widgets):
        return emd.run(model, ticks=60, report=result, parameters=widgets, final=True)[result][0]

    published = outcome(bundled_models() / study / f"{study}.nlogo")
    assert outcome(exported, **{"evolved-rule": "original"}) == published
    assert outcome(exported, **{"evolved-rule": "finalist 1"}) != published

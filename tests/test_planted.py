"""The verdict on a planted rule, and the demo study that has one."""

import sqlite3
from contextlib import closing

import pytest

import emd
from emd.planted import judge
from emd.rules.rule import Rule
from emd.store.database import Outcome
from emd.study import load_study

MODEL = """\
__includes [ "factors.nls" ]
globals [ x ]
to setup clear-all end
to go
  set x
  ; @EMD @EvolveNextLine @Factors-File="factors.nls" @return-type=amount
  0
end
"""
FACTORS = """\
; @EMD @operator @return-type=amount @parameter-type=amount @parameter-type=amount @infix=+ @collect
to-report plus [ a b ] report a + b end
; @EMD @Factor @return-type=amount
to-report ones report 1 end
; @EMD @Factor @return-type=amount
to-report tens report 10 end
; @EMD @Factor @return-type=amount
to-report hundreds report 100 end
"""
STUDY = """\
model = "model.nlogo"
steps = 1
[objective]
minimize = "abs (x - {target}) + random-float 0.1"
[search]
runs = 2
generations = 3
population = 20
depth = [1, 2]
[planted]
{planted}
"""
VIEW = "GRAPHICS-WINDOW 0 0 99 99 -1 -1 13.0 1 10 1 1 1 0 1 1 1 -1 1 -1 1 0 0 1 ticks 30.0 "
ONES_AND_TENS = 'rule = "ones + tens"\npresence = { ones = 1, tens = 1 }'

TRUTH = {"all_plots": 1, "soil_quality": 3, "distance_away": -2}
SCORES = [100.0, 300.0, 200.0, 500.0]


@pytest.fixture
def write_study(tmp_path):
    def write(planted=ONES_AND_TENS, target=11):
        sections = [MODEL, VIEW.replace(" ", "\n"), "", "", "NetLogo 6.4.0\n", *[""] * 7]
        (tmp_path / "model.nlogo").write_text("@#$#@#$#@\n".join(sections))
        (tmp_path / "factors.nls").write_text(FACTORS)
        (tmp_path / "study.toml").write_text(STUDY.format(planted=planted, target=target))
        return tmp_path / "study.toml"

    return write


@pytest.fixture(scope="module")
def factors():
    return load_study("demo").open_line.factors


def measured(presence, scores):
    outcomes = [Outcome(score, "failed" if score is None else None) for score in scores]
    return Rule("rule", 1, {name: count for name, count in presence.items() if count}), outcomes


def verdict_on(factors, changes=(), scores=SCORES, maximize=False):
    finalist = measured(TRUTH | dict(changes), scores)
    return judge(finalist, measured(TRUTH, SCORES), factors, maximize)


@pytest.mark.parametrize(
    ("changes", "objection"),
    [
        ({}, None),
        ({"soil_quality": 1, "distance_away": -5}, None),
        ({"dryness": -2}, None),
        ({"soil_quality": 0}, "lacks soil-quality"),
        ({"all_plots": 0, "family_plots": 1}, "lacks all-plots"),
        ({"distance_away": 2}, "has distance-away with the wrong sign"),
        ({"dryness": -3}, "weighs dryness above distance-away"),
        ({"['plus', 'dryness']": 3}, "weighs ['plus', 'dryness'] above distance-away"),
    ],
)
def test_the_factors_must_match(factors, changes, objection):
    assert verdict_on(factors, changes).objections == ((objection,) if objection else ())


@pytest.mark.parametrize(
    ("scores", "maximize", "objection"),
    [
        ([110.0, 290.0, 230.0, 495.0], False, None),
        ([90.0, 291.0, 189.0, 490.0], False, None),
        ([90.0, 291.0, 189.0, 490.0], True, "scores clearly worse"),
        ([110.0, 311.0, 209.0, 510.0], False, "scores clearly worse"),
        ([110.0, 311.0, 209.0, 510.0], True, None),
        ([100.0, 300.0, 200.0, None], False, "fails more often"),
    ],
)
def test_scores_are_compared_seed_by_seed(factors, scores, maximize, objection):
    verdict = verdict_on(factors, scores=scores, maximize=maximize)
    assert verdict.objections == ((objection,) if objection else ())


def test_a_planted_rule_that_always_fails_is_not_found(factors):
    verdict = judge(measured(TRUTH, SCORES), measured(TRUTH, [None] * 4), factors, False)
    assert not verdict.found
    assert "too many simulations failed" in str(verdict)


def test_extra_factors_are_named(factors):
    verdict = verdict_on(factors, {"other_zone": -1})
    assert verdict.found
    assert verdict.extras == {"other-zone": -1}
    assert "not planted: other-zone (-1)." in str(verdict)


@pytest.mark.parametrize(
    ("planted", "line", "message"),
    [
        ('rule = "ones"\npresence = { onse = 1 }', 12, "Did you mean 'ones'"),
        ('rule = "ones"\npresence = { ones = 1, plus = 1 }', 12, "Unknown key 'plus'"),
        ('rule = "ones"\npresence = { ones = "a" }', 12, "must be a number"),
        ('rule = "ones + tens"\npresence = { ones = 1 }', 12, "uses 'tens'"),
        ('rule = "11"', 10, "Give the planted rule's factors"),
        ("presence = { ones = 1 }", 10, "'rule' is missing"),
        ('rule = "ones + elevens"\npresence = { ones = 1 }', 11, "(?i)elevens"),
    ],
)
def test_a_mistake_names_its_line(write_study, tmp_path, planted, line, message):
    with pytest.raises(emd.InputError, match=message) as caught:
        emd.evolve(write_study(planted), out=tmp_path / "run", workers=1)
    assert str(caught.value).startswith(f"{tmp_path / 'study.toml'}:{line}: ")


def test_a_search_finds_the_rule_and_stores_its_simulations(write_study, tmp_path):
    findings = emd.evolve(write_study(), out=tmp_path / "run", workers=1)
    assert findings.planted.found
    assert "was FOUND" in str(findings).splitlines()[-1]
    with closing(sqlite3.connect(findings.folder / "simulations.sqlite")) as database:
        query = "SELECT seed FROM simulations WHERE stage = ? AND run = 0 ORDER BY position"
        seeds = [database.execute(query, [name]).fetchall() for name in ("planted", "measurement")]
    assert seeds[0] == seeds[1]
    assert len(seeds[0]) == findings.rules.replicates[0]
    resumed = emd.evolve(write_study(), out=tmp_path / "run", workers=1)
    assert resumed.planted == findings.planted


def test_a_rule_beyond_the_search_is_not_found(write_study, tmp_path):
    planted = 'rule = "ones + 50 * hundreds"\npresence = { ones = 1, hundreds = 50 }'
    findings = emd.evolve(write_study(planted, 5001), out=tmp_path / "run", workers=1)
    assert not findings.planted.found
    assert "scores clearly worse" in findings.planted.objections
    assert "was NOT FOUND" in str(findings)
    assert findings.planted.rule not in (findings.folder / "rules.csv").read_text()


def test_the_demo_record_singles_out_its_planted_rule():
    planted = load_study("demo").planted.rule.text
    rivals = [
        planted.replace("soil-quality + ", ""),
        planted.replace(" + last-yield", ""),
        planted.replace("soil-quality", "-1 * soil-quality"),
        planted.replace("+ last-yield", "- last-yield"),
        planted.replace("last-yield", "dryness"),
        *(planted.replace("all-", f"{known}-") for known in ("family", "neighbor", "leader")),
    ]
    table = emd.evaluate("demo", [planted, *rivals], replicates=6, workers=1)
    errors = table.groupby("rule").score.mean()
    assert errors[rivals].min() > 2 * errors[planted]

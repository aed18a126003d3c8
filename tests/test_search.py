"""The default search: how it spends its simulations, what it recommends, and what it tunes."""

import math
import random
import sqlite3
from collections import deque
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import Toy, results, simulations
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import emd
from emd.analysis.finalists import finalist_table
from emd.analysis.forest import grow_forests
from emd.analysis.importance import weigh_factors
from emd.analysis.presence import coarse
from emd.analysis.sample import Sample
from emd.engines import EngineChoice
from emd.rules.dials import Dials
from emd.rules.forms import form_of, tree_of
from emd.rules.grammar import Grammar
from emd.rules.rule import Rule, rule_of
from emd.search.breeding import seeded
from emd.search.course import run_study
from emd.search.ranking import Race, measured_finalists
from emd.store.database import Database
from emd.store.scores import search_scores
from emd.study import load_study
from emd.study.objective import DISTANCES
from emd.workers import Job, start_workers

CONSTANT = """\
; @EMD @operator @return-type=number @range=0,10
to-report level report 5 end
"""
THRESHOLD = """\
; @EMD @operator @return-type=number @parameter-type=number @parameter-type=limit @interaction
to-report above [a b] report ifelse-value a > b [ 1 ] [ 0 ] end
; @EMD @operator @return-type=limit @range=0,10
to-report threshold report 5 end
"""
PRODUCT = """\
; @EMD @operator @return-type=number @parameter-type=number @parameter-type=number @infix=* @interaction @collect
to-report times [a b] report a * b end
"""  # noqa: E501
WEIGHTS = ("factors", "@infix=+ @collect", "@infix=+ @collect @weight=-3,3")


class Imagined:
    """Workers that make up each score, to try the search at no cost."""

    def __init__(self, score):
        self.score, self.queue = score, deque()

    def submit(self, key, simulation):
        self.queue.append((key, simulation))

    def collect(self):
        key, simulation = self.queue.pop()  # the last first, as no plan may mind
        return key, [(self.score(simulation),)], "imagined"


def chance(simulation):
    """Half from the seed, and half from the rule on that seed."""
    sources = (simulation.seed, f"{simulation.seed} {simulation.rule}")
    return 100 + sum(random.Random(source).gauss(0, 1) for source in sources)


def imagined(toy, score, seed=1, **options):
    study, database = load_study(toy.study), Database(Path(":memory:"))
    study = replace(study, search=study.search.changed(**options))
    run_study(study, seed, Imagined(score), database)
    return database


def first_finalist(toy, **options):
    """Its rule and mean, from a search that is spared the report."""
    study = load_study(toy.study)
    study = replace(study, search=study.search.changed(**options))
    job = Job(study.experiment, EngineChoice())
    with closing(Database(Path(":memory:"))) as database, start_workers(job, 1) as pool:
        run_study(study, 1, pool, database)
        rule, stored = next(iter(measured_finalists(database).items()))
    return rule, np.mean([each.outcome.score for each in stored])


def scores_of(toy, database):
    factors = load_study(toy.study).open_line.factors
    return search_scores(list(database.stage("search")), factors, maximize=False)


def with_factors(toy, *texts):
    toy.factors.write_text(toy.factors.read_text() + "".join(texts))


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(60, 500), st.sampled_from(["racing", "paper"]), st.booleans())
def test_budget_is_kept_and_mostly_spent(tmp_path_factory, budget, method, has_weights):
    toy = Toy(tmp_path_factory.mktemp("budget") / "toy")
    if has_weights:
        toy.edit(*WEIGHTS)
    with closing(imagined(toy, chance, simulations=budget, method=method)) as database:
        assert 0.8 * budget <= database.counts().total() <= budget
        assert database.counts().total() + database.decision("experiment") <= budget
        assert len(measured_finalists(database)) >= 2


def test_budget_covers_the_report_too(toy, command, tmp_path):
    done = command("evolve", toy.study, "--simulations", 600, "--out", "run")
    table = simulations(tmp_path / "run")
    assert "The recommended rule is `square - line`" in done.stdout
    assert 570 < len(table) <= 600
    assert "experiment" in set(table.stage)
    assert not table.duplicated(["text", "seed"]).any()
    search = table[table.stage == "search"]
    assert search.groupby("seed").text.nunique().median() > 5
    replicates = search.text.value_counts()
    assert replicates["square - line"] > 8
    assert replicates.median() == 1


def test_minutes_become_simulations_that_a_resumed_study_keeps(toy, tmp_path, monkeypatch):
    toy.edit("study", "runs = 2", "minutes = 1")
    seconds = [0.0]

    def slow(simulation):
        seconds[0] += 0.1
        return chance(simulation)

    monkeypatch.setattr("time.monotonic", lambda: seconds[0])
    with closing(imagined(toy, slow, minutes=1)) as database:
        assert 48 < seconds[0] <= 60
        counts, study = database.counts(), load_study(toy.study)
        study = replace(study, search=study.search.changed(minutes=1))
        run_study(study, 1, Imagined(None), database)
        assert database.counts() == counts
    with pytest.raises(emd.InputError, match=r"buy about 2[0-9] simulations, too few"):
        imagined(toy, slow, minutes=0.05)


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("study", "runs = 2", "simulations = 20", "toml:8: A budget of 20 .* at least 60"),
        ("study", "runs = 2", "simulations = 99\nminutes = 1", "toml:9: .* not both"),
        ("study", "runs = 2", 'method = "racin"', "toml:8: .* Did you mean 'racing'"),
        ("study", "around = 0.5", "range = [2, 1]", "toml:14: .* is reversed"),
        ("study", "around = 0.5", "range = [1, 1]", "toml:14: .* is empty"),
        ("study", "around = 0.5", "range = 1", "toml:14: .* two numbers"),
        ("study", "around = 0.5", "range = [0, 1], start = 2", "toml:14: 'start' is 2"),
        ("study", 'minimize = "miss"', 'maximize = "miss"\ngrows = true', "toml:6: 'grows' needs"),
        ("study", '"miss"', '"x"\ngrows = true', "toml:6: The error fell"),
        ("factors", "@infix=+", "@weight=3,1 @infix=+", "nls:7: .* is reversed"),
        ("factors", "@infix=+", "@weight=1,1 @infix=+", "nls:7: .* is empty"),
        ("factors", "@infix=+", "@weight=-3;3,5 @infix=+", "nls:7: Write @weight=LOW,HIGH"),
        ("factors", "@infix=+", "@weight=0,5  1 @infix=+", "nls:7: Write @weight=LOW,HIGH"),
        ("factors", "@infix=+", "@weight=0,1 ; .5 @infix=+", "nls:7: Write @weight=LOW,HIGH"),
        ("study", "runs = 2", "simulations = 20,000", "toml:8: .* numbers like 20000"),
        ("factors", "@infix=+", "@range=0,1 @infix=+", "nls:7: @range needs a reporter without"),
    ],
)
def test_mistake_is_refused_with_its_reason(toy, tmp_path, file, old, new, words):
    toy.edit(file, old, new)
    with pytest.raises(emd.InputError, match=words):
        emd.evolve(toy.study, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def race_of(gaps, noise):
    """Rules of size 9, 5 and 3, which are worse than 100 by these gaps."""
    generator = np.random.default_rng(1)
    seeds = generator.normal(100, 20, 50)
    rules = [Rule(name, size, {}) for name, size in (("large", 9), ("middle", 5), ("small", 3))]
    pairs = zip(rules, gaps, strict=True)
    return Race({r: list(seeds + gap + generator.normal(0, noise, 50)) for r, gap in pairs})


@pytest.mark.parametrize(
    ("gaps", "noise", "name"),
    [((0, 1, 2), 0.5, "small"), ((0, 1, 4), 0.5, "middle"), ((0, 4, 4), 0.5, "large")],
)
def test_smallest_rule_within_the_margin_is_recommended(gaps, noise, name):
    assert race_of(gaps, noise).recommended(0.03).text == name


def test_a_small_rule_that_is_merely_not_worse_is_not_recommended():
    generator = np.random.default_rng(1)
    noise = generator.normal(0, 20, 50)
    large, small = Rule("large", 9, {}), Rule("small", 3, {})
    race = Race({large: [100.0] * 50, small: list(101 + noise - noise.mean())})
    assert race.recommended(0.03) == large
    assert replace(race, favourite=small).standing() == [small, large]
    assert replace(race_of((0, 1, 4), 0.5), favourite=small).standing()[0] == large


@pytest.mark.parametrize("sign", [1, -1])
def test_finalists_are_compared_with_the_best(sign):
    wobble = np.tile([1.0, -1.0], 10)
    best = 100 + 30 * wobble
    scores = [best + 1 + wobble, best, best + 1 + 20 * wobble, best + 9 + wobble]
    table = finalist_table([sign * each for each in scores], 1, 0.03, maximize=sign < 0)
    assert list(table.fit) == ["as good", "best", "unclear", "worse"]
    assert list(table.gap) == pytest.approx([sign, 0, sign, 9 * sign])


def test_reported_interval_is_not_flattered_by_the_search(toy):
    """Every rule's true mean is 100, so whichever wins has only been lucky."""
    means = []
    for seed in range(12):
        with closing(imagined(toy, chance, seed, simulations=120)) as database:
            first = next(iter(measured_finalists(database).values()))
            means += [each.outcome.score for each in first]
    assert abs(np.mean(means) - 100) < 3 * math.sqrt(2 / len(means))


def test_luck_in_a_short_race_seldom_unseats_the_leader_of_the_only_run(toy):
    kept = 0
    for seed in range(8):
        with closing(imagined(toy, chance, seed, simulations=300)) as database:
            best = list(measured_finalists(database))[database.decision("best finalist")]
            kept += best == next(iter(database.stage("choice"))).rule
    assert kept >= 6


def test_weights_and_constants_are_tuned(toy):
    toy.edit(*WEIGHTS)
    with_factors(toy, CONSTANT)
    toy.edit("model", "(x * x - x)", "(0.35 * x * x - 1.6 * x + 4.2)")
    rule, mean = first_finalist(toy, simulations=2500)
    assert mean < 1.2 * 20 * 0.5 * 0.7979  # the mean of |noise|
    assert rule.presence["square"] == pytest.approx(0.35, abs=0.05)


def test_threshold_is_tuned_in_a_deterministic_study(toy):
    with_factors(toy, THRESHOLD)
    toy.edit("model", "random-float 10", "ticks / 10")
    toy.edit("model", "(x * x - x) + random-normal 0 noise", "(ifelse-value x > 7.25 [1] [0])")
    toy.edit("study", "steps = 20", "steps = 100")
    toy.edit("study", "[search]", "[search]\ndeterministic = true")
    toy.edit("study", "[1, 4]", "[0, 2]")
    rule, mean = first_finalist(toy, simulations=600)
    assert (rule.form.name, mean) == ("above", 0)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 10**6), st.booleans())
def test_dials_keep_a_rule_at_its_start_and_within_range_elsewhere(tmp_path_factory, seed, ranged):
    toy = Toy(tmp_path_factory.mktemp("dials") / "toy")
    with_factors(toy, CONSTANT, THRESHOLD, PRODUCT)
    if ranged:
        toy.edit(*WEIGHTS)
    grammar = Grammar(load_study(toy.study).open_line)
    with seeded(seed):
        rule = rule_of(grammar.half_and_half(0, 4), grammar)
        dials = Dials(rule, grammar, {}, whole=True, depth=17)
        moved = dials.rule_at([random.gauss(dial.start, 9 * dial.spread) for dial in dials.all])
    assert form_of(tree_of(rule.form, grammar), grammar) == rule.form
    assert dials.rule_at([dial.start for dial in dials.all]) == rule
    for part in moved.form.walk():
        assert 0 <= part.value <= 10
    for dial in dials.all:
        assert dial.has_ends == (dial.range.width <= 10)  # as all that the factors declare


def calibrating(toy):
    """The best value of noise is 3 for the true rule, and 2 for the original line."""
    aim = "(ifelse-value guess = x * x [ 2 ] [ 3 ])"
    toy.edit("model", "random-normal 0 noise)", f"random-normal 0 0.5) + abs (noise - {aim})")
    toy.edit("model", "  let guess", "  let local x\n  let guess")
    toy.edit("model", "\n  0\n", "\n  local * local\n")
    toy.edit("study", "around = 0.5, within = 0.1", "range = [0, 5]")


def test_parameters_are_calibrated_and_travel_with_the_rule(toy, command, tmp_path):
    calibrating(toy)
    found = emd.evolve(toy.study, out=tmp_path / "run", simulations=800)
    first, baseline = found.rules.iloc[0], found.tables["baseline"].iloc[0]
    assert first.rule == "square - line"
    assert float(first.parameters.removeprefix("noise=")) == pytest.approx(3, abs=0.2)
    assert float(baseline.parameters.removeprefix("noise=")) == pytest.approx(2, abs=0.2)
    assert baseline.change_high < 0
    assert "end of the range" not in str(found)
    table = simulations(tmp_path / "run")
    finding = table.stage.isin(["search", "heats", "scaling", "tuning", "choice"]).sum()
    assert 0.98 * finding < table.stage.str.startswith("baseline ").sum() <= finding

    stored = table[table.stage == "measurement"].iloc[0]
    again = ["--rule", first.rule, "--set", first.parameters, "--seeds", stored.seed, "--json"]
    assert repr(float(stored.score)) in command("evaluate", toy.study, *again).stdout
    model = emd.export(tmp_path / "run", tmp_path / "best.nlogo")
    replay = {"setup": "replay-setup", "go": "replay-go", "ticks": 20, "report": ["miss", "noise"]}
    assert emd.run(model, **replay).miss.iloc[-1] == stored.score
    original = emd.run(model, parameters={"evolved-rule": "original"}, **replay)
    assert f"noise={original.noise[0]:g}" == baseline.parameters


def test_the_report_names_a_parameter_that_ran_to_the_end_of_its_range(toy, tmp_path):
    calibrating(toy)
    toy.edit("study", "range = [0, 5]", "range = [0, 1.7], step = 0.5")
    found = emd.evolve(toy.study, out=tmp_path / "run", simulations=200, workers=1)
    assert found.rules.parameters[0] == "noise=1.5"
    assert "ran to the end of the range for `noise`." in str(found)


def test_tuning_depends_on_neither_workers_nor_interruptions(toy, tmp_path):
    calibrating(toy)
    toy.edit("study", '"miss"', '"miss"\ngrows = true')
    for workers in (1, 2):
        emd.evolve(toy.study, out=tmp_path / str(workers), simulations=100, workers=workers)
    with closing(sqlite3.connect(tmp_path / "2" / "simulations.sqlite")) as database, database:
        database.execute("DELETE FROM simulations WHERE rowid > 40")
    emd.evolve(toy.study, out=tmp_path / "2", simulations=100)
    assert results(tmp_path / "1") == results(tmp_path / "2")


@pytest.mark.parametrize(
    ("distance", "engine"),
    [*((name, "native") for name in (None, *DISTANCES)), ("rmse", "netlogo")],
    indirect=["engine"],
)
def test_run_is_stopped_only_once_it_is_hopeless(toy, distance, engine):
    objective = f'{{ distance = "{distance}" }}' if distance else '"miss"'
    series = '[series.x]\nsimulated = "miss"\nobserved = "x.csv"'
    toy.edit("study", '"miss"', f"{objective}\ngrows = true\n{series}")
    toy.study.with_name("x.csv").write_text("step,x\n2,5\n9,1\n20,3\n")
    study = load_study(toy.study)
    with start_workers(Job(study.experiment, EngineChoice(engine)), 1) as pool:
        whole = study.score(pool.engine.simulate(study.simulation("line", 1)))
        above, below = (
            study.score(pool.engine.simulate(study.simulation("line", 1, bound=share * whole)))
            for share in (1.001, 0.01)
        )
    assert above == whole
    assert 0.01 * whole < below < whole


def test_analysis_treats_stopped_and_finished_runs_alike(toy, tmp_path):
    toy.edit("study", '"miss"', '"miss"\ngrows = true')
    found = emd.evolve(toy.study, out=tmp_path / "run", runs=2, generations=4, population=20)
    table = simulations(tmp_path / "run")
    search = table[table.stage == "search"]
    assert (search.score > search.bound).sum() > 5
    assert table[table.stage.isin(["choice", "measurement", "experiment"])].bound.isna().all()
    study = load_study(toy.study)
    with start_workers(Job(study.experiment, EngineChoice()), 1) as pool:
        runs = map(study.simulation, search.text, search.seed, strict=True)
        whole = np.array([study.score(pool.engine.simulate(run)) for run in runs])
    assert list(found.scores.Fitness) == list(whole.clip(max=found.scores.Fitness.max()))
    assert "stopped early" in str(found)


def test_luck_and_shared_seeds_make_no_factor_important(toy):
    with closing(imagined(toy, chance, simulations=600)) as database:
        scores = scores_of(toy, database)
    sample = Sample.of(scores).thinned()
    assert sample.rules > 100
    assert not weigh_factors(sample, grow_forests(sample)).table.important.any()


@pytest.mark.parametrize(("method", "spread"), [("racing", 5), ("racing", 0), ("paper", 5)])
def test_scores_are_corrected_only_for_shared_seeds_that_matter(toy, method, spread):
    def score(simulation):
        luck = random.Random(simulation.seed).gauss(0, spread)
        own = random.Random(f"{simulation.seed} {simulation.rule}").gauss(0, 1)
        return 100 + luck + own - 3 * ("wave" in simulation.rule)

    with closing(imagined(toy, score, simulations=600, method=method)) as database:
        scores = scores_of(toy, database)
    assert (scores.luck is not None) == (method == "racing" and spread > 0)
    if scores.luck is not None:
        has_wave = scores.table.Rule.str.contains("wave")
        assert scores.table.Fitness[has_wave].std() > 4 > 2 > scores.without_luck[has_wave].std()
        means = scores.without_luck.groupby(has_wave).mean()
        assert means[False] - means[True] == pytest.approx(3, abs=0.7)


def test_weights_from_a_range_are_grouped_into_levels():
    assert sorted(set(coarse(pd.Series(np.linspace(-1, 1, 99))))) == [n / 5 for n in range(-5, 6)]
    assert list(coarse(pd.Series(range(99)))) == list(range(99))

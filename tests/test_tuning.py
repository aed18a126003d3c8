"""The tuner on made-up scores, whose best values are known."""

import random

import numpy as np
import pytest
from conftest import Toy
from hypothesis import given, settings
from hypothesis import strategies as st

from emd.ranges import Range
from emd.rules.dials import Dials
from emd.rules.grammar import Grammar
from emd.rules.rule import Rule
from emd.search.tuning import tuning
from emd.store.database import Outcome
from emd.study import load_study


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return load_study(Toy(tmp_path_factory.mktemp("tuning") / "toy").study)


def values_of(rule):
    return np.array([value for _, value in rule.calibration])


def tuned(study, error, starts, budget, seed=1, has_ends=True):
    """The tuned rules, and each generation's trials. All ranges are from -5 to 5."""
    rule = Rule("0", 0, {}, calibration=tuple((f"p{n}", x) for n, x in enumerate(starts)))
    ranges = {name: Range(-5, 5) for name, _ in rule.calibration}
    dials = Dials(rule, Grammar(study.open_line), ranges, whole=True, depth=4)
    dials.all = [dial._replace(has_ends=has_ends) for dial in dials.all]
    plan, chance = tuning(study, dials, budget, "tuning", seed, 0), random.Random(seed)
    generations, outcomes = [], None
    try:
        while True:
            generations.append(trials := plan.send(outcomes))
            outcomes = [Outcome(error(values_of(t.rule)) + chance.gauss(0, 1)) for t in trials]
    except StopIteration as end:
        return end.value, generations


def spreads(trials):
    return np.std([values_of(trial.rule) for trial in trials], axis=0)


@pytest.mark.parametrize("start", [0, 5])
def test_a_generous_range_is_narrowed_and_the_others_are_not(study, start):
    _, generations = tuned(study, lambda x: min(50, 400 * (x[0] - start) ** 2), [start, 0, 0], 3000)
    first = next(trials for trials in generations if len(trials) > 64)
    assert spreads(first)[0] < 0.3
    assert min(spreads(first)[1:]) > 1.5


@pytest.mark.parametrize("has_ends", [False, True])
def test_noise_does_not_stall_the_tuning(study, has_ends):
    """A step of 0.5 from the best values costs a fortieth of the noise."""
    best = np.array([2, -2, 1, -1, 2, 0])
    rules, generations = tuned(
        study, lambda x: 0.1 * sum((x - best) ** 2), [0] * 6, 12_000, has_ends=has_ends
    )
    if not has_ends:
        assert np.mean(spreads(generations[-1])) > 0.8
    assert values_of(rules[0]) == pytest.approx(best, abs=0.4)


def test_numbers_with_ranges_end_with_narrower_steps_and_nearer_to_a_cliff(study):
    """The error falls gently up to 1, and rises ten times as steeply beyond it."""
    (far, wide), (near, narrow) = (
        tuned(
            study,
            lambda x: 0.1 * sum(np.maximum(1 - x, 10 * (x - 1))),
            [0] * 6,
            10_000,
            has_ends=each,
        )
        for each in (False, True)
    )
    half = len(wide) // 2
    assert narrow[:half] == wide[:half]
    assert 0.25 < np.mean(spreads(narrow[-1])) / np.mean(spreads(wide[-1])) < 0.7
    assert np.mean(values_of(far[0])) + 0.1 < np.mean(values_of(near[0])) < 1


def test_best_values_at_the_ends_of_their_ranges_are_reached(study):
    signs = np.array([1, -1, 1, -1])
    rules, _ = tuned(study, lambda x: -0.3 * sum(signs * x), [0] * 4, 6000)
    assert values_of(rules[0]) == pytest.approx(5 * signs, abs=0.1)


def test_a_large_budget_finds_the_best_mean_despite_rare_disasters(study):
    """The usual run is best at 3. Disasters grow likelier with x, so the mean is best at 0."""
    chance = random.Random(1)

    def error(x):
        is_disaster = chance.random() < 0.004 * (x[0] + 5)
        return 0.05 * (x[0] - 3) ** 2 + 75 * is_disaster

    (by_ranks, *_), _ = tuned(study, error, [0], 4000)
    (by_scores, *_), generations = tuned(study, error, [0], 30_000)
    assert values_of(by_ranks) > 2
    assert values_of(by_scores) == pytest.approx(0, abs=1)
    trials = [trial for trials in generations for trial in trials]
    assert len(trials) <= 30_000
    assert len({(trial.rule, trial.seed) for trial in trials}) == len(trials)


@settings(max_examples=15)
@given(st.lists(st.integers(-5, 5), min_size=1, max_size=4), st.integers(0, 1200), st.integers())
def test_tuning_keeps_its_budget_and_ranges_and_repeats_nothing(study, starts, budget, seed):
    rules, generations = tuned(study, lambda x: 9 * sum(abs(x - 4)), starts, budget, seed)
    trials = [trial for trials in generations for trial in trials]
    assert len(trials) <= budget
    assert len({trial.slot for trial in trials}) == len(trials)
    assert len({(trial.rule, trial.seed) for trial in trials}) == len(trials)
    assert all(max(abs(values_of(rule))) <= 5 for rule in [*rules, *(t.rule for t in trials)])

"""Finding a study's mistakes before the search spends anything on it."""

from collections.abc import Iterable
from itertools import product

from emd.engines.harness import FELL
from emd.errors import InputError, Place
from emd.model.tokens import Source
from emd.rules.grammar import Grammar
from emd.rules.rule import rule_of
from emd.search.plans import outcome_of
from emd.study import Study
from emd.study.search import PAPER
from emd.workers.process import EngineProcess


def sample_rules(grammar: Grammar) -> dict[str, str]:
    """For each factor that a rule can hold, the text of a small rule that holds it."""
    return {name: rule_of(tree, grammar).text for name, tree in grammar.samples()}


def preflight(study: Study, grammar: Grammar, engine: EngineProcess) -> None:
    """Every factor must compile in a rule, and at least one rule must get a score."""
    if study.calibrated and study.search.method == PAPER:
        problem = (
            "The paper's method calibrates nothing. Use racing, or give the parameters values."
        )
        raise InputError(problem, Place(str(study.path)))
    samples = dict.fromkeys(sample_rules(grammar).values())
    for text in samples:
        try:
            engine.check(Source(text, study.open_line.place))
        except InputError as error:
            raise InputError(f"In the rule '{text}': {error.message}", error.place) from None
    if study.planted:
        engine.check(study.planted.source)
    for code in (code for series in study.series for code in series.codes.values()):
        as_command = Source(f"let emd-series {code.text}", code.start)
        engine.check(as_command if study.open_line.is_command else code)
    if study.search.deterministic:
        _check_deterministic(study, samples, engine)
    if growth := study.experiment.growth:
        text = next(iter(samples))
        if FELL in str(engine.result_of(study.simulation(text, 1, bound=1e300))):
            raise InputError(f"{FELL} of the rule '{text}'. Remove 'grows'.", growth.place)
    failures = []
    for seed, text in product((1, 2), samples):
        outcome = outcome_of(study, engine.result_of(study.simulation(text, seed)))
        if outcome.failure is None:
            return
        failures.append(f"{outcome.failure} (with the rule '{text}')")
    raise InputError(f"{failures[0]}\nEvery sample rule failed, so the search was not started.")


def _check_deterministic(study: Study, rules: Iterable[str], engine: EngineProcess) -> None:
    for text in rules:
        first, second = (
            outcome_of(study, engine.result_of(study.simulation(text, seed))) for seed in (1, 2)
        )
        if first.score != second.score:
            raise InputError(
                f"The rule '{text}' scores {first.score} on one seed and {second.score} on"
                " another. Remove 'deterministic' from [search].",
                Place(str(study.path)),
            )

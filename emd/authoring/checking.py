"""`emd check`: try a study's factors, before a search spends anything on them."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from emd.authoring import suspicions
from emd.authoring.interface import by_buttons
from emd.authoring.probing import Probe, Reading, Spread, seen
from emd.authoring.suspicions import Doubt
from emd.engines import EngineChoice
from emd.errors import InputError, Place
from emd.model.annotations import Factor, read_open_line
from emd.model.injection import with_words_replaced
from emd.model.nlogo import is_model, read_model
from emd.model.tokens import Source
from emd.progress import say
from emd.rules.grammar import Grammar
from emd.rules.rule import rule_of
from emd.search.breeding import seeded
from emd.search.budget import expected_simulations
from emd.search.plans import outcome_of
from emd.search.preflight import preflight, sample_rules
from emd.store.database import Outcome
from emd.study import Study, load_study
from emd.study.objective import Reporter
from emd.workers import Job
from emd.workers.pool import usable_cores
from emd.workers.process import EngineProcess

SEEDS = (1, 2, 3)
GENERATION, GROWN_RULES = 30, 5  # the rules that are made, and those of them that are timed
BARE_STEPS = 5


@dataclass(frozen=True, repr=False)
class Checked:
    """Print it to see the answer."""

    factors: pd.DataFrame  # operators too, with the least and most that each factor gave
    root_type: str
    rules: list[str]  # some of a first generation
    warnings: list[Doubt]
    seconds: float | None  # for the whole study on this machine's cores, if there is a study
    remark: str

    def __repr__(self) -> str:
        types = ", ".join(dict.fromkeys(self.factors.type))
        table = self.factors.to_string(index=False, na_rep="", float_format="{:.3g}".format)
        shown = "".join(f"\n  {rule[:200]}{' ...' * (len(rule) > 200)}" for rule in self.rules)
        count = len(self.warnings)
        return "\n\n".join(
            [
                f"A rule has the type '{self.root_type}'. The types are: {types}.\n{table}",
                f"Sample rules:{shown}",
                *(f"Warning: {doubt}" for doubt in self.warnings),
                f"{count or 'No'} warning{'s' * (count != 1)}. {self.remark}",
            ]
        )


def check(
    target: str | Path,
    *,
    factors: str | Path | None = None,
    data: str | Path | None = None,
    engine: str = "auto",
    netlogo_home: str | Path | None = None,
) -> Checked:
    """Check a study, or an annotated model. It raises InputError only if no search could start."""
    choice, is_bare = EngineChoice(engine, netlogo_home), is_model(target)
    if (data and is_bare) or (factors and not is_bare):
        raise InputError("--data is for a study, and --factors for a model.")
    study = _bare_study(target, factors) if is_bare else load_study(target, data, netlogo_home)
    line, grammar = study.open_line, Grammar(study.open_line)
    samples = sample_rules(grammar)
    with seeded(1):
        trees = [grammar.half_and_half(*study.search.depth) for _ in range(GENERATION)]
    generation = list(dict.fromkeys(rule_of(tree, grammar).text for tree in trees))
    grown = generation[:GROWN_RULES]
    say(f"Trying {len(samples)} factors and operators.")
    with closing(EngineProcess(Job(study.experiment, choice))) as process:
        name = process.start()
        preflight(study, grammar, process)
        outcomes = {rule: _outcomes(study, process, rule, SEEDS) for rule in {*samples.values()}}
        start = time.perf_counter()
        firsts = [_outcomes(study, process, rule, SEEDS[:1])[0] for rule in grown]
        seconds = (time.perf_counter() - start) / len(grown)
    firsts += [each[0] for each in outcomes.values()]
    with closing(Probe(study.experiment, process.job.engine)) as probe:
        spreads = _spreads(study, probe, samples, generation)
        sound = min(sorted(outcomes), key=lambda r: [o.score is None for o in outcomes[r]])
        whole = list(_whole_runs(study, probe, sound, None if is_bare else firsts, outcomes))
    warnings = [
        *suspicions.unused(study, samples),
        *suspicions.failing(line, samples, outcomes),
        *whole,
        *suspicions.constant(spreads),
        *suspicions.drowning(line, spreads),
    ]
    total, remark = (None, _BARE_REMARK) if is_bare else _estimate(study, seconds, name)
    return Checked(_table(line.factors, spreads), line.returns, grown, warnings, total, remark)


_BARE_REMARK = f"The model ran {BARE_STEPS} steps, with no objective. emd init writes a study."


def _bare_study(target: str | Path, factors: str | Path | None) -> Study:
    path = Path(target).expanduser()
    model = read_model(path, moved=Path(factors).expanduser() if factors else None)
    line, nothing = read_open_line(model), Reporter(Source("0", Place(str(path))))
    experiment = replace(by_buttons(model, BARE_STEPS), reporters=nothing.reporters, open_line=line)
    return Study(path, experiment, nothing)


def _outcomes(
    study: Study, engine: EngineProcess, rule: str, seeds: Sequence[int]
) -> list[Outcome]:
    return [outcome_of(study, engine.result_of(study.simulation(rule, seed))) for seed in seeds]


def _spreads(
    study: Study, probe: Probe, samples: Mapping[str, str], others: list[str]
) -> dict[Factor, Spread]:
    """Each factor is watched in a rule, and so for the agents that really run it. One that does
    not vary gets more chances, since its own rule may keep the world still."""
    spreads = {}
    for factor in study.open_line.factors:
        if factor.name not in samples or factor.inputs or factor.is_command:
            continue
        rules = (Source(rule, factor.place) for rule in (samples[factor.name], *others))
        marked = (with_words_replaced(rule, {factor.name: seen(factor.name)}) for rule in rules)
        holding = (rule.text for rule in marked if seen(factor.name) in rule.text)
        for seed, rule in zip(range(1, 6), holding, strict=False):
            reading = probe.read(study.simulation(rule, seed))
            if isinstance(reading, Reading) and reading.spread:
                spreads[factor] = reading.spread
                if reading.spread.deviation or factor.is_constant:
                    break
    return spreads


def _whole_runs(
    study: Study,
    probe: Probe,
    rule: str,
    firsts: list[Outcome] | None,
    outcomes: Mapping[str, Sequence[Outcome]],
) -> Iterator[Doubt]:
    """`firsts` are the outcomes of many rules on one seed, if there is an objective."""
    simulation, steps = study.simulation(rule, SEEDS[0]), study.experiment.steps
    results = [probe.read(replace(simulation, seed=seed)) for seed in (1, 1, 2)]
    readings = [result for result in results if isinstance(result, Reading)]
    scores = [each.score for each in firsts or [] if each.score is not None]
    if readings and not any(reading.visits for reading in readings):
        yield Doubt(
            f"The open line is never executed, in setup and {steps} steps. Check that go reaches"
            " it with these parameters, or take more steps.",
            study.open_line.place,
        )
    elif len(scores) > 1 and len(set(scores)) == 1:
        yield Doubt(
            f"No rule changes the objective: {len(scores)} rules all scored {scores[0]:g}. Measure"
            " something that the open line affects, or take more steps.",
            study.experiment.reporters[0].start,
        )
    elif firsts and len(readings) == len(results) and not study.search.deterministic:
        is_steady = all(len(set(each)) == 1 for each in outcomes.values())
        if is_steady and readings[0].generator != readings[2].generator:
            yield Doubt(
                "No score depended on the seed. If none can, put deterministic = true in [search].",
                Place(str(study.path)),
            )
    if len(readings) == len(results):
        yield from suspicions.seeding(study, *readings)


def _estimate(study: Study, seconds: float, engine: str) -> tuple[float, str]:
    cores = usable_cores()
    count = expected_simulations(study, cores / seconds)
    total = count * seconds / cores
    size, unit = next(
        (total / length, unit)
        for length, unit in ((3600, "hours"), (60, "minutes"), (1, "seconds"))
        if total >= 2 * length or length == 1
    )
    return total, (
        f"One simulation takes {seconds:.2g} s on the {engine} engine. The study's {count:,} will"
        f" take about {max(size, 2):.0f} {unit} on {cores} core{'s' * (cores > 1)}."
    )


def _table(factors: Sequence[Factor], spreads: Mapping[Factor, Spread]) -> pd.DataFrame:
    rows = [
        {
            "name": factor.name,
            "kind": "operator" if factor.is_operator else "factor",
            "type": factor.returns,
            "inputs": ", ".join(factor.inputs),
            "least": spreads[factor].least if factor in spreads else None,
            "most": spreads[factor].most if factor in spreads else None,
        }
        for factor in factors
    ]
    return pd.DataFrame(rows).astype({"least": float, "most": float})

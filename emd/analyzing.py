"""`emd analyze`: a run folder or a table of scores in, the findings and their report out."""

import math
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd

from emd.analysis.experiments import contest_table, edit_table, paired_change, series_table, summary
from emd.analysis.finalists import finalist_table
from emd.analysis.intervals import number
from emd.analysis.runs import progress
from emd.analysis.sample import Array, shortfall
from emd.analysis.scores import read_scores
from emd.analysis.search import analyse_search
from emd.engines import EngineChoice
from emd.errors import InputError, Place
from emd.findings import Described, Findings
from emd.model.annotations import safe_name
from emd.model.comments import comment_on
from emd.planted import judge
from emd.report.files import check_destination, write_report
from emd.rules.rule import Rule
from emd.search.experiments import plan_experiments
from emd.search.follow_up import MOST_TRACED_STEPS, FollowUp
from emd.search.ranking import BEST, measured_finalists
from emd.search.stages import BASELINE, PLANTED, SEARCH
from emd.spreadsheets import write_table
from emd.store.database import Database, Outcome, Stored
from emd.store.folder import lock_if_free, reopen
from emd.store.scores import ceiling, search_scores
from emd.study.objective import Scorer
from emd.study.search import Sizes

MAX_REPLICATES = 100_000


def analyze(
    source: str | Path,
    *,
    out: str | Path | None = None,
    maximize: bool = False,
    replicates: int | None = None,
    objective: Scorer | None = None,
    workers: int | None = None,
    engine: str = "auto",
    netlogo_home: str | Path | None = None,
) -> Findings:
    """Analyse a run folder or a FactorScores.csv, and write the report into `out`.

    That is by default the run folder itself, or NAME-report beside a table. `maximize` is for a
    table whose high scores are good. `replicates` sets the seeds of a run folder's experiments,
    and `objective` is the function that was passed to `evolve`, if one was.
    """
    path = Path(source).expanduser()
    if replicates is not None and not (path.is_dir() and 2 <= replicates <= MAX_REPLICATES):
        raise InputError(f"--replicates needs a run folder, and must be 2 to {MAX_REPLICATES}.")
    usual = path if path.is_dir() else path.with_name(f"{path.stem}-report")
    folder = Path(out).expanduser() if out else usual
    check_destination(folder, path)
    if not path.is_dir():
        findings = Findings(path.name, folder, read_scores(path, maximize))
        if reason := shortfall(findings.source):
            raise InputError(f"This table has {reason}.", Place(str(path)))
        _add_search(findings)
        return write_report(findings)
    study, database = reopen(path, objective)
    with closing(database), lock_if_free(path) as is_free:
        if maximize and not study.maximize:
            raise InputError(f"The study in {path} minimizes its score. Leave out --maximize.")
        follow_up = FollowUp(study, database, EngineChoice(engine, netlogo_home), workers)
        return conclude(follow_up, folder, replicates, is_running=not is_free)


def conclude(
    follow_up: FollowUp, folder: Path, replicates: int | None = None, is_running: bool = False
) -> Findings:
    """Analyse a study's simulations, simulate what follows from them, and write the report."""
    study, database = follow_up.study, follow_up.database
    factors, searched = study.open_line.factors, list(database.stage(SEARCH))
    findings = Findings(
        title=study.path.stem,
        folder=folder,
        source=search_scores(searched, factors, study.maximize),
        factors={
            safe_name(factor.name): Described(
                factor.name, comment_on(factor, study.experiment.model)
            )
            for factor in factors
        },
        facts=_facts(database),
    )
    if findings.scores.empty:
        raise InputError("No simulation of this study has a score yet, so it has too few rows.")
    write_table(folder / "FactorScores.csv", findings.scores)
    if (highest := ceiling(searched)) < math.inf:
        findings.notes.append(
            f"{database.stopped():,} hopeless simulations were stopped early. So in weighing the"
            f" factors, every error above {number(highest)} counts as that much."
        )
    if findings.source.luck is not None:
        findings.notes.append(
            "Some seeds are easier than others. So in weighing the factors, each score is corrected"
            " by how other rules did on its seed."
        )
    measured = _finalists(database) if database.is_finished() and not is_running else {}
    if measured:
        findings.tables["rules"] = _rules(measured, database, study.maximize)
        write_table(folder / "rules.csv", findings.tables["rules"])  # whatever may fail below
        planted = [each.outcome for each in database.stage(PLANTED)]
        first = next(iter(measured.items()))
        findings.at_ends = [
            name
            for name, value in first[0].calibration
            if study.calibrated[name].range.is_at_end(value)
        ]
        if study.planted and len(planted) == len(first[1]):
            findings.planted = judge(first, (study.planted.rule, planted), factors, study.maximize)
        if baseline := list(database.stage(BASELINE)):
            findings.tables["baseline"] = _baseline(baseline, first[1])
    else:
        findings.notes.append("The study has not finished, so it has no finalists or experiments.")
    _add_search(findings)
    if measured and (findings.search or replicates):
        _add_experiments(findings, follow_up, list(measured), replicates)
    if failures := database.failures():
        findings.tables["failures"] = pd.DataFrame(failures)
    return write_report(findings)


def _facts(database: Database) -> dict[str, str]:
    """With the sizes that the first stage came to, and each stage's simulations."""
    sizes = {name: str(database.decision(name)) for name in Sizes._fields}
    counts = {f"{stage} simulations": f"{n:,}" for stage, n in database.counts().items()}
    return database.facts() | sizes | counts | {"engines": " and ".join(database.engines())}


def _rules(measured: dict[Rule, list[Outcome]], database: Database, maximize: bool) -> pd.DataFrame:
    best, margin = database.decision(BEST) or 0, float(database.facts()["margin"])
    table = finalist_table(list(map(_scores, measured.values())), best, margin, maximize)
    table.insert(0, "rule", [rule.text for rule in measured])
    table.insert(1, "size", [rule.size for rule in measured])
    settings = [rule.settings for rule in measured]
    return table.assign(parameters=settings) if any(settings) else table


def _baseline(baseline: list[Stored], finalist: list[Outcome]) -> pd.DataFrame:
    """The calibrated original line, and how the first finalist differs from it."""
    rule, scores = baseline[0].rule, _scores([each.outcome for each in baseline])
    names = {"rule": rule.text, "parameters": rule.settings}
    return pd.DataFrame([names | summary(scores) | paired_change(_scores(finalist), scores)])


def _finalists(database: Database) -> dict[Rule, list[Outcome]]:
    measured = measured_finalists(database)
    return {rule: [each.outcome for each in stored] for rule, stored in measured.items()}


def _scores(outcomes: Sequence[Outcome]) -> Array:
    return np.array([outcome.score for outcome in outcomes], float)


def _add_search(findings: Findings) -> None:
    findings.tables["progress"] = progress(findings.source)
    if reason := shortfall(findings.source):
        findings.notes.append(f"The search is too small to analyse. It has {reason}.")
    else:
        findings.search = analyse_search(findings.source)
        findings.tables |= findings.search.tables


def _add_experiments(
    findings: Findings, follow_up: FollowUp, finalists: list[Rule], replicates: int | None
) -> None:
    designs = findings.search.designs if findings.search else []
    scored = {name for name, column in findings.source.presence.items() if column.any()}
    study, database = follow_up.study, follow_up.database
    plan = plan_experiments(study, finalists, designs, scored, database, replicates)
    if plan is None:
        findings.notes.append(
            "The budget left too little for experiments. `emd analyze --replicates N` runs them."
        )
        return
    outcomes = follow_up.outcomes(plan)
    scores = {rule.label: _scores(each) for rule, each in outcomes.items()}
    edits = [
        (rank, base.label, edit.change, edit.factor, edit.rule.label)
        for rank, (base, edits) in enumerate(plan.edits.items(), 1)
        for edit in edits
    ]
    if edits:
        findings.tables["experiments"] = edit_table(edits, scores)
    shown = {"finalist 1": finalists[0]}
    if plan.original and np.isnan(scores[plan.original.label]).all():
        failure = outcomes[plan.original][0].failure
        findings.notes.append(f"The model's original line gets no score. {failure}")
    elif plan.original:
        shown["original"] = plan.original
    designed = {f"designed {n}": rule for n, rule in enumerate(dict.fromkeys(plan.designed), 1)}
    origins = {origin: rule.label for origin, rule in (designed | shown).items()}
    findings.tables["designed"] = contest_table(origins, origins.get("original"), scores)
    if study.series:
        _add_series(findings, follow_up, shown, min(plan.replicates, 50))


def _add_series(
    findings: Findings, follow_up: FollowUp, rules: dict[str, Rule], seeds: int
) -> None:
    study = follow_up.study
    if study.experiment.steps > MOST_TRACED_STEPS:
        findings.notes.append(f"Series are not drawn for more than {MOST_TRACED_STEPS} steps.")
        return
    tables = []
    for origin, traces in zip(rules, follow_up.traces(list(rules.values()), seeds), strict=True):
        values = np.array([trace for trace in traces if not isinstance(trace, str)], float)
        if not len(values):
            findings.notes.append(f"The series of {origin} could not be measured. {traces[0]}")
            continue
        ends = np.cumsum([len(series.codes) for series in study.series])
        for series, own in zip(study.series, np.split(values, ends[:-1], axis=-1), strict=True):
            table, axis = series_table(series.name, origin, list(series.codes), own), "step"
            if series.observed:
                table["observed"] = table.step.map(series.observed.values)
            if "against" in series.codes:
                axis = series.codes["against"].text
            elif series.observed:
                table["against"] = table.step + series.observed.first
                axis = series.observed.step_column
            tables.append(table.assign(seeds=len(own)))
            findings.axes[series.name] = axis
    if tables:
        findings.tables["series"] = pd.concat(tables, ignore_index=True)

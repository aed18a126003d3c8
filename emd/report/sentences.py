"""The findings and the method, in plain sentences."""

import math
import platform
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from typing import Any

import pandas as pd

import emd
from emd.analysis.finalists import AS_GOOD, BEST, UNCLEAR
from emd.analysis.importance import SHUFFLES
from emd.analysis.intervals import number, with_interval
from emd.analysis.jackknife import ALPHA
from emd.analysis.sample import FOLDS, LEAST_RUNS, MOST_ROWS_OF_A_RULE
from emd.analysis.search import SearchAnalysis
from emd.findings import Findings
from emd.search.stages import CHOICE, MEASUREMENT, TUNING
from emd.study.search import PAPER

_DOING = {
    "drop": "dropping",
    "flip": "flipping",
    "add": "adding",
    "subtract": "subtracting",
    "swap": "swapping in",
}
_DIRECTIONS = {"more": "more is better", "less": "less is better", "unclear": "no one direction"}
_MOST_LISTED = 8


def summary(findings: Findings) -> list[str]:
    sentences = list(_best_rule(findings))
    if findings.search:
        sentences += [*_choices(findings, findings.search), *_factors(findings, findings.search)]
    return [*sentences, *_edits(findings), *_designs(findings), *_gaps(findings)]


def _listed(items: Iterable[str]) -> str:
    texts = list(items)
    if len(texts) > _MOST_LISTED:
        texts[_MOST_LISTED - 1 :] = [f"{len(texts) - _MOST_LISTED + 1} more"]
    return " and ".join(filter(None, [", ".join(texts[:-1]), texts[-1]]))


def _better(findings: Findings) -> str:
    return "higher" if findings.source.maximize else "lower"


def _is_deterministic(facts: dict[str, str]) -> bool:
    return facts["deterministic"] == "True"


def _improves(findings: Findings, change: Any) -> Any:
    return change > 0 if findings.source.maximize else change < 0


def _best_rule(findings: Findings) -> Iterator[str]:
    if findings.rules is None:
        return
    best = findings.rules.iloc[0]
    score = (
        f"{with_interval(best['mean'], best.low, best.high)}, where {_better(findings)} is better"
    )
    if _is_deterministic(findings.facts):
        yield (
            f"The recommended rule is `{best.rule}`: the smallest rule within"
            f" {float(findings.facts['margin']):.0%} of the best score found. It scores {score}."
            " The score does not depend on the seed, so only new data can test it further."
        )
    else:
        yield (
            f"The recommended rule is `{best.rule}`. On {best.replicates} fresh seeds it scores"
            f" {score}. Brackets give 95% intervals."
        )
    yield from _rivals(findings, findings.rules)
    yield from _calibration(best, findings.at_ends)
    same = (findings.rules[["mean", "low", "high"]] == best[["mean", "low", "high"]]).all(axis=1)
    if ranks := [str(rank) for rank, is_same in enumerate(same, 1) if is_same][1:]:
        yield (
            f"Finalists {_listed(['1', *ranks])} score exactly alike, so they probably make the"
            " same decisions."
        )
    if "baseline" in findings.tables:
        own = findings.tables["baseline"].iloc[0]
        yield (
            f"The model's original line, calibrated with the same budget to `{own.parameters}`,"
            f" scores {with_interval(own['mean'], own.low, own.high)}."
        )
    elif "designed" in findings.tables:
        own = findings.tables["designed"].set_index("origin").loc["finalist 1"]
    else:
        return
    if not math.isnan(own.change):
        verdict = "is better than" if _improves(findings, own.change) else "is worse than"
        yield (
            f"Finalist 1 {verdict if own.p < ALPHA else 'does not clearly differ from'} the model's"
            " original line: on shared seeds the score changes by"
            f" {with_interval(own.change, own.change_low, own.change_high)}."
        )


def _finalists(ranks: list[int]) -> str:
    return f"finalist{'s' * (len(ranks) > 1)} {_listed(map(str, ranks))}"


def _rivals(findings: Findings, rules: pd.DataFrame) -> Iterator[str]:
    ranks = {fit: [n + 1 for n in group.index] for fit, group in rules.groupby("fit")}
    (best,), margin = ranks[BEST], f"{100 * float(findings.facts['margin']):g}%"
    if best != 1 and not _is_deterministic(findings.facts):
        yield (
            f"Finalist {best} won the race, but finalist 1 is smaller, and was shown there to lie"
            f" within {margin} of it."
        )
    if good := [rank for rank in ranks.get(AS_GOOD, []) if rank != 1]:
        yield (
            f"Shown to fit as well as finalist {best}, within {margin}: {_finalists(good)}. This"
            " data does not choose between such rules, so report them all."
        )
    if unclear := ranks.get(UNCLEAR):
        yield (
            f"Neither clearly worse than finalist {best} nor shown to lie within {margin} of it:"
            f" {_finalists(unclear)}. A larger budget may tell."
        )


def _calibration(first: pd.Series, at_ends: list[str]) -> Iterator[str]:
    if "parameters" in first:
        yield f"Finalist 1 was calibrated to `{first.parameters}`."
    if at_ends:
        yield (
            f"The calibration ran to the end of the range for {_listed(f'`{n}`' for n in at_ends)}."
            " A better fit may lie beyond, so report the ranges with the result."
        )


def _choices(findings: Findings, search: SearchAnalysis) -> Iterator[str]:
    for choice, options in search.choices.options.groupby("choice"):
        best, *others = options.factor
        if not others:
            continue
        tests = search.choices.tests
        beaten = set(
            tests.worse[(tests.choice == choice) & (tests.better == best) & (tests.p < ALPHA)]
        )
        unclear = [findings.name_of(name) for name in others if name not in beaten]
        yield (
            f"Every rule has exactly one of {_listed(map(findings.name_of, options.factor))}."
            f" Rules with {findings.name_of(best)} score best"
            + (f", but not clearly better than those with {_listed(unclear)}." if unclear else ".")
            + (
                " The factors are weighed among those rules alone."
                if options.kept.any()
                else " They are too few to analyse alone."
            )
        )


def _factors(findings: Findings, search: SearchAnalysis) -> Iterator[str]:
    found = search.importance
    r_squared = f"its R² on held-out rules is {with_interval(*found.r_squared)}"
    if not found.predicts:
        yield (
            "The random forest predicts nothing that can be relied on: it is not shown to tell"
            f" better rules from worse within a run, and {r_squared}. So no factor is called"
            " important."
        )
        return
    yield f"Presence predicts the score in a random forest: {r_squared}."
    important = found.table[found.table.important]
    unwanted = important.better_with == "none"
    if names := [
        f"{findings.name_of(row.factor)} ({_DIRECTIONS[row.better_with]})"
        for row in important[~unwanted].itertuples()
    ]:
        yield f"Important, in falling order and after correcting for many tests: {_listed(names)}."
    if names := [findings.name_of(factor) for factor in important.factor[unwanted]]:
        yield f"Best left out, as rules score worse with either sign: {_listed(names)}."
    if important.empty:
        yield "No single factor stands out, after correcting for many tests."
    if math.isnan(found.concordance):
        yield "With one run or one factor, the table cannot show whether runs agree."
    else:
        verdict = "agree" if found.runs_agree else "do not clearly agree"
        doubt = "" if found.runs_agree else ", and chance could give this much"
        yield (
            f"The {search.runs} runs {verdict} on the order of the factors"
            f" (Kendall's W = {found.concordance:.2f}; 1 is full agreement{doubt})."
        )


def _edits(findings: Findings) -> Iterator[str]:
    if "experiments" not in findings.tables:
        return
    table = findings.tables["experiments"]
    table = table[table.finalist == 1]
    # What the rule needs comes before what it can do without.
    clear = table[table.p < ALPHA].sort_values("change", key=abs, ascending=False, kind="stable")
    clear = clear.sort_values(
        "edit", key=lambda edits: edits.map(list(_DOING).index), kind="stable"
    )
    opening = f"In an experiment on {table.replicates.max()} shared seeds,"
    if clear.empty:
        yield (
            f"{opening} no change of one factor made finalist 1 clearly better or worse. A typical"
            f" interval spans ±{number((table.change_high - table.change).median())}; more seeds"
            " (`emd analyze --replicates N`) would narrow it."
        )
        return
    gains = _improves(findings, clear.change)
    for effect, part in (("worse", clear[~gains]), ("better", clear[gains])):
        if len(part):
            changes = (
                f"{_DOING[row.edit]} {findings.name_of(row.factor)} (by {number(abs(row.change))})"
                for row in part.itertuples()
            )
            yield f"{opening} finalist 1 is made {effect} by {_listed(changes)}."
            opening = "In the same experiment,"


def _designs(findings: Findings) -> Iterator[str]:
    table = findings.tables.get("designed", pd.DataFrame(columns=["origin", "p"]))
    table = table[table.origin.str.startswith("designed") & table.p.notna()]
    if len(table):
        wins = ((table.p < ALPHA) & _improves(findings, table.change)).sum()
        yield f"{wins} of {len(table)} rules designed from these findings beat the original line."


def _gaps(findings: Findings) -> Iterator[str]:
    if (failures := findings.tables.get("failures")) is not None:
        first = failures.iloc[0]
        yield (
            f"{failures.simulations.sum():,} simulations failed, and have no part in any score. The"
            f" commonest message ({first.simulations:,} times) is: {first.message}"
        )
    if findings.source.unscored:
        yield f"{findings.source.unscored:,} rows have no finite Fitness, and are left out."
    if findings.source.remarks:
        yield f"Columns of words are left out: {_listed(findings.source.remarks)}."
    if not findings.facts:
        yield (
            f"{_better(findings).title()} scores are taken as better, as --maximize was"
            f"{'' if findings.source.maximize else ' not'} given. A table holds no model, so no"
            " rule was simulated afresh."
        )
        if zeros := (findings.scores.Fitness == 0).sum():
            yield f"{zeros:,} rows score exactly 0. If those are placeholders, remove them."
    yield from findings.notes


def method(findings: Findings) -> str:
    parts = [_search_method(findings.facts)] if findings.facts else []
    if search := findings.search:
        size = search.tables["forest_size"].iloc[-1]
        units = (
            "one run at a time"
            if search.across == "runs"
            else f"one group of whole rules at a time, for want of {LEAST_RUNS} runs of like size"
        )
        parts.append(
            f"The factors were weighed on {search.rows:,} simulations of {search.rules:,} rules"
            f" that differ in presence, from {search.runs} runs. With at most"
            f" {MOST_ROWS_OF_A_RULE} rows of each rule, random forests of"
            f" {size.trees:.0f} trees with leaves of at least {size.least_leaf:.0f} rows were"
            f" cross-validated in {FOLDS} folds of whole rules, with the folds' numbers as seeds."
            f" Permutation importance is the fall in held-out R² over {SHUFFLES} shuffles."
            f" Intervals and tests come from a jackknife that leaves out {units}, and each family"
            " of tests has Holm's correction."
        )
        if search.capped:
            parts.append(f"{search.capped:,} extreme scores were capped for the forests.")
    libraries = ", ".join(f"{name} {version(name)}" for name in ("DEAP", "scikit-learn", "ELI5"))
    parts.append(
        f"The analysis follows Gunaratne and Garibay (2020, PLOS ONE 15(12)), and was made by emd"
        f" {emd.__version__} with {libraries} and Python {platform.python_version()}."
    )
    return " ".join(parts)


def _search_method(facts: dict[str, str]) -> str:
    chose, measured = (facts.get(f"{stage} simulations", 0) for stage in (CHOICE, MEASUREMENT))
    choosing = (
        f"The finalists were chosen by successive halving in {chose} simulations on fresh seeds,"
        f" and scored in {measured} on further ones."
    )
    breeding = (
        "A Gaussian process, fitted to the scores so far, chose the parents, the children to"
        " simulate, and the rules to repeat on another of the run's shared seeds."
    )
    if facts["method"] == PAPER or _is_deterministic(facts):
        breeding = (
            f"They were bred by tournaments of {facts['tournament']}, crossover at"
            f" {facts['crossover']} and mutation at {facts['mutation']}."
        )
    if _is_deterministic(facts):
        choosing = "The finalists lie on the front of size against score."
    if tuned := facts.get(f"{TUNING} simulations"):
        breeding += f" Numbers were then tuned by CMA-ES, in {tuned} simulations."
    return (
        f"Rules were evolved by strongly typed genetic programming, in {facts['runs']} independent"
        f" runs of {facts['generations']} generations of {facts['population']} rules. {breeding}"
        f" The objective was to {facts['objective']}. Rules were simulated on the engine"
        f" {facts['engines']}, and every seed derives from the study's seed, {facts['seed']}."
        f" {choosing} The experiments share a last set of seeds, and have Student's paired"
        " intervals."
    )

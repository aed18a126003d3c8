"""Whether a search found the rule that made its data.

Only the first finalist is judged. It counts as the planted rule if all of these hold:

- it has every planted factor, with the planted sign;
- no other factor outweighs a planted one of the same type;
- on the measurement's seeds it fails no more often than the planted rule, and the 95% interval
  of the paired differences does not show it to be worse.
"""

import ast
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from emd.analysis.intervals import Interval, mean_interval, with_interval
from emd.model.annotations import Factor, safe_name
from emd.rules.rule import Rule, is_collected_column
from emd.store.database import Outcome

Measured = tuple[Rule, Sequence[Outcome]]


@dataclass(frozen=True)
class Verdict:
    rule: str  # the planted one
    score: Interval  # its mean on the finalists' seeds
    difference: Interval  # the first finalist's score less the planted rule's, seed by seed
    extras: dict[str, float]  # the presence of the first finalist's factors that were not planted
    objections: tuple[str, ...]  # each way in which the first finalist falls short

    @property
    def found(self) -> bool:
        return not self.objections

    def __str__(self) -> str:
        lines = [
            f"The data was made by a planted rule: {self.rule}",
            f"On the same seeds it scores {with_interval(*self.score)},"
            f" and finalist 1 differs by {with_interval(*self.difference)}.",
        ]
        if self.extras:
            listed = ", ".join(f"{name} ({count:+g})" for name, count in self.extras.items())
            lines.append(f"Finalist 1 carries factors that were not planted: {listed}.")
        if self.found:
            lines.append(
                "The planted rule was FOUND: finalist 1 has its factors and signs, and is not"
                " clearly worse."
            )
        else:
            reasons = "; ".join(self.objections)
            lines.append(f"The planted rule was NOT FOUND: finalist 1 {reasons}.")
        return "\n".join(lines)


def judge(
    finalist: Measured, planted: Measured, factors: Sequence[Factor], maximize: bool
) -> Verdict:
    (rule, outcomes), (truth, true_outcomes) = finalist, planted
    by_column = {safe_name(factor.name): factor for factor in factors}
    # A collected product's factors count in their own columns, so its column adds nothing.
    own = {name: n for name, n in rule.presence.items() if not is_collected_column(name)}
    rule = replace(rule, presence=own)
    extras = {name: count for name, count in own.items() if name not in truth.presence}
    pairs = zip(outcomes, true_outcomes, strict=True)
    difference = mean_interval(
        [a.score - b.score for a, b in pairs if a.score is not None and b.score is not None]
    )
    objections = (
        *_missing_factors(rule, truth, by_column),
        *_heavy_extras(rule, truth, by_column),
        *_worse_scores(outcomes, true_outcomes, difference, maximize),
    )
    return Verdict(
        rule=truth.text,
        score=mean_interval([each.score for each in true_outcomes if each.score is not None]),
        difference=difference,
        extras={_name(column, by_column): count for column, count in extras.items()},
        objections=objections,
    )


def _missing_factors(rule: Rule, truth: Rule, factors: dict[str, Factor]) -> Iterator[str]:
    for column, planted in truth.presence.items():
        if column not in rule.presence:
            yield f"lacks {factors[column].name}"
        elif rule.presence[column] * planted < 0:
            yield f"has {factors[column].name} with the wrong sign"


def _heavy_extras(rule: Rule, truth: Rule, factors: dict[str, Factor]) -> Iterator[str]:
    weights = {column: abs(count) for column, count in rule.presence.items()}
    for extra in (column for column in weights if column not in truth.presence):
        if outweighed := [
            factors[column].name
            for column in truth.presence
            if 0 < weights.get(column, 0) < weights[extra]
            and _type(column, factors) == _type(extra, factors)
        ]:
            yield f"weighs {_name(extra, factors)} above {' and '.join(outweighed)}"


def _worse_scores(
    outcomes: Sequence[Outcome], planted: Sequence[Outcome], difference: Interval, maximize: bool
) -> Iterator[str]:
    if _failures(outcomes) > _failures(planted):
        yield "fails more often"
    elif math.isnan(difference.low):
        yield "cannot be compared with it, as too many simulations failed"
    elif difference.high < 0 if maximize else difference.low > 0:
        yield "scores clearly worse"


def _failures(outcomes: Sequence[Outcome]) -> int:
    return sum(outcome.score is None for outcome in outcomes)


def _name(column: str, factors: dict[str, Factor]) -> str:
    return factors[column].name if column in factors else column


def _type(column: str, factors: dict[str, Factor]) -> str:
    """An interaction's column is a list of names, with its operator first."""
    return factors[column if column in factors else ast.literal_eval(column)[0]].returns

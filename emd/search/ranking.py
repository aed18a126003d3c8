"""Choosing the finalists on fresh seeds, and measuring them on further ones.

One simulation of a noisy model mostly measures luck. So the search's best rules race on shared
seeds, and the worse half is dropped after each round. The winners' scores in that race are
still flattered by having won it, so those reported come from seeds that decided nothing.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain, groupby, zip_longest
from statistics import fmean

from emd.analysis.intervals import is_within, mean_interval
from emd.rules.rule import Rule
from emd.search.plans import Plan, Trial, loss
from emd.search.stages import MEASUREMENT
from emd.seeds import derive_seed
from emd.store.database import Database, Outcome, Slot, Stored

BEST = "best finalist"  # the decision that holds its place among them
MOST_FINALISTS = 5
DETERMINISTIC_REPLICATES = 2  # the second shows that the seed makes no difference

type Rounds = list[tuple[int, int]]  # how many rules, and how many new seeds for each


@dataclass(frozen=True)
class Race:
    """Every rule that is still in it has met the same seeds."""

    losses: dict[Rule, list[float]]
    favourite: Rule | None = None  # one that has much other evidence for it

    def standing(self) -> list[Rule]:
        """The best first. Of rules that tie, the smaller wins. The luckiest of many rivals often
        passes the favourite, so that keeps the lead until one of them is clearly better."""
        merits = {
            rule: (each.count(math.inf), fmean(each or [0]), rule.size if each else 0)
            for rule, each in self.losses.items()
        }
        order = sorted(merits, key=merits.__getitem__)
        favourite = self.favourite
        if favourite and favourite in merits and not self._is_beaten(favourite, order):
            order.sort(key=lambda rule: rule != favourite)
        return order

    def _is_beaten(self, rule: Rule, order: list[Rule]) -> bool:
        """By the leader, in a paired test that allows for its being the best of several."""
        own, best = self.losses[rule], self.losses[order[0]]
        if math.inf in own or math.inf in best:
            return True
        differences = [a - b for a, b in zip(own, best, strict=True)]
        return mean_interval(differences, 1 - 0.5 / len(order)).low > 0

    def leading(self, count: int, keeps_front: bool) -> list[Rule]:
        """With `keeps_front`, up to two in five are smaller rules on the front."""
        standing = self.standing()
        means = {rule: fmean(each) for rule, each in self.losses.items() if each}
        smaller = front_of(means)[-2::-1][: 2 * count // 5] if keeps_front else []
        kept = list(dict.fromkeys([*standing[:1], *smaller, *standing]))[:count]
        return [rule for rule in standing if rule in kept]

    def recommended(self, margin: float) -> Rule:
        """The smallest rule that is shown to be within the margin of the best, or else that."""
        best, *others = self.standing()
        smaller = sorted((r for r in others if r.size < best.size), key=lambda rule: rule.size)
        losses = self.losses
        return next((r for r in smaller if is_within(losses[r], losses[best], margin)), best)


def front_of(losses: Mapping[Rule, float]) -> list[Rule]:
    """The rules that beat every smaller one, the smallest first."""
    front: list[Rule] = []
    for rule in sorted(losses, key=lambda rule: (rule.size, losses[rule], rule.label)):
        if losses[rule] < (losses[front[-1]] if front else math.inf):
            front.append(rule)
    return front


def finalist_count(simulations: float) -> int:
    """For a ranking that has so many, to choose and to measure."""
    return max(2, min(MOST_FINALISTS, int(simulations / 10)))


def halving(simulations: float, last: int, first: float) -> Rounds:
    """Fields that halve from about `first` rules to `last`. Each round gets an equal share."""
    count = 1 + int(math.log2(max(1, first / last)))
    fields = [last * 2**halvings for halvings in reversed(range(count))]
    return [(rules, max(1, int(simulations / count / rules))) for rules in fields]


def candidates(simulations: Iterable[Stored], maximize: bool) -> list[Rule]:
    """The rules that never failed: each run's best, then each run's second best, and so on."""
    losses: dict[Rule, list[float]] = defaultdict(list)
    runs: dict[int, dict[Rule, None]] = defaultdict(dict)
    for slot, rule, _, outcome, _ in simulations:
        losses[rule].append(loss(outcome, maximize))
        runs[slot.run][rule] = None
    merit = {rule: (fmean(values), rule.size) for rule, values in losses.items()}
    ranked = [sorted(rules, key=merit.__getitem__) for rules in runs.values()]
    tiers = (sorted(filter(None, tier), key=merit.__getitem__) for tier in zip_longest(*ranked))
    return [rule for rule in dict.fromkeys(chain(*tiers)) if merit[rule][0] < math.inf]


def race(
    rules: list[Rule],
    rounds: Rounds,
    stage: str,
    seed: int,
    maximize: bool,
    keeps_front: bool,
    favourite: Rule | None,
) -> Plan[Race]:
    """The first round takes the rules in the order given."""
    state = Race({rule: [] for rule in rules}, favourite)
    for number, (count, seeds) in enumerate(rounds):
        rules = state.leading(count, keeps_front)
        outcomes = yield from on_shared_seeds(rules, stage, number, seeds, seed)
        new = {rule: [loss(outcome, maximize) for outcome in outcomes[rule]] for rule in rules}
        state = Race({rule: state.losses[rule] + new[rule] for rule in rules}, favourite)
    return state


def measured_finalists(database: Database) -> dict[Rule, list[Stored]]:
    """As far as they have been measured, in the order of choice."""
    return {
        rule: list(group) for rule, group in groupby(database.stage(MEASUREMENT), lambda s: s.rule)
    }


def measurement(rules: list[Rule], stage: str, replicates: int, seed: int) -> Plan[list[Outcome]]:
    """On the finalists' seeds, whatever the stage that stores them."""
    trials = next(on_shared_seeds(rules, MEASUREMENT, 0, replicates, seed))
    return (yield [trial._replace(slot=trial.slot._replace(stage=stage)) for trial in trials])


def on_shared_seeds(
    rules: list[Rule], stage: str, number: int, replicates: int, seed: int
) -> Plan[dict[Rule, list[Outcome]]]:
    seeds = [derive_seed(seed, stage, number, replicate) for replicate in range(replicates)]
    outcomes = yield [
        Trial(Slot(stage, rank, number, replicate), rule, shared)
        for rank, rule in enumerate(rules)
        for replicate, shared in enumerate(seeds)
    ]
    return {rule: outcomes[rank * replicates :][:replicates] for rank, rule in enumerate(rules)}

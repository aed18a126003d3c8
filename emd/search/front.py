"""The search for a deterministic study, which keeps the front of size against score.

One simulation tells all about a rule, so none is repeated. And with no noise to stop it, a search
for the best score alone would fit every accident of the data with ever larger rules.
"""

import random
from collections.abc import Iterable, Iterator

from deap import tools

from emd.rules.grammar import Grammar, Tree
from emd.rules.rule import Rule, rule_of
from emd.search.breeding import breed, nudged, seeded
from emd.search.evolution import search_trials
from emd.search.plans import Plan, loss
from emd.search.ranking import MOST_FINALISTS, front_of
from emd.seeds import derive_seed
from emd.store.database import Stored
from emd.study import SearchSettings, Study
from emd.study.search import Sizes

_MOST_BROODS = 10  # in one generation, to find enough rules that are new
_NUDGED_SHARE = 0.8


def front_search(
    study: Study, grammar: Grammar, sizes: Sizes, seed: int, run: int
) -> Plan[list[Rule]]:
    """One independent run. Parents and children compete to survive, as in NSGA-II."""
    settings = study.search
    survivors: list[Tree] = []
    seen: set[Rule] = set()
    for generation in range(sizes.generations):
        new: dict[Rule, Tree] = {}
        with seeded(derive_seed(seed, "breeding", run, generation)):
            for tree in _children(survivors, sizes.population, grammar, settings):
                if (rule := study.uncalibrated(rule_of(tree, grammar))) not in seen:
                    new.setdefault(rule, tree)
                if len(new) == sizes.population:
                    break
        seen.update(new)
        outcomes = yield search_trials(new, seed, run, generation)
        for (rule, tree), outcome in zip(new.items(), outcomes or [], strict=True):
            if outcome.score is not None:
                tree.fitness.values = (loss(outcome, study.maximize), rule.size)
                survivors.append(tree)
        survivors = tools.selNSGA2(survivors, sizes.population)
    return []


def _children(
    parents: list[Tree], size: int, grammar: Grammar, settings: SearchSettings
) -> Iterator[Tree]:
    """Most lie one step from a rule on the front, the smaller of two. As only new rules count,
    the neighbours of the small rules are soon all tried, and the search moves on to larger ones."""
    front = tools.sortNondominated(parents, len(parents), True)[0] if parents else []
    for _ in range(_MOST_BROODS):
        for child in breed(parents, size, grammar, settings):
            if front and random.random() < _NUDGED_SHARE:
                parent = min(random.choices(front, k=2), key=lambda tree: tree.fitness.values[1])
                child = nudged(parent, grammar, settings)
            yield child


def front_finalists(simulations: Iterable[Stored], study: Study) -> list[Rule]:
    """First the smallest rule whose score is within the study's margin of the best. Then the best,
    and then the first's nearest neighbours on the front, the best first."""
    losses = {each.rule: loss(each.outcome, study.maximize) for each in simulations}
    front = front_of(losses)
    if not front:
        return []
    best = losses[front[-1]]
    enough = best + study.search.margin * abs(best)
    first = next(place for place, rule in enumerate(front) if losses[rule] <= enough)
    nearest = sorted(range(len(front)), key=lambda place: abs(place - first))
    _, *others = list(dict.fromkeys([first, len(front) - 1, *nearest]))[:MOST_FINALISTS]
    return [front[place] for place in (first, *sorted(others, reverse=True))]

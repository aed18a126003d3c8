"""The search of Gunaratne and Garibay (2020): generations of trees, each scored by one run."""

from collections.abc import Iterable

from emd.rules.grammar import Grammar, Tree
from emd.rules.rule import Rule, rule_of
from emd.search.breeding import breed, seeded
from emd.search.plans import Plan, Trial, loss
from emd.search.stages import SEARCH
from emd.seeds import derive_seed
from emd.store.database import Slot
from emd.study import Study
from emd.study.search import Sizes


def evolution(
    study: Study, grammar: Grammar, sizes: Sizes, seed: int, run: int
) -> Plan[list[Rule]]:
    """One independent run. Every rule of every generation is simulated."""
    population: list[Tree] = []
    for generation in range(sizes.generations):
        with seeded(derive_seed(seed, "breeding", run, generation)):
            population = breed(population, sizes.population, grammar, study.search)
        rules = (rule_of(tree, grammar) for tree in population)
        outcomes = yield search_trials(rules, seed, run, generation)
        for tree, outcome in zip(population, outcomes, strict=True):
            tree.fitness.values = (loss(outcome, study.maximize), 0)
    return []


def search_trials(rules: Iterable[Rule], seed: int, run: int, generation: int) -> list[Trial]:
    """Each on a seed of its own."""
    slots = ((Slot(SEARCH, run, generation, position), rule) for position, rule in enumerate(rules))
    return [Trial(slot, rule, derive_seed(seed, *slot)) for slot, rule in slots]

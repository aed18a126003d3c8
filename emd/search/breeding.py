"""Making generations of trees with DEAP, from a seed."""

import random
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from deap import algorithms, base, gp, tools

from emd.rules.forms import Form, tree_of
from emd.rules.grammar import MAX_NODES, Grammar, Tree
from emd.study import SearchSettings


class _Fitness(base.Fitness):
    """The loss, and for a search that prefers small rules, the size."""

    weights = (-1.0, -1.0)


class _Individual(gp.PrimitiveTree):
    def __init__(self, nodes: list[Any]) -> None:
        super().__init__(nodes)
        self.fitness = _Fitness()


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """DEAP draws from the global generator, which SCOOP and the user's own code share."""
    state = random.getstate()
    random.seed(seed)
    try:
        yield
    finally:
        random.setstate(state)


def parent(form: Form, grammar: Grammar, loss: float) -> Tree:
    """A tree with this form, fit to be bred from."""
    tree = _Individual(tree_of(form, grammar))
    tree.fitness.values = (loss, 0)
    return tree


def nudged(tree: Tree, grammar: Grammar, settings: SearchSettings) -> Tree:
    """A copy with one factor put in, taken out or replaced, as far as the types allow."""
    change = random.choice([gp.mutInsert, gp.mutInsert, gp.mutNodeReplacement, _shrink])
    with suppress(IndexError):  # DEAP found no factor of a type that it needed
        (child,) = change(_Individual(tree), grammar.pset)
        return _child_or_parent(child, tree, grammar.depths(*settings.depth))
    return _Individual(tree)


def _child_or_parent(child: Tree, elder: Tree, depths: list[int]) -> Tree:
    return child if len(child) <= MAX_NODES and child.height in depths else _Individual(elder)


def _shrink(tree: Tree, pset: Any) -> Any:
    return gp.mutShrink(tree)


def breed(
    population: list[Tree], size: int, grammar: Grammar, settings: SearchSettings
) -> list[Tree]:
    """The next generation, or from no population the first.

    A child that is too deep, too shallow or too large gives way to its parent.
    """
    if not population:
        trees = (grammar.half_and_half(*settings.depth) for _ in range(size))
        return list(map(_Individual, trees))
    toolbox = base.Toolbox()
    toolbox.register("clone", _Individual)
    toolbox.register("mate", gp.cxOnePoint)
    toolbox.register("mutate", gp.mutUniform, expr=grammar.subtree, pset=grammar.pset)
    parents = tools.selTournament(population, size, settings.tournament)
    children = algorithms.varAnd(parents, toolbox, settings.crossover, settings.mutation)
    depths = grammar.depths(*settings.depth)
    return [_child_or_parent(*pair, depths) for pair in zip(children, parents, strict=True)]

"""A factor file as a strongly typed DEAP grammar, and growing trees from it.

DEAP's own `genHalfAndHalf` fails when one type has only terminals or another has none, which is
the usual case here. So trees are grown with a table of the heights that each type can reach.
"""

import random
import zlib
from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice
from typing import TYPE_CHECKING, Any

from deap import gp

from emd.errors import InputError, suggest
from emd.model.annotations import Factor, OpenLine
from emd.ranges import Range

if TYPE_CHECKING:
    from emd.rules.forms import Form

MAX_DEPTH = 17
MAX_NODES = 5000

type Tree = Any  # a gp.PrimitiveTree: a list of nodes in prefix order


class _RuleType(type):
    """Crossover picks from a set of types, so their hashes must be the same in every process."""

    def __hash__(cls) -> int:
        return zlib.crc32(cls.__name__.encode())


def _drawn(values: Range) -> float:
    return values.at(random.random())


class Grammar:
    def __init__(self, line: OpenLine) -> None:
        self.line = line
        self.factors = {factor.name: factor for factor in line.factors}
        self.ranks = {name: rank for rank, name in enumerate(self.factors)}
        self.commands = {factor.returns for factor in line.factors if factor.is_command}
        # For each type that has a collected sum, its operator: the one with @weight, if any.
        adders = sorted((f for f in line.factors if f.adds), key=lambda f: bool(f.weights))
        self.sums = {factor.returns: factor for factor in adders}
        self.subtracts = {f.returns for f in line.factors if f.collects and -1 in f.signs}
        self.has_weights = any(factor.weights for factor in line.factors)
        self.has_numbers = self.has_weights or any(factor.values for factor in line.factors)
        names = {line.returns, *(name for f in line.factors for name in (f.returns, *f.inputs))}
        self.types = {name: _RuleType(name, (), {}) for name in sorted(names)}
        self.pset = gp.PrimitiveSetTyped("rule", [], self.types[line.returns])
        for factor in line.factors:
            returns = self.types[factor.returns]
            if factor.inputs:
                inputs = [self.types[name] for name in factor.inputs]
                self.pset.addPrimitive(factor, inputs, returns, factor.name)
            elif factor.values:
                self.pset.addEphemeralConstant(factor.name, partial(_drawn, factor.values), returns)
            else:
                self.pset.addTerminal(factor, returns, factor.name)
        # _makers[type][height] lists the factors that can top a tree of exactly that height.
        self._makers: dict[str, list[list[Factor]]] = {name: [] for name in names}
        for height in range(MAX_DEPTH + 1):
            fitting = [factor for factor in line.factors if self._can_top(factor, height)]
            for name, by_height in self._makers.items():
                by_height.append([factor for factor in fitting if factor.returns == name])
        self._check_types()

    def _can_top(self, factor: Factor, height: int) -> bool:
        if not factor.inputs or not height:
            return not factor.inputs and not height
        below = [self._heights(name, height - 1) for name in factor.inputs]
        return all(below) and any(height - 1 in heights for heights in below)

    def _heights(self, name: str, most: int = MAX_DEPTH) -> list[int]:
        return [height for height, makers in enumerate(self._makers[name][: most + 1]) if makers]

    def _check_types(self) -> None:
        made = {factor.returns for factor in self.line.factors}
        wanted = [(name, factor.place) for factor in self.line.factors for name in factor.inputs]
        wanted.append((self.line.returns, self.line.place))
        for name, place in wanted:
            if name not in made:
                hint = suggest(name, made) or f" Add one with @return-type={name}."
                raise InputError(f"No factor or operator has the type '{name}'.{hint}", place)
        for name, place in wanted:
            if not self._heights(name):
                problem = f"A '{name}' can never be completed. Add a factor that takes no inputs."
                raise InputError(problem, place)

    def input_types(self, call: Form) -> list[str]:
        """A collected product has any number of inputs, all of one type."""
        return list(islice(cycle(self.factors[call.name].inputs), len(call.inputs)))

    def node(self, factor: Factor, value: float | None = None) -> Any:
        """A number gets this value, or else the middle of its range."""
        if not factor.values:
            return self.pset.mapping[factor.name]
        node = object.__new__(self.pset.mapping[factor.name])  # calling the class would draw one
        node.value = factor.values.at(0.5) if value is None else value
        return node

    def depths(self, least: int, most: int) -> list[int]:
        """The depths in this range that a rule can have, or else the nearest one."""
        heights = self._heights(self.line.returns)
        within = [height for height in heights if least <= height <= most]
        return within or [min(heights, key=lambda height: abs(height - least))]

    def half_and_half(self, least: int, most: int) -> Tree:
        """A full or a ragged tree, with even odds. Draws from the global `random`, as DEAP does."""
        depths = self.depths(least, most)
        depth, full = random.choice(depths), random.random() < 0.5
        return gp.PrimitiveTree(self._grow(self.line.returns, depths[0], depth, full))

    def subtree(self, pset: Any, type_: type) -> list[Any]:
        """A small full tree, for `gp.mutUniform` to put in."""
        return self._grow(type_.__name__, 0, random.randint(0, 2), full=True)

    def _grow(self, name: str, least: int, most: int, full: bool) -> list[Any]:
        """Every branch reaches `least` and none passes `most`, as far as the types allow."""
        nodes: list[Any] = []
        pending = [(name, 0)]
        while pending:
            name, depth = pending.pop()
            heights = self._heights(name, max(most - depth, 0)) or self._heights(name)[:1]
            if len(nodes) + len(pending) > MAX_NODES // 2:  # so that wide operators stay in bounds
                heights = heights[:1]
            elif full:
                heights = heights[-1:]
            else:
                heights = [height for height in heights if height >= least - depth] or heights[-1:]
            factor = random.choice(self._candidates(name, heights))
            nodes.append(self.node(factor, _drawn(factor.values) if factor.values else None))
            pending.extend((inner, depth + 1) for inner in reversed(factor.inputs))
        return nodes

    def _candidates(self, name: str, heights: list[int]) -> list[Factor]:
        makers = self._makers[name]
        return list({f.name: f for height in heights for f in makers[height]}.values())

    def samples(self) -> Iterator[tuple[str, Tree]]:
        """Each factor that a rule can hold, and a small tree that holds it."""
        routes: list[tuple[str, list[Any], list[Any]]] = [(self.line.returns, [], [])]
        for name, before, after in routes:
            for factor in (f for f in self.line.factors if f.returns == name):
                parts = [self._smallest(inner) for inner in factor.inputs]
                top = [*before, self.node(factor)]
                yield factor.name, gp.PrimitiveTree([*top, *_joined(parts), *after])
                for index, inner in enumerate(factor.inputs):
                    if all(inner != route[0] for route in routes):
                        left, right = _joined(parts[:index]), _joined(parts[index + 1 :])
                        routes.append((inner, [*top, *left], [*right, *after]))

    def _smallest(self, name: str) -> list[Any]:
        factor = self._makers[name][self._heights(name)[0]][0]
        return [self.node(factor), *_joined(list(map(self._smallest, factor.inputs)))]


def _joined(parts: list[list[Any]]) -> list[Any]:
    return [node for part in parts for node in part]

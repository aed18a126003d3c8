"""A tree in, its form out: the same tree with its sums and products collected.

Trees that must behave alike, such as `a + b` and `b + a`, have one form.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from deap import gp

from emd.model.annotations import Factor
from emd.rules.grammar import Grammar, Tree

SUM = ""


class Form(NamedTuple):
    """A call of a factor or operator, a SUM with a weight for each input, or a number."""

    name: str
    inputs: tuple[Form, ...] = ()
    weights: tuple[float, ...] = ()
    value: float = 0.0  # of a number

    @classmethod
    def from_json(cls, parts: list[Any]) -> Form:
        name, inputs, weights, value = parts
        return cls(name, tuple(map(cls.from_json, inputs)), tuple(weights), value)

    def walk(self) -> Iterator[Form]:
        """In prefix order."""
        yield self
        for inner in self.inputs:
            yield from inner.walk()

    def terms(self, weight: float = 1) -> list[Term]:
        if self.name != SUM:
            return [(weight, self)]
        return [(weight * own, term) for own, term in zip(self.weights, self.inputs, strict=True)]


type Term = tuple[float, Form]


class _Weighted(gp.Primitive):
    """A collected sum as one node of a tree, so that breeding keeps its weights."""

    def __init__(self, weights: tuple[float, ...], kind: type) -> None:
        super().__init__(SUM, [kind] * len(weights), kind)
        self.weights = weights


def form_of(tree: Tree, grammar: Grammar) -> Form:
    nodes = iter(tree)

    def signs(node: Any) -> tuple[float, ...] | None:
        """None unless it is a sum."""
        if node.name == SUM:
            return tuple(node.weights)
        factor = grammar.factors[node.name]
        return factor.signs if is_sum(factor) else None

    def expression(node: Any) -> Form:
        return call(node) if signs(node) is None else sum_of(terms(node, 1, []), grammar)

    def call(node: Any) -> Form:
        factor = grammar.factors[node.name]
        if not factor.inputs:
            return Form(factor.name, value=node.value if factor.values else 0.0)
        return call_of(factor, [expression(next(nodes)) for _ in factor.inputs], grammar)

    def terms(node: Any, weight: float, found: list[Term]) -> list[Term]:
        if (weights := signs(node)) is None:
            found.append((weight, call(node)))
        for own in weights or ():
            terms(next(nodes), weight * own, found)
        return found

    return expression(next(nodes))


def tree_of(form: Form, grammar: Grammar) -> Tree:
    """A tree with this form."""

    def nodes(part: Form, kind: str) -> Iterator[Any]:
        if part.name == SUM:
            kinds = [kind] * len(part.inputs)
            yield _Weighted(part.weights, grammar.types[kind])
        else:
            factor, kinds = grammar.factors[part.name], grammar.input_types(part)
            calls = len(kinds) - 1 if is_product(factor) else 1
            yield from [grammar.node(factor, part.value)] * calls
        for inner, own in zip(part.inputs, kinds, strict=True):
            yield from nodes(inner, own)

    return gp.PrimitiveTree(nodes(form, grammar.line.returns))


def is_sum(factor: Factor) -> bool:
    return factor.collects and not factor.is_interaction


def is_product(factor: Factor) -> bool:
    return factor.collects and factor.is_interaction


def sum_of(terms: Iterable[Term], grammar: Grammar) -> Form:
    """Like terms are merged. The positive ones come first, in the factor file's order."""
    weights: dict[Form, float] = defaultdict(int)
    for weight, form in terms:
        for merged, term in form.terms(weight):
            weights[term] += merged
    if grammar.has_numbers:
        weights = _with_numbers_merged(weights, grammar)
    left = sorted(
        (term for term, weight in weights.items() if weight),
        key=lambda term: (weights[term] < 0, _order(term, grammar)),
    )
    if len(left) == 1 and weights[left[0]] == 1:
        return left[0]
    return Form(SUM, tuple(left), tuple(weights[term] for term in left))


def _with_numbers_merged(weights: dict[Form, float], grammar: Grammar) -> dict[Form, float]:
    """A sum holds each declared number once, added or taken away, and within its range."""
    merged: dict[Form, float] = {}
    totals: dict[str, float] = defaultdict(float)
    for term, weight in weights.items():
        if grammar.factors[term.name].values:
            if weight:
                totals[term.name] += weight * term.value
        else:
            merged[term] = whole_if_it_is(float(f"{weight:.12g}"))
    for name, total in totals.items():
        values = grammar.factors[name].values
        assert values is not None
        sign = int(math.copysign(1, total))
        if abs(total) not in values and (total in values or values.high <= 0):
            sign = -sign
        merged[Form(name, value=values.nearest(sign * total))] = sign
    return merged


def whole_if_it_is(weight: float) -> float:
    return int(weight) if weight == int(weight) else weight


def call_of(factor: Factor, inputs: list[Form], grammar: Grammar) -> Form:
    """A product is flattened and put in order, and its inputs' weights move to the front."""
    if not is_product(factor):
        return Form(factor.name, tuple(inputs))
    weight: float = 1
    parts: list[Form] = []
    for form in inputs:
        terms = form.terms()
        if not terms:
            return form
        own, part = terms[0] if len(terms) == 1 else (1, form)
        weight *= own
        parts += part.inputs if part.name == factor.name else [part]
    parts.sort(key=lambda part: _order(part, grammar))
    return sum_of([(weight, Form(factor.name, tuple(parts)) if parts[1:] else parts[0])], grammar)


def _order(form: Form, grammar: Grammar) -> tuple[int, Form]:
    return grammar.ranks.get(form.name, len(grammar.ranks)), form

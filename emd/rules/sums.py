"""The sums in a form, and their weights.

Every place whose type has a collected sum counts as one, even if it holds a single term.
"""

import math
from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

from emd.orders import interleaved
from emd.ranges import Range
from emd.rules.forms import SUM, Form, Term, call_of, is_product, sum_of
from emd.rules.grammar import Grammar


class Sum(NamedTuple):
    kind: str
    terms: list[Term]
    is_outermost: bool
    originals: list[Form]  # its terms before the sums within them were changed


def with_sums(form: Form, grammar: Grammar, change: Callable[[Sum], list[Term]]) -> Form:
    """The form with each sum's terms changed, the inner sums first."""

    def place(part: Form, kind: str, is_outermost: bool) -> Form:
        if kind not in grammar.sums:
            return inside(part, kind, is_outermost)
        terms = [(weight, inside(term, kind, False)) for weight, term in part.terms()]
        originals = [term for _, term in part.terms()]
        return sum_of(change(Sum(kind, terms, is_outermost, originals)), grammar)

    def inside(part: Form, kind: str, is_outermost: bool) -> Form:
        if not part.inputs:
            return part
        if part.name == SUM:  # a negation, in a type that cannot add
            return sum_of([(w, inside(t, kind, is_outermost)) for w, t in part.terms()], grammar)
        factor = grammar.factors[part.name]
        inputs = [
            inside(inner, own, False)  # a product's weights all stand in front of it
            if is_product(factor) and inner.name != SUM
            else place(inner, own, is_outermost)
            for inner, own in zip(part.inputs, grammar.input_types(part), strict=True)
        ]
        return call_of(factor, inputs, grammar)

    return place(form, grammar.line.returns, True)


def sums_in(form: Form, grammar: Grammar) -> list[Sum]:
    """In the order in which `with_sums` meets them."""
    found: list[Sum] = []

    def note(each: Sum) -> list[Term]:
        found.append(each)
        return each.terms

    with_sums(form, grammar, note)
    return found


def leaves(kind: str, grammar: Grammar) -> list[Form]:
    """The factors of this type that take no inputs."""
    factors = (f for f in grammar.factors.values() if f.returns == kind)
    return [Form(factor.name) for factor in factors if not factor.inputs and not factor.values]


def products(kind: str, grammar: Grammar) -> list[Form]:
    """Each collected product of two different factors."""
    return [
        call_of(factor, list(pair), grammar)
        for factor in grammar.factors.values()
        if is_product(factor) and factor.returns == kind
        for pair in combinations(leaves(kind, grammar), 2)
    ]


def weight_range(term: Form, grammar: Grammar) -> Range | None:
    """None if its weight is a whole number, which says how often a tree holds the term."""
    factor = grammar.factors[term.name]
    if factor.values or factor.returns not in grammar.sums:
        return None
    return factor.weights or grammar.sums[factor.returns].weights


def within_ranges(form: Form, grammar: Grammar) -> Form:
    """With each weight at the nearest value that its range allows. A term may always be absent."""

    def limited(weight: float, term: Form) -> Term:
        allowed = weight_range(term, grammar)
        return (allowed.nearest(weight) if allowed and weight else weight), term

    return with_sums(form, grammar, lambda each: [limited(*term) for term in each.terms])


def scaled(form: Form, grammar: Grammar, factor: float, only_whole: bool = False) -> Form:
    """With the outermost sums multiplied. Whole weights are rounded."""

    def times(weight: float, term: Form) -> Term:
        if weight_range(term, grammar) or grammar.factors[term.name].values:
            return (weight if only_whole else weight * factor), term
        return round(weight * factor), term

    return with_sums(
        form, grammar, lambda s: [times(*term) for term in s.terms] if s.is_outermost else s.terms
    )


def outer_terms(form: Form, grammar: Grammar) -> list[Term]:
    return [term for each in sums_in(form, grammar) if each.is_outermost for term in each.terms]


def without(form: Form, grammar: Grammar, dropped: list[Form]) -> Form:
    """Less these terms of its outermost sums, unless that would leave one empty."""

    def kept(each: Sum) -> list[Term]:
        left = [(w, term) for w, term in each.terms if not each.is_outermost or term not in dropped]
        return left or each.terms

    return with_sums(form, grammar, kept)


def simpler_forms(form: Form, grammar: Grammar) -> list[Form]:
    """With coarser whole weights, without its lightest terms, or without any one term."""
    terms = sorted(outer_terms(form, grammar), key=lambda term: abs(term[0]))
    lightest = [term for _, term in terms]
    whole = [abs(weight) for weight, term in terms if not weight_range(term, grammar)]
    tops = [top for top in (8, 5, 3, 2, 1) if whole and top < whole[-1]]
    coarser = [scaled(form, grammar, top / whole[-1]) for top in tops]
    shorter = [without(form, grammar, lightest[:count]) for count in range(1, len(terms))]
    others = [without(form, grammar, [term]) for term in lightest[1:]]
    return [each for each in dict.fromkeys(interleaved(shorter, coarser) + others) if each != form]


def height(form: Form, grammar: Grammar) -> int:
    """Of the shallowest tree of operators with two inputs that has this form."""
    if not form.inputs:
        return 0
    if form.name != SUM and not is_product(grammar.factors[form.name]):
        return 1 + max(height(inner, grammar) for inner in form.inputs)
    terms = form.terms() if form.name == SUM else [(1, inner) for inner in form.inputs]
    room = sum(
        2 ** height(term, grammar)
        * (1 if weight == 1 or weight_range(term, grammar) else abs(weight))
        for weight, term in terms
    )
    return math.ceil(math.log2(max(room, 1)))

"""Rules made on purpose: by changing one factor of a rule, or from a wanted presence."""

from collections.abc import Callable, Iterator, Mapping
from statistics import median_low
from typing import NamedTuple

from emd.model.annotations import Factor, safe_name
from emd.rules.forms import SUM, Form, Term, call_of, is_product, is_sum, sum_of
from emd.rules.grammar import Grammar
from emd.rules.rule import Rule, rule_with


class Edit(NamedTuple):
    change: str  # drop, flip, add, subtract or swap
    factor: str  # its column
    rule: Rule


class _ImpossibleError(Exception):
    """The grammar lacks the operator that a change needs."""


def _holds(rule: Rule, factor: Factor) -> bool:
    return rule.form is not None and any(part.name == factor.name for part in rule.form.walk())


class Editor:
    """It changes only factors without inputs, and leaves out what the grammar cannot say."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._leaves = {
            safe_name(name): factor
            for name, factor in grammar.factors.items()
            if not factor.inputs and not factor.is_operator
        }

    def edits(self, rule: Rule) -> Iterator[Edit]:
        """Drop and flip each factor that the rule has, and put in each that it lacks."""
        assert rule.form is not None
        held = {part.name for part in rule.form.walk()}
        for column, factor in self._leaves.items():
            changes = ["drop", "flip"] if factor.name in held else ["add", "subtract"]
            if factor.name not in held and not self._can_add(factor.returns):
                changes = ["swap"]
            for change in changes:
                try:
                    form = self._changed(rule, factor, change)
                except _ImpossibleError:
                    continue
                edited = rule_with(form, self._grammar).calibrated_as(rule)
                # A weight's range may allow only one sign.
                is_allowed = (
                    change == "drop" or not self._grammar.has_weights or _holds(edited, factor)
                )
                if edited != rule and is_allowed:
                    yield Edit(change, column, edited)

    def designed(self, like: Rule, presence: Mapping[str, float]) -> Rule | None:
        """The rule with just these factors wherever it had others of their types."""
        form = like.form
        assert form is not None
        if not presence.keys() <= self._leaves.keys():
            return None
        for kind in dict.fromkeys(self._leaves[column].returns for column in presence):
            terms = [
                (
                    weight if self._grammar.has_weights else round(weight),
                    Form(self._leaves[column].name),
                )
                for column, weight in presence.items()
                if self._leaves[column].returns == kind
            ]
            try:
                form = self._at_top(form, kind, terms, keep=False)
            except _ImpossibleError:
                return None
        return rule_with(form, self._grammar).calibrated_as(like)

    def _changed(self, rule: Rule, factor: Factor, change: str) -> Form:
        form, leaf, kind = rule.form, Form(factor.name), factor.returns
        assert form is not None
        if change == "drop":
            return self._without(form, self._grammar.line.returns, leaf) or self._zero(leaf)
        if change == "flip":
            flipped = self._sum(kind, [(-1, leaf)])
            return self._mapped(form, lambda part: flipped if part == leaf else part)
        if change == "swap":
            return self._at_top(form, kind, [(1, leaf)], keep=False)
        # One more term would be lost among large weights, so it gets their median.
        peers = [column for column, other in self._leaves.items() if other.returns == kind]
        weight = median_low([abs(rule.presence[c]) for c in peers if c in rule.presence] or [1])
        return self._at_top(form, kind, [(weight if change == "add" else -weight, leaf)], keep=True)

    def _mapped(self, form: Form, on_leaf: Callable[[Form], Form]) -> Form:
        if not form.inputs:
            return on_leaf(form)
        return self._rebuilt(form, [self._mapped(inner, on_leaf) for inner in form.inputs])

    def _rebuilt(self, form: Form, inputs: list[Form]) -> Form:
        if form.name == SUM:
            return sum_of(zip(form.weights, inputs, strict=True), self._grammar)
        return call_of(self._grammar.factors[form.name], inputs, self._grammar)

    def _without(self, form: Form, kind: str, leaf: Form) -> Form | None:
        """None if nothing is left. An operator that loses an input gives way to its other one."""
        if not form.inputs:
            return None if form == leaf else form
        kinds = [kind] * len(form.inputs) if form.name == SUM else self._grammar.input_types(form)
        inputs = [self._without(*pair, leaf) for pair in zip(form.inputs, kinds, strict=True)]
        left = [inner for inner in inputs if inner]
        if len(left) == len(inputs):
            return self._rebuilt(form, left)
        if set(kinds) != {kind}:
            return self._rebuilt(form, [inner or self._zero(leaf) for inner in inputs])
        factor = self._grammar.factors.get(form.name)
        if not left or (factor and is_product(factor)):
            return self._rebuilt(form, left) if left else None
        signs = factor.signs if factor else form.weights
        return self._sum(
            kind, [(s, inner) for s, inner in zip(signs, inputs, strict=True) if inner]
        )

    def _zero(self, leaf: Form) -> Form:
        return self._sum(self._grammar.factors[leaf.name].returns, [(1, leaf), (-1, leaf)])

    def _at_top(self, form: Form, kind: str, terms: list[Term], keep: bool) -> Form:
        """Add the terms to the first outermost part of their type, or put them in its place."""

        def visit(part: Form, own: str) -> Form | None:
            if own == kind:
                return self._sum(kind, [(1, part), *terms] if keep else terms)
            kinds = (
                [own] * len(part.inputs) if part.name == SUM else self._grammar.input_types(part)
            )
            for index, inner in enumerate(part.inputs):
                if new := visit(inner, kinds[index]):
                    return self._rebuilt(
                        part, [*part.inputs[:index], new, *part.inputs[index + 1 :]]
                    )
            return None

        if changed := visit(form, self._grammar.line.returns):
            return changed
        raise _ImpossibleError

    def _sum(self, kind: str, terms: list[Term]) -> Form:
        """Collected if the grammar allows it, and otherwise spelt out with its operators."""
        if any(is_sum(f) and f.returns == kind for f in self._grammar.factors.values()):
            return sum_of(terms, self._grammar)
        added = [form for weight, form in terms for _ in range(round(weight))]
        taken = [form for weight, form in terms for _ in range(round(-weight))]
        if not added and not taken:
            raise _ImpossibleError
        total = added[0] if added else Form(self._operator(kind, -1), (taken[0], taken[0]))
        for sign, forms in ((1, added[1:]), (-1, taken)):
            for form in forms:
                total = Form(self._operator(kind, sign), (total, form))
        return total

    def _operator(self, kind: str, sign: int) -> str:
        for name, factor in self._grammar.factors.items():
            is_plain = factor.is_operator and not factor.is_interaction and factor.returns == kind
            if is_plain and (factor.inputs, factor.signs) == ((kind, kind), (1, sign)):
                return name
        raise _ImpossibleError

    def _can_add(self, kind: str) -> bool:
        return any(
            f.inputs == (kind, kind) and f.returns == kind for f in self._grammar.line.factors
        )

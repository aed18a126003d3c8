"""A form in, the rule out: its NetLogo text, its size, and the presence of each factor."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from emd.model.annotations import safe_name
from emd.model.tokens import write_literal
from emd.rules.forms import SUM, Form, form_of, is_product, whole_if_it_is
from emd.rules.grammar import Grammar, Tree
from emd.rules.sums import weight_range, within_ranges

_NUMBER = re.compile(r"(?<![^\s(])-?[\d.]+(?:e[+-]\d+)?(?![^\s)])")


@dataclass(frozen=True)
class Rule:
    """Trees with the same text are the same rule, unless it is calibrated differently."""

    text: str
    size: int = field(compare=False)  # its factors and operators, once terms have cancelled
    presence: Mapping[str, float] = field(compare=False)  # by column name, without the zeros
    form: Form | None = field(compare=False, default=None)  # None for a text that a person wrote
    calibration: tuple[tuple[str, float], ...] = ()  # the parameters that were tuned with it

    @property
    def settings(self) -> str:
        """Its calibration, as `--set` takes it."""
        return " ".join(f"{name}={write_literal(value)}" for name, value in self.calibration)

    @property
    def label(self) -> str:
        """Its text, and any calibration as a comment."""
        return f"{self.text} ; {self.settings}" if self.calibration else self.text

    def calibrated_as(self, other: Rule) -> Rule:
        return replace(self, calibration=other.calibration)


def rule_of(tree: Tree, grammar: Grammar) -> Rule:
    return rule_with(form_of(tree, grammar), grammar)


def rule_with(form: Form, grammar: Grammar) -> Rule:
    form = within_ranges(form, grammar) if grammar.has_weights else form
    text = _text(form, grammar)
    presence: dict[str, float] = defaultdict(int)
    _count_presence(form, 1, presence, grammar)
    # A spreadsheet would take a cell that starts with one of these for a formula.
    safe = f"({text})" if text[0] in "=+-" else text
    counts = {name: whole_if_it_is(round(count, 12)) for name, count in presence.items()}
    return Rule(safe, _size(form, grammar), {name: n for name, n in counts.items() if n}, form)


def _text(form: Form, grammar: Grammar) -> str:
    if not form.inputs:
        is_number = form.name == SUM or grammar.factors[form.name].values
        return write_literal(form.value) if is_number else form.name
    if form.name == SUM:
        first, *rest = form.terms()
        return _weighted(*first, grammar) + "".join(
            f" {'+' if weight > 0 else '-'} {_weighted(abs(weight), term, grammar)}"
            for weight, term in rest
        )
    factor = grammar.factors[form.name]
    words = [
        f"[ -> {_text(inner, grammar)} ]"
        if kind in factor.anonymous or kind in grammar.commands
        else _enclosed(inner, grammar)
        for kind, inner in zip(grammar.input_types(form), form.inputs, strict=True)
    ]
    return f" {factor.infix} ".join(words) if factor.infix else " ".join([factor.name, *words])


def _enclosed(form: Form, grammar: Grammar) -> str:
    return f"({_text(form, grammar)})" if form.inputs else _text(form, grammar)


def _weighted(weight: float, term: Form, grammar: Grammar) -> str:
    is_plain = is_product(grammar.factors[term.name])
    text = _text(term, grammar) if is_plain else _enclosed(term, grammar)
    if grammar.factors[term.name].values:
        return write_literal(weight * term.value + 0.0)
    return text if weight == 1 else f"{write_literal(weight)} * {text}"


def _size(form: Form, grammar: Grammar) -> int:
    """A whole weight of 3 counts as the term written three times, and one from a range as a
    number and a product."""
    if not form.inputs:
        return 1
    if form.name == SUM:
        sizes = (
            _size(term, grammar) + (1 if abs(weight) == 1 else 3)
            if weight_range(term, grammar)
            else math.ceil(abs(weight)) * (_size(term, grammar) + 1)
            for weight, term in form.terms()
        )
        return sum(sizes) - (form.weights[0] > 0)
    operators = len(form.inputs) - 1 if is_product(grammar.factors[form.name]) else 1
    return operators + sum(_size(inner, grammar) for inner in form.inputs)


def _count_presence(
    form: Form, weight: float, presence: dict[str, float], grammar: Grammar, is_inner: bool = False
) -> None:
    signs = form.weights
    if form.name != SUM:
        factor = grammar.factors[form.name]
        signs = (1,) * len(form.inputs) if is_product(factor) else factor.signs
        if factor.is_interaction:
            numbers = [inner for inner in form.inputs if _is_number(inner, grammar)]
            if is_product(factor):
                weight *= math.prod(number.value for number in numbers)
            if not is_inner and (not is_product(factor) or len(form.inputs) - len(numbers) > 1):
                presence[_interaction_column(form, grammar)] += weight
            if not is_product(factor):
                return
            is_inner = True
        elif not factor.is_operator:
            presence[safe_name(factor.name)] += weight
    for sign, inner in zip(signs, form.inputs, strict=True):
        _count_presence(inner, weight * sign, presence, grammar, is_inner)


def _is_number(form: Form, grammar: Grammar) -> bool:
    return form.name != SUM and bool(grammar.factors[form.name].values)


def is_collected_column(column: str) -> bool:
    return column.startswith("[") and not column.startswith("['")


def _interaction_column(form: Form, grammar: Grammar) -> str:
    """The established list of names, unless collecting has changed the tree that it would list.
    Terms that differ only in their numbers share a column."""
    names = [part.name for part in form.walk()]
    if SUM in names or any(grammar.factors[name].collects for name in names):
        text = _text(form, grammar)
        return f"[{_NUMBER.sub('#', text) if grammar.has_numbers else text}]"
    return str([safe_name(name) for name in names])

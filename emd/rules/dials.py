"""The numbers of a rule that can be tuned, as one vector: constants, weights and parameters."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from emd.ranges import Range
from emd.rules.forms import SUM, Form, Term
from emd.rules.grammar import Grammar
from emd.rules.rule import Rule, rule_with
from emd.rules.sums import Sum, height, leaves, scaled, sums_in, weight_range, with_sums

_MOST_WHOLE = 1000
_MOST_TERMS = 60  # in a sum that is offered the factors which it lacks
_WHOLE_SPREAD = 0.7  # of the usual weight in the sum
_SPREAD = 0.2  # of a range's width


class Dial(NamedTuple):
    range: Range
    start: float
    spread: float  # how far from its start it is first tried
    has_ends: bool = True  # a whole weight's range is only nominal


class Dials:
    """With `whole`, the whole weights of the outermost sums are dials too. Those sums also get a
    dial for each factor that they lack, which starts at 0."""

    def __init__(
        self, rule: Rule, grammar: Grammar, ranges: Mapping[str, Range], whole: bool, depth: int
    ) -> None:
        self._rule, self._grammar, self._whole, self._depth = rule, grammar, whole, depth
        self.all = [
            Dial(ranges[name], value, _SPREAD * ranges[name].width)
            for name, value in rule.calibration
        ]
        for part in rule.form.walk() if rule.form else ():
            if part.name != SUM and (values := grammar.factors[part.name].values):
                self.all.append(Dial(values, part.value, _SPREAD * values.width))
        for each in sums_in(rule.form, grammar) if rule.form else ():
            self.all += [dial for _, dial in self._terms(each) if dial]

    def rule_at(self, values: Sequence[float]) -> Rule:
        nearest = (dial.range.nearest(x) for dial, x in zip(self.all, values, strict=True))
        calibration = tuple((name, next(nearest)) for name, _ in self._rule.calibration)
        if not self._rule.form:
            return replace(self._rule, calibration=calibration)
        form = self._with_constants(self._rule.form, nearest)
        form = with_sums(
            form,
            self._grammar,
            lambda each: [(next(nearest) if d else w, t) for (w, t), d in self._terms(each)],
        )
        return replace(rule_with(self._shallow(form), self._grammar), calibration=calibration)

    def _with_constants(self, form: Form, values: Iterator[float]) -> Form:
        if form.name != SUM and self._grammar.factors[form.name].values:
            return form._replace(value=next(values))
        return form._replace(inputs=tuple(self._with_constants(f, values) for f in form.inputs))

    def _shallow(self, form: Form) -> Form:
        """Whole weights shrink until a tree of the greatest depth can hold them."""
        factor, smaller = 1.0, form
        while self._whole and height(smaller, self._grammar) > self._depth and factor > 1e-3:
            factor *= 0.85
            smaller = scaled(form, self._grammar, factor, only_whole=True)
        return smaller if factor > 1e-3 else form

    def _terms(self, each: Sum) -> list[tuple[Term, Dial | None]]:
        """The same dials, whatever the sums within its terms have become."""
        grammar, terms = self._grammar, list(each.terms)
        if each.is_outermost:
            held = {term.name for term in each.originals}
            lacking = leaves(each.kind, grammar) + [
                Form(name, value=1.0)  # a constant that the sum lacks is tuned as a weight of 1
                for name, factor in grammar.factors.items()
                if factor.values and factor.returns == each.kind and name not in held
            ]
            terms += [(0, leaf) for leaf in lacking if leaf not in each.originals]
            del terms[max(_MOST_TERMS, len(each.terms)) :]
        usual = math.hypot(*(weight for weight, _ in each.terms)) / math.sqrt(len(terms) or 1)
        originals = [*each.originals, *(leaf for _, leaf in terms[len(each.terms) :])]
        return [
            (term, self._dial(term[0], original, each, _WHOLE_SPREAD * max(1, usual)))
            for term, original in zip(terms, originals, strict=True)
        ]

    def _dial(self, weight: float, term: Form, each: Sum, spread: float) -> Dial | None:
        if allowed := weight_range(term, self._grammar):
            return Dial(allowed, weight, _SPREAD * allowed.width) if weight in allowed else None
        if values := self._grammar.factors[term.name].values:
            return Dial(values, 0, _SPREAD * values.width) if not weight and 0 in values else None
        if not (self._whole and each.is_outermost):
            return None
        most = max(_MOST_WHOLE, abs(weight))
        least = -most if each.kind in self._grammar.subtracts else 0
        return Dial(Range(least, most, 1), weight, spread, has_ends=False)

"""A rule as a point in space, near which lie the rules that should behave like it."""

import math
from collections import defaultdict
from collections.abc import Hashable

from emd.model.annotations import safe_name
from emd.rules.forms import SUM, Form
from emd.rules.grammar import Grammar
from emd.rules.rule import Rule
from emd.rules.sums import outer_terms

type Features = dict[Hashable, float]

_LENGTH = 0.5
_INNER = 0.2  # how much a term is like each factor that it holds


def features_of(rule: Rule, grammar: Grammar) -> Features:
    """The direction of each type's weights, and their length apart: a rule that picks the best of
    some options does not change when its weights are doubled."""
    assert rule.form is not None
    kinds = {safe_name(name): factor.returns for name, factor in grammar.factors.items()}
    weights: dict[str, Features] = defaultdict(lambda: defaultdict(float))
    terms = outer_terms(rule.form, grammar)
    for weight, term in terms:
        own = weights[grammar.factors[term.name].returns]
        own[_without_numbers(term)] += weight * (term.value or 1)
        for part in term.walk() if term.inputs else ():
            if not part.inputs:
                own["holds", part.name] += _INNER * abs(weight)
    for name, count in rule.presence.items():
        if not terms or (name in kinds and kinds[name] not in grammar.sums):
            weights[kinds.get(name, "")][name] = count
    features: Features = {}
    for kind, own in weights.items():
        if length := math.hypot(*own.values()):
            features |= {name: weight / length for name, weight in own.items()}
            features["length", kind] = _LENGTH * math.log(length)
    for part in rule.form.walk() if grammar.has_numbers else ():
        if part.name != SUM and (values := grammar.factors[part.name].values):
            features["value", part.name] = (part.value - values.at(0.5)) / values.width
    return features


def _without_numbers(form: Form) -> Form:
    signs = tuple(math.copysign(1, weight) for weight in form.weights)
    return Form(form.name, tuple(map(_without_numbers, form.inputs)), signs)

"""The default search of a noisy study: evolution that spends its simulations where they decide.

Each generation breeds many more children than it can afford, and simulates those for which a
surrogate has most hope. The leading rules get another seed in each generation, and the others none.
"""

import math
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from statistics import median, quantiles

from emd.orders import interleaved
from emd.rules.features import features_of
from emd.rules.forms import Form, Term, form_of
from emd.rules.grammar import Grammar
from emd.rules.rule import Rule, rule_with
from emd.rules.sums import Sum, height, leaves, products, scaled, sums_in, weight_range, with_sums
from emd.search.breeding import breed, nudged, parent, seeded
from emd.search.plans import Plan, Trial, loss
from emd.search.ranking import front_of
from emd.search.stages import SEARCH
from emd.search.surrogate import Observation, Surrogate
from emd.seeds import derive_seed
from emd.store.database import Slot
from emd.study import Study
from emd.study.search import Sizes

_BROOD = 4  # children for each one that is simulated
_REPEATED_SHARE = 0.2  # of a generation
_PARENTS = 10
_DARING = 2.0  # standard errors of hope
_PARSIMONY = 0.15  # standard deviations that a rule must gain to be e times as large
_FIRST_SEEDS = 6  # which a run's rules share; each generation adds one
_FIRST_DEPTHS = 3
_REMEMBERED = 400
_LEADERS = 40


def racing(study: Study, grammar: Grammar, sizes: Sizes, seed: int, run: int) -> Plan[list[Rule]]:
    """One independent run. It gives its leading rules, the best first."""
    breeder, size = _Breeder(study, grammar), sizes.population
    used: dict[Rule, set[int]] = defaultdict(set)
    failed: set[Rule] = set()
    seen: list[Observation] = []
    merits: dict[Rule, float] = {}
    surrogate, bound = None, None
    features = lru_cache(4 * _REMEMBERED)(partial(features_of, grammar=grammar))
    for generation in range(sizes.generations):
        seeds = [derive_seed(seed, SEARCH, run, n) for n in range(_FIRST_SEEDS + generation)]
        with seeded(derive_seed(seed, "breeding", run, generation)):
            leaders = sorted(merits, key=merits.__getitem__)
            repeated = [rule for rule in leaders[:size] if len(used[rule]) < len(seeds)]
            del repeated[int(_REPEATED_SHARE * size) :]
            new = breeder.brood(leaders[:_PARENTS], _BROOD * size if leaders else size, used)
            if surrogate and new:
                hopes = _with_size(new, surrogate.hopes(new, _DARING))
                new = _faulty_last(sorted(new, key=hopes.__getitem__), seen)
            trials = []
            for position, rule in enumerate([*repeated, *new][:size]):
                # Seeds are dealt at random, so that an easy one favours no factor in the analysis.
                shared = random.choice([each for each in seeds if each not in used[rule]])
                used[rule].add(shared)
                trials.append(Trial(Slot(SEARCH, run, generation, position), rule, shared, bound))
        outcomes = (yield trials) or []
        losses = [loss(outcome, study.maximize) for outcome in outcomes]
        if study.experiment.growth and not generation:
            bound = _hopeless(losses)
        batch = [Observation(t.rule, t.seed, each) for t, each in zip(trials, losses, strict=True)]
        failed.update(each.rule for each in batch if each.loss == math.inf)
        seen += sorted(batch, key=lambda each: -each.loss)
        del seen[:-_REMEMBERED]
        if bound is not None:
            seen = [each._replace(loss=min(each.loss, bound)) for each in seen]
        surrogate = Surrogate(seen, features)
        rules = [rule for rule in dict.fromkeys(each.rule for each in seen) if rule not in failed]
        merits = _with_size(rules, surrogate.means(rules)) if rules else {}
    best = sorted(merits, key=merits.__getitem__)
    return interleaved(best, reversed(front_of(merits)))[:_LEADERS]


def _with_size(rules: Sequence[Rule], losses: Sequence[float]) -> dict[Rule, float]:
    pairs = zip(rules, losses, strict=True)
    return {rule: each + _PARSIMONY * math.log(rule.size) for rule, each in pairs}


def _faulty_last(rules: list[Rule], seen: list[Observation]) -> list[Rule]:
    """A factor that has only ever failed gets one more chance, in the smallest rule with it."""
    failed, scored = set[str](), set[str]()
    for rule, _, each in seen:
        (failed if each == math.inf else scored).update(rule.presence)
    faulty = failed - scored
    sound = [rule for rule in rules if faulty.isdisjoint(rule.presence)]
    doubted = [rule for rule in rules if not faulty.isdisjoint(rule.presence)]
    doubted.sort(key=lambda rule: rule.size)
    return [*doubted[:1], *sound, *doubted[1:]]


def _hopeless(losses: list[float]) -> float | None:
    """Worse than half of a run's first rules, and than twice what its best tenth reach. It stays
    the same for the whole run, so that the analysis can treat all generations alike."""
    scored = [each for each in losses if each < math.inf]
    if len(scored) < 10:
        return None
    return max(median(scored), 2 * quantiles(scored, n=10, method="inclusive")[0])


class _Breeder:
    def __init__(self, study: Study, grammar: Grammar) -> None:
        self._study, self._grammar = study, grammar
        least, most = study.search.depth
        # Terms cancel in a collected sum, so there a tree of any depth can make a small rule.
        depths = grammar.depths(0 if grammar.sums else least, most)
        self._settings = replace(study.search, depth=(depths[0], depths[-1]), tournament=2)
        self._first = replace(self._settings, depth=(depths[0], depths[: _FIRST_DEPTHS + 1][-1]))
        self._offered = {
            (kind, is_product): (products if is_product else leaves)(kind, grammar)
            for kind in grammar.sums
            for is_product in (False, True)
        }

    def brood(self, leaders: list[Rule], count: int, known: dict[Rule, set[int]]) -> list[Rule]:
        """Up to so many rules that have not been simulated."""
        forms: set[Form] = set()
        rules: dict[Rule, None] = {}
        for form in self._children(leaders, count):
            if form not in forms and height(form, self._grammar) <= self._settings.depth[1]:
                forms.add(form)
                rule = self._study.uncalibrated(rule_with(form, self._grammar))
                if not known.get(rule):
                    rules[rule] = None
                if len(rules) == count:
                    break
        return list(rules)

    def _children(self, leaders: list[Rule], count: int) -> Iterator[Form]:
        grammar, settings = self._grammar, self._settings
        forms = [rule.form for rule in leaders if rule.form]
        trees = [parent(form, grammar, rank) for rank, form in enumerate(forms)]
        for _ in range(count):
            yield form_of(breed([], 1, grammar, self._first)[0], grammar)
            if not trees:
                yield from (form_of(tree, grammar) for tree in breed([], 4, grammar, self._first))
                continue
            yield from (form_of(tree, grammar) for tree in breed(trees, 2, grammar, settings))
            for _ in range(3):
                rank = min(random.choices(range(len(trees)), k=2))
                yield form_of(nudged(trees[rank], grammar, settings), grammar)
                if grammar.sums:
                    yield self._reweighted(forms[rank])

    def _reweighted(self, form: Form) -> Form:
        """With one or two factors added to a sum or taken from it, or a term swapped or dropped."""
        grammar = self._grammar
        if random.random() < 0.2:
            form = scaled(form, grammar, random.choice([0.5, 0.7, 1.5, 2]))
        while True:
            places = iter(range(count := len(sums_in(form, grammar))))
            chosen = random.randrange(count or 1)
            form = with_sums(
                form,
                grammar,
                lambda each: self._changed(each) if next(places) == chosen else each.terms,  # noqa: B023
            )
            if random.random() < 0.6:
                return form

    def _changed(self, each: Sum) -> list[Term]:
        grammar, terms = self._grammar, list(each.terms)
        weight = random.choice([1, -1]) if each.kind in grammar.subtracts else 1.0
        if terms and random.random() < 0.4:
            own, _ = terms.pop(random.randrange(len(terms)))
            if terms and random.random() < 0.5:
                return terms
            weight = own
        offered = [self._offered[each.kind, False], self._offered[each.kind, True]]
        choices = random.choice([some for some in (*offered, each.originals) if some] or [[]])
        if not choices:
            return each.terms
        term = random.choice(choices)
        if allowed := weight_range(term, grammar):
            is_held = any(term == held for _, held in terms)
            weight = random.gauss(0, allowed.width / 8) if is_held else allowed.at(random.random())
        return [*terms, (weight, term)]

"""The simulations that follow a search: changed and designed rules, on seeds that all share."""

import hashlib
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from emd.engines import Experiment
from emd.model.tokens import Source, scan
from emd.rules.edits import Edit, Editor
from emd.rules.grammar import Grammar
from emd.rules.rule import Rule
from emd.search.plans import Plan, Trial
from emd.search.ranking import DETERMINISTIC_REPLICATES
from emd.search.stages import BASELINE, EXPERIMENT, HEATS, SEARCH, TUNING
from emd.seeds import derive_seed
from emd.store.database import Database, Outcome, Slot
from emd.study import Study

SHARE = 0.15  # of the search's simulations
MOST_BASES = 3
TRACED_RULES = 2  # whose series are drawn
LEAST_REPLICATES, ENOUGH_REPLICATES, MOST_REPLICATES = 5, 100, 300


@dataclass(frozen=True)
class Experiments:
    edits: dict[Rule, list[Edit]]  # of the first finalists
    designed: list[Rule]
    original: Rule | None
    replicates: int

    @property
    def rules(self) -> list[Rule]:
        edited = [edit.rule for edits in self.edits.values() for edit in edits]
        return list(
            dict.fromkeys(filter(None, [*self.edits, *edited, *self.designed, self.original]))
        )

    def trials(self, seed: int) -> list[Trial]:
        """A rule's slot comes from its text, so that another analysis reuses what it can."""
        seeds = [derive_seed(seed, EXPERIMENT, number) for number in range(self.replicates)]
        return [
            Trial(Slot(EXPERIMENT, _number_of(rule), 0, position), rule, shared)
            for rule in self.rules
            for position, shared in enumerate(seeds)
        ]


def _number_of(rule: Rule) -> int:
    return int.from_bytes(hashlib.blake2b(rule.label.encode(), digest_size=6).digest(), "big")


def original_rule(study: Study) -> Rule | None:
    """The model's own line, unless it holds no code."""
    line = study.open_line
    return Rule(line.text, 0, {}) if next(scan(Source(line.text, line.place))).text else None


def with_original(study: Study) -> Experiment:
    """One that can run the model's own line too, which may use local variables."""
    original = original_rule(study)
    return study.experiment_for([Source(original.text, study.open_line.place)] if original else [])


def baseline_rule(study: Study, database: Database) -> Rule | None:
    """The model's own line, with its calibration if it has been calibrated."""
    return next((each.rule for each in database.stage(BASELINE)), original_rule(study))


def plan_experiments(
    study: Study,
    finalists: Sequence[Rule],
    designs: Iterable[Mapping[str, float]],
    scored_factors: set[str],
    database: Database,
    replicates: int | None,
) -> Experiments | None:
    """Edit as many finalists as leave each rule enough seeds. A factor that never got a score,
    such as one that never ends, is not put in. None if the study's budget cannot pay for them."""
    editor = Editor(Grammar(study.open_line))
    designed = list(filter(None, (editor.designed(finalists[0], each) for each in designs)))
    edits = [
        (rule, [edit for edit in editor.edits(rule) if edit.factor in scored_factors])
        for rule in finalists[:MOST_BASES]
    ]
    budget, counts = database.decision(EXPERIMENT), database.counts()
    usual = SHARE * sum(counts[stage] for stage in (SEARCH, HEATS, TUNING))
    least, enough, most = LEAST_REPLICATES, ENOUGH_REPLICATES, MOST_REPLICATES
    if study.search.deterministic:
        least = enough = most = DETERMINISTIC_REPLICATES
        usual = math.inf
    while True:
        plan = Experiments(dict(edits), designed, baseline_rule(study, database), 0)
        traced = TRACED_RULES * bool(study.series and budget is not None)
        seeds = int(min((usual if budget is None else budget) / (len(plan.rules) + traced), most))
        if seeds >= enough or len(edits) == 1:
            if budget is not None and seeds < least and not replicates:
                return None
            return replace(plan, replicates=replicates or max(seeds, least))
        edits.pop()


def all_at_once(trials: list[Trial]) -> Plan[list[Outcome]]:
    return (yield trials)

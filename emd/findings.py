"""What a study found, as tables, as figures and as text."""

# Without this, `inspect.signature` fails on the types that are imported only for mypy.
from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from emd.analysis.importance import MOST_COMPARED
from emd.analysis.intervals import HEADING, Interval
from emd.analysis.scores import Scores
from emd.analysis.search import SearchAnalysis
from emd.errors import InputError, suggest
from emd.planted import Verdict

if TYPE_CHECKING:
    from matplotlib.figure import Figure

REPORT = "report.html"


class Described(NamedTuple):
    name: str  # as the factor file spells it
    comment: str


@dataclass(repr=False)
class Findings:
    """Print it to see the answer. `tables` has each CSV file of the report, by name."""

    title: str
    folder: Path  # where the report is
    source: Scores
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    search: SearchAnalysis | None = None  # unless the search was too small
    notes: list[str] = field(default_factory=list)  # what is left out, and why
    factors: dict[str, Described] = field(default_factory=dict)  # by column
    facts: dict[str, str] = field(default_factory=dict)  # of a run folder: seed, sizes, engines
    at_ends: list[str] = field(default_factory=list)  # finalist 1's parameters, of their ranges
    axes: dict[str, str] = field(default_factory=dict)  # what each series is drawn against
    planted: Verdict | None = None  # whether the rule that made the data was found

    @property
    def scores(self) -> pd.DataFrame:
        """FactorScores.csv: the search's simulations."""
        return self.source.table

    @property
    def rules(self) -> pd.DataFrame | None:
        """The finalists, the recommended one first."""
        return self.tables.get("rules")

    @property
    def importance(self) -> pd.DataFrame | None:
        return self.tables.get("importance")

    @property
    def figures(self) -> list[str]:
        from emd.report.figures import drawings

        return list(drawings(self))

    def figure(self, name: str) -> Figure:
        """One of `figures`, drawn anew."""
        from emd.report.figures import drawings

        known = drawings(self)
        if name not in known:
            hint = suggest(name, known) or f" There are: {', '.join(known)}."
            raise InputError(f"There is no figure '{name}'.{hint}")
        return known[name]()

    def name_of(self, column: str) -> str:
        return self.factors[column].name if column in self.factors else column

    def __repr__(self) -> str:
        from emd.report.sentences import summary

        parts = [self._finalists(), self._factors(), "\n".join(summary(self))]
        parts += [f"The report is {self.folder / REPORT}", str(self.planted or "")]
        return "\n\n".join(filter(None, parts))

    def _finalists(self) -> str:
        if self.rules is None:
            return ""
        lines = [
            f"Finalists, the recommended one first, on {self.rules.replicates[0]} new seeds:",
            f"   {HEADING} {'fit':<8} size  rule",
        ]
        for rank, row in enumerate(self.rules.itertuples(), 1):
            interval = Interval(row.mean, row.low, row.high)
            failed = f"  (failed {row.failures} times)" if row.failures else ""
            lines.append(f"{rank}. {interval} {row.fit:<8} {row.size:4}  {row.rule}{failed}")
            if "parameters" in self.rules:
                lines.append(f"   with {row.parameters}")
        return "\n".join(lines)

    def _factors(self) -> str:
        if not self.search:
            return ""
        table = self.search.importance.table.dropna(subset="p").head(MOST_COMPARED)
        heading = "Factors, by importance in a random forest"
        if not self.search.importance.predicts:
            heading, table = (
                f"{heading} that predicts nothing, so unranked",
                table.sort_values("factor"),
            )
        shown = table[["factor", "gini", "permutation", "important", "better_with"]]
        return f"{heading}:\n{shown.to_string(index=False, float_format='{:.3f}'.format)}"

"""A search's table of scores, from a run folder or from a FactorScores.csv."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from emd.errors import InputError, Place
from emd.spreadsheets import Sheet, read_table

LEADING_COLUMNS = ["Run", "Gen", "Rule", "Fitness"]
_LEAST_RUN = 5  # rows


@dataclass(frozen=True)
class Scores:
    table: pd.DataFrame  # LEADING_COLUMNS, and then a column of presence for each factor
    maximize: bool
    unscored: int = 0  # rows of the file that had no finite score
    remarks: tuple[str, ...] = ()  # its columns of words
    luck: pd.Series | None = None  # what each row owes to its seed, if that is known

    @property
    def presence(self) -> pd.DataFrame:
        return self.table.drop(columns=LEADING_COLUMNS)

    @property
    def loss(self) -> pd.Series:
        """The score, turned so that lower is better."""
        return -self.table.Fitness if self.maximize else self.table.Fitness

    @property
    def without_luck(self) -> pd.Series:
        scores = self.table.Fitness
        return scores if self.luck is None else scores - self.luck[scores.index]

    def where(self, keep: pd.Series) -> Scores:
        return replace(self, table=self.table[keep])


def is_interaction(column: str) -> bool:
    return column.startswith("[")


def read_scores(path: Path, maximize: bool) -> Scores:
    sheet = read_table(path, LEADING_COLUMNS)
    others = [name for name in sheet.cells if name not in LEADING_COLUMNS]
    remarks = tuple(filter(sheet.is_text, others))
    factors = [name for name in others if name not in remarks]
    presence = {name: _presence(sheet, name) for name in factors}
    if factors and factors[0] == sheet.cells.columns[0] and _counts_rows(presence[factors[0]]):
        del presence[factors[0]]
    if not presence:
        problem = "There is no column of presence. Give each factor one, headed by its name."
        raise InputError(problem, Place(str(path)))
    generation = sheet.numbers("Gen").ffill().fillna(0)
    labels = (
        sheet.cells.Run.mask(sheet.cells.Run == "").ffill().str.replace(r"[.,]0$", "", regex=True)
    )
    leading = (_runs(labels, generation), generation, sheet.cells.Rule, sheet.numbers("Fitness"))
    table = pd.DataFrame(dict(zip(LEADING_COLUMNS, leading, strict=True)) | presence)
    scored = np.isfinite(table.Fitness)
    return Scores(table[scored].reset_index(drop=True), maximize, int((~scored).sum()), remarks)


def _presence(sheet: Sheet, column: str) -> pd.Series:
    values = sheet.numbers(column).fillna(0)
    if (huge := values.abs() > 1e9).any():
        problem = f"The presence of '{column}' is over 1e9. It should count the factor in the rule."
        raise InputError(problem, Place(str(sheet.path), int(huge.idxmax())))
    return values


def _counts_rows(column: pd.Series) -> bool:
    return len(column) > 1 and bool((column.diff() == 1).mean() > 0.8)


def _runs(labels: pd.Series, generation: pd.Series) -> pd.Series:
    """Number the runs from 0.

    Tables grow by appending, so a run begins wherever `Run` changes or `Gen` drops. In a table
    that has been sorted only the labels tell, and in the oldest tables only `Gen` does.
    """
    label = pd.Series(pd.factorize(labels, sort=True)[0], labels.index)
    drops = generation.diff() < 0
    for starts, otherwise in ((drops | (label.diff() != 0), label), (drops, label * 0)):
        first = generation.groupby(starts.cumsum()).first()
        if (first == generation.min()).mean() > 0.5 and _are_runs(starts.cumsum()):
            return starts.cumsum() - int(starts.iloc[0])
        if _are_runs(otherwise):
            return otherwise
    return label * 0


def _are_runs(numbers: pd.Series) -> bool:
    return bool(numbers.value_counts().median() >= _LEAST_RUN)

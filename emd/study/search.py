"""The [search] table of a study."""

import math
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

from emd.errors import InputError, suggest
from emd.rules.grammar import MAX_DEPTH
from emd.study.table import Table

RACING, PAPER = METHODS = ("racing", "paper")
MAX_SIZES = {"runs": 10_000, "generations": 100_000, "population": 100_000}
MAX_BUDGETS = {"simulations": 100_000_000, "minutes": 100_000}
LEAST_SIMULATIONS = 60


class Sizes(NamedTuple):
    runs: int = 4
    generations: int = 20
    population: int = 50


@dataclass(frozen=True)
class SearchSettings:
    """Sizes that are not given follow from the budget, or without one have their defaults."""

    method: str = RACING
    simulations: int | None = None
    minutes: float | None = None
    runs: int | None = None
    generations: int | None = None
    population: int | None = None
    depth: tuple[int, int] = (4, 10)
    tournament: int = 7
    crossover: float = 0.8
    mutation: float = 0.2
    deterministic: bool = False
    margin: float = 0.03

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            hint = suggest(self.method, METHODS) or f" There are: {', '.join(METHODS)}."
            raise InputError(f"There is no method '{self.method}'.{hint}")
        for name, most in (MAX_SIZES | MAX_BUDGETS).items():
            value, is_whole = getattr(self, name), name != "minutes"
            if value is not None and not (0 < value <= most and (value % 1 == 0 or not is_whole)):
                least = "from 1 to" if is_whole else "above 0 and at most"
                raise InputError(f"{name} must be {least} {most}, but is {value}.")
        if self.simulations and self.minutes:
            raise InputError("Give the budget in simulations or in minutes, not both.")
        if self.simulations and self.simulations < LEAST_SIMULATIONS:
            raise InputError(
                f"A budget of {self.simulations} simulations is too small to find rules, rank them"
                f" and measure the best. Give at least {LEAST_SIMULATIONS}."
            )

    @property
    def sizes(self) -> Sizes:
        """Those of a search without a budget."""
        return Sizes(**{name: size for name in Sizes._fields if (size := getattr(self, name))})

    @property
    def has_budget(self) -> bool:
        return bool(self.simulations or self.minutes)

    @property
    def facts(self) -> dict[str, str]:
        sizes = {} if self.has_budget else self.sizes._asdict()
        return {
            name: str(value) for name, value in (asdict(self) | sizes).items() if value is not None
        }

    def changed(self, **options: Any) -> SearchSettings:
        """By the options that are not None. A budget replaces the study's sizes and budget, and a
        size replaces its budget."""
        given = {name: value for name, value in options.items() if value is not None}
        for name in given.keys() - {"method"}:
            if math.isfinite(given[name]) and given[name] % 1 == 0:
                given[name] = int(given[name])
        if given.keys() & MAX_BUDGETS.keys():
            given = dict.fromkeys(MAX_SIZES | MAX_BUDGETS) | given
        elif given.keys() & MAX_SIZES.keys():
            given |= dict.fromkeys(MAX_BUDGETS)
        return replace(self, **given)


def read_search(table: Table) -> SearchSettings:
    usual = asdict(SearchSettings())
    table = table.only(usual)
    match table.get("depth", list, list(usual["depth"])):
        case [int(least), int(most)] if 0 <= least <= most <= MAX_DEPTH:
            depth = (least, most)
        case _:
            problem = f"'depth' must be [least, most], in that order, from 0 to {MAX_DEPTH}."
            raise InputError(problem, table.place_of("depth"))
    settings = SearchSettings(
        depth=depth,
        tournament=table.whole("tournament", 1, MAX_SIZES["population"], usual["tournament"]),
        crossover=table.fraction("crossover", usual["crossover"]),
        mutation=table.fraction("mutation", usual["mutation"]),
        deterministic=table.get("deterministic", bool, usual["deterministic"]),
        margin=table.fraction("margin", usual["margin"]),
    )
    given: dict[str, Any] = {"method": table.get("method", str, RACING).lower()}
    for key, most in (MAX_SIZES | MAX_BUDGETS).items():
        if key in table.values:
            given[key] = table.get(key, float) if key == "minutes" else table.whole(key, 1, most)
    try:
        return settings.changed(**given)
    except InputError as error:
        budget = "minutes" if "minutes" in given else "simulations"
        key = budget if given["method"] in METHODS else "method"
        raise InputError(error.message, table.place_of(key)) from None

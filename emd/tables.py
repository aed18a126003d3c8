"""`emd.run` and `emd.evaluate`: the Python twins of the commands, which return pandas tables."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from emd.engines import EngineChoice
from emd.model.nlogo import read_model
from emd.simulating import one_or_more, run_model, score_rules
from emd.study.objective import Scorer


def run(
    model: str | Path,
    *,
    seed: int = 1,
    parameters: Mapping[str, Any] | None = None,
    setup: str = "setup",
    go: str = "go",
    ticks: int = 100,
    report: str | Sequence[str] = (),
    final: bool = False,
    max_operations: int | None = None,
    engine: str = "auto",
    netlogo_home: str | Path | None = None,
) -> pd.DataFrame:
    """One simulation of any model: `step`, and a column for each reporter.

    Step 0 is the state after setup. With `final`, only the last step is measured.
    """
    reporters = one_or_more(report)
    rows = run_model(
        read_model(Path(model)),
        seed=seed,
        parameters=parameters or {},
        setup=setup,
        go=go,
        ticks=ticks,
        report=reporters,
        final=final,
        max_operations=max_operations,
        engine=EngineChoice(engine, netlogo_home),
    )
    return pd.DataFrame(rows, columns=["step", *reporters])


def evaluate(
    study: str | Path,
    rules: str | Sequence[str],
    *,
    replicates: int = 30,
    seed: int = 1,
    seeds: Sequence[int] = (),
    parameters: Mapping[str, float] | None = None,
    objective: Scorer | None = None,
    workers: int | None = None,
    data: str | Path | None = None,
    engine: str = "auto",
    netlogo_home: str | Path | None = None,
) -> pd.DataFrame:
    """Score rules on shared seeds: `rule`, `replicate`, `seed`, `score` and `failure`.

    A rule is any NetLogo text that is valid on the model's open line. `seeds` are those of
    single simulations, such as stored ones, in place of `replicates` that derive from `seed`.
    `parameters` are values for those that the study calibrates, which else keep their starts.
    """
    results = score_rules(
        study,
        one_or_more(rules),
        replicates=replicates,
        seed=seed,
        seeds=seeds,
        parameters=parameters or {},
        objective=objective,
        workers=workers,
        data=data,
        engine=EngineChoice(engine, netlogo_home),
    )
    return pd.DataFrame(results).astype({"score": float})

"""Score the rules that you give, on shared seeds."""

import argparse
import json

from emd.cli.options import add_calibration, add_rules, add_study_options, read_calibration
from emd.errors import SimulationError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", help="a .toml file, or the name of a bundled study")
    add_rules(parser, "NetLogo code for the open line", required=True)
    parser.add_argument("--replicates", type=int, default=30, metavar="N", help="default: 30")
    parser.add_argument(
        "--seeds", type=int, nargs="+", default=[], metavar="N", help="replay just these seeds"
    )
    parser.add_argument("--json", action="store_true", help="print every score, as JSON")
    add_calibration(parser)
    add_study_options(parser)


def execute(options: argparse.Namespace) -> None:
    from emd.engines import EngineChoice
    from emd.simulating import score_rules

    count = len(options.seeds) or options.replicates
    results = score_rules(
        options.study,
        options.rule,
        replicates=count,
        seed=options.seed,
        seeds=options.seeds,
        parameters=read_calibration(options.set),
        objective=None,
        workers=options.workers,
        data=options.data,
        engine=EngineChoice(options.engine, options.netlogo_home),
    )
    groups = [results[start : start + count] for start in range(0, len(results), count)]
    if options.json:
        entries = [
            {
                "rule": group[0].rule,
                "scores": [each.score for each in group],
                "seeds": [each.seed for each in group],
                "failures": [
                    {"seed": each.seed, "message": each.failure} for each in group if each.failure
                ],
            }
            for group in groups
        ]
        print(json.dumps(entries))
    else:
        from emd.analysis.intervals import HEADING, mean_interval

        print(f"{HEADING} failed  rule")
        for group in groups:
            scores = [each.score for each in group if each.score is not None]
            found = mean_interval(scores)
            print(f"{found}  {count - len(scores):5}  {group[0].rule}")
    if failed := [each for each in results if each.failure]:
        first = failed[0]
        raise SimulationError(
            f"{len(failed)} of {len(results)} simulations failed. The first, with the seed"
            f" {first.seed} and the rule '{first.rule}':\n{first.failure}"
        )

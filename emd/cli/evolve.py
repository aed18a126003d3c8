"""Evolve a study's rules, rank the best on fresh seeds, and weigh the factors."""

import argparse

from emd.cli.options import add_study_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "study", nargs="?", default="demo", help="a .toml file, or a bundled study; default: demo"
    )
    parser.add_argument(
        "--out", metavar="DIR", help="the run folder, which is resumed (default: runs/STUDY)"
    )
    parser.add_argument("--simulations", type=int, metavar="N", help="a budget, with the ranking")
    parser.add_argument("--minutes", type=float, metavar="N", help="a budget in time")
    parser.add_argument("--method", type=str.lower, help="racing (the default), or paper")
    parser.add_argument("--runs", type=int, metavar="N", help="independent searches")
    parser.add_argument("--generations", type=int, metavar="N", help="generations in each run")
    parser.add_argument("--population", type=int, metavar="N", help="rules in each generation")
    add_study_options(parser)


def execute(options: argparse.Namespace) -> None:
    from emd.discovery import evolve

    print(evolve(**vars(options)))

"""Write a study's model with its evolved rules in place, for NetLogo's own window."""

import argparse

from emd.cli.options import add_export_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_export_options(parser)
    parser.add_argument("--out", required=True, metavar="FILE", help="the model file to write")


def execute(options: argparse.Namespace) -> None:
    from emd.gui.exporting import export

    print(export(**vars(options)))

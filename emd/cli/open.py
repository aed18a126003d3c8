"""Open a study's evolved rules in NetLogo's own window."""

import argparse

from emd.cli.options import add_export_options, add_netlogo_home


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_export_options(parser)
    add_netlogo_home(parser)


def execute(options: argparse.Namespace) -> None:
    from emd.gui.exporting import open_in_netlogo

    print(open_in_netlogo(**vars(options)))

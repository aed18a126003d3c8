"""The options that several commands share."""

import argparse
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from emd.errors import InputError, Place

if TYPE_CHECKING:
    from emd.model.nlogo import Model
    from emd.model.tokens import Literal

_SEVERAL: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
_QUOTED = r'"(?:[^"\\]|\\.)*"'


def add_seed(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="default: 1")


def add_netlogo_home(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--netlogo-home", metavar="DIR", help="default: $NETLOGO_HOME")


def add_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", metavar="DIR", help="the folder with the study's data files")


def add_factors(parser: argparse.ArgumentParser) -> None:
    explained = "the factor file, if it lies elsewhere than the model says"
    parser.add_argument("--factors", metavar="FILE", help=explained)


def add_engine_options(parser: argparse.ArgumentParser) -> None:
    add_seed(parser)
    add_engine(parser)


def add_engine(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--engine",
        choices=["auto", "native", "netlogo"],
        default="auto",
        type=str.lower,
        help="default: auto, which is native if that can compile the model",
    )
    add_netlogo_home(parser)


def add_workers(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--workers", type=int, metavar="N", help="default: one for each core")


def add_study_options(parser: argparse.ArgumentParser) -> None:
    add_workers(parser)
    add_data(parser)
    add_engine_options(parser)


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--set", metavar="NAME=VALUE", help="a widget's value", **_SEVERAL)
    parser.add_argument("--setup", default="setup", metavar="CMD", help="default: setup")
    parser.add_argument("--go", default="go", metavar="CMD", help="default: go")
    parser.add_argument("--ticks", type=int, default=100, metavar="N", help="default: 100")
    parser.add_argument("--report", metavar="EXPR", help="what to measure", **_SEVERAL)


def add_calibration(parser: argparse.ArgumentParser) -> None:
    explained = "a value for a parameter that the study calibrates"
    parser.add_argument("--set", metavar="NAME=VALUE", help=explained, **_SEVERAL)


def add_vary(parser: argparse.ArgumentParser) -> None:
    explained = "a widget's values, as A,B,C or FIRST:STEP:LAST"
    parser.add_argument("--vary", metavar="NAME=VALUES", help=explained, **_SEVERAL)


def add_rules(parser: argparse.ArgumentParser, help: str, required: bool) -> None:
    parser.add_argument("--rule", metavar="TEXT", help=help, required=required, **_SEVERAL)


def add_export_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a run folder")
    parser.add_argument("--rank", type=int, metavar="N", help="the finalist to show; default: 1")
    parser.add_argument("--seed", type=int, metavar="N", help="the stored simulation to show")
    parser.add_argument("--rule", metavar="TEXT", help="its rule, if several share the seed")


def read_settings(texts: list[str], model: Model) -> dict[str, Any]:
    pairs = _pairs(texts, "NAME=VALUE", Place("--set"))
    return {name: _value(name, written, model) for name, written in pairs}


def read_calibration(texts: list[str]) -> dict[str, Any]:
    """One text may hold several, as a cell of rules.csv does."""
    settings = [setting for text in texts for setting in re.sub(r"\s*=\s*", "=", text).split()]
    pairs = _pairs(settings, "NAME=VALUE", Place("--set"))
    return {name: (_literals(written) or [written])[0] for name, written in pairs}


def read_grid(texts: list[str], model: Model) -> dict[str, list[Literal]]:
    grid: dict[str, list[Literal]] = {}
    for name, written in _pairs(texts, "NAME=VALUE,VALUE,...", Place("--vary")):
        if name.lower() in grid:
            raise InputError(f"{name} is given twice. List its values together.", Place("--vary"))
        grid[name.lower()] = _values(name, written, model)
    return grid


def _pairs(texts: list[str], form: str, place: Place) -> Iterator[tuple[str, str]]:
    for text in texts:
        name, equals, written = (part.strip() for part in text.partition("="))
        if not equals:
            raise InputError(f"Write '{text}' as {form}.", place)
        yield name, written


def _values(name: str, written: str, model: Model) -> list[Literal]:
    """FIRST:STEP:LAST, or values between commas, or else between semicolons or blanks."""
    from emd.model.behaviorspace import stepped_values
    from emd.model.tokens import NUMBER

    parts, place = [part.strip() for part in written.split(":")], Place("--vary")
    if len(parts) == 3 and all(map(NUMBER.fullmatch, parts)):
        first, step, last = parts
        if len(values := stepped_values(name, first, step, last, place)) > 1:
            return values
        raise InputError(f"{name}={written} is only one value. Write FIRST:STEP:LAST.", place)
    for separator in ",;":
        if len(pieces := re.findall(f"(?:{_QUOTED}|[^{separator}])+", written)) > 1:
            return [_value(name, piece.strip(), model) for piece in pieces if piece.strip()]
    written = written.strip(",; ")
    if len(values := _literals(written)) > 1:
        return values
    return [_value(name, written, model)] if written else []


def _value(name: str, written: str, model: Model) -> Literal:
    """A value is a NetLogo literal. The shell eats quotes, so a text may also come bare."""
    values = _literals(written)
    value = values[0] if len(values) == 1 else written
    widget = model.widgets.inputs.get(name.lower())
    if widget and widget.objection(value) and not widget.objection(written):
        return written
    return value


def _literals(written: str) -> list[Literal]:
    """No values, if the text is anything but literals. A semicolon starts no comment here."""
    from emd.model.tokens import read_literals

    try:
        return [] if ";" in re.sub(_QUOTED, "", written) else read_literals(written, Place(""))
    except InputError:
        return []

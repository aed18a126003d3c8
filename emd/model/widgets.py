"""The Interface tab of a .nlogo file: the world's shape, the inputs, and the widgets' code."""

import math
import re
from dataclasses import dataclass, field

from emd.errors import InputError, Place
from emd.model.tokens import Literal, Source, read_literals, unescape, write_literal

_WIDGET_START = re.compile(
    r"^(GRAPHICS-WINDOW|SLIDER|SWITCH|CHOOSER|INPUTBOX|PLOT|BUTTON|MONITOR|TEXTBOX|OUTPUT)\n"
    r"(?=-?\d+\n)",
    re.MULTILINE,
)
_EDGE = 2**31
_KIND_NAMES = {float: "a number", bool: "true or false", str: "a text in quotes"}


@dataclass(frozen=True)
class View:
    min_pxcor: int = -16
    max_pxcor: int = 16
    min_pycor: int = -16
    max_pycor: int = 16
    wraps_x: bool = True
    wraps_y: bool = True
    patch_size: float = 13.0


@dataclass(frozen=True)
class Input:
    """A slider, switch, chooser or input box: a global that `clear-all` leaves alone."""

    name: str
    value: Literal
    choices: tuple[Literal, ...] = ()
    is_number_box: bool = False

    def objection(self, value: Literal) -> str | None:
        """Why this input cannot take the value, if it cannot."""
        if self.choices:
            allowed = [write_literal(choice) for choice in self.choices]
            wanted, fits = f"one of {' '.join(allowed)}", write_literal(value) in allowed
        else:
            wanted, fits = _KIND_NAMES[type(self.value)], type(value) is type(self.value)
        return None if fits else f"{self.name} must be {wanted}, not {write_literal(value)}."


@dataclass(frozen=True)
class Button:
    label: str
    code: str
    is_forever: bool = False
    runner: str = "observer"  # or turtle, patch or link


@dataclass(frozen=True)
class Monitor:
    label: str
    code: str


@dataclass(frozen=True)
class Pen:
    name: str
    interval: float
    mode: int


@dataclass(frozen=True)
class Plot:
    """The plot's own code comes first in each list, and then each pen's."""

    setup: tuple[Source, ...]
    update: tuple[Source, ...]
    name: str
    bounds: tuple[float, ...]  # the least and most x, and then y
    grows: bool
    pens: tuple[Pen, ...]


@dataclass
class Widgets:
    view: View = View()
    inputs: dict[str, Input] = field(default_factory=dict)
    plots: list[Plot] = field(default_factory=list)
    buttons: list[Button] = field(default_factory=list)
    monitors: list[Monitor] = field(default_factory=list)


def read_widgets(section: Source) -> Widgets:
    widgets = Widgets()
    starts = list(_WIDGET_START.finditer(section.text))
    for start, following in zip(starts, [*starts[1:], None], strict=False):
        lines = section.text[start.start() : following and following.start()].split("\n")
        place = section.place_at(start.start())
        try:
            _add_widget(widgets, lines, place)
        except ValueError, IndexError:
            problem = f"This {start[1]} is damaged. Open the model in NetLogo 6 and save it again."
            raise InputError(problem, place) from None
    return widgets


def _add_widget(widgets: Widgets, lines: list[str], place: Place) -> None:
    if lines[0] == "GRAPHICS-WINDOW":
        left, right, bottom, top = map(int, lines[17:21])
        if not (-_EDGE <= left <= 0 <= right < _EDGE and -_EDGE <= bottom <= 0 <= top < _EDGE):
            raise ValueError
        wraps = lines[14] == "1", lines[15] == "1"
        widgets.view = View(left, right, bottom, top, *wraps, _number(lines[7]))
    elif lines[0] == "PLOT":
        widgets.plots.append(_plot(lines, place))
    elif lines[0] == "BUTTON":
        code = _text(lines[6], place)
        widgets.buttons.append(Button(lines[5], code, lines[7] == "T", lines[10].lower()))
    elif lines[0] == "MONITOR":
        widgets.monitors.append(Monitor(lines[5], _text(lines[6], place)))
    elif found := _input(lines, place):
        widgets.inputs[found.name] = found


def _input(lines: list[str], place: Place) -> Input | None:
    match lines[0]:
        case "SLIDER":
            return Input(lines[6].lower(), _number(lines[9]))
        case "SWITCH":
            return Input(lines[6].lower(), lines[7] == "0")
        case "CHOOSER":
            choices = tuple(read_literals(lines[7], place))
            return Input(lines[6].lower(), choices[int(lines[8])], choices)
        case "INPUTBOX" if lines[9] in ("Number", "Color"):
            return Input(lines[5].lower(), _number(lines[6]), is_number_box=True)
        case "INPUTBOX":
            return Input(lines[5].lower(), _text(lines[6], place))
    return None


def _number(line: str) -> float:
    if not math.isfinite(number := float(line)):
        raise ValueError
    return number


def _text(line: str, place: Place) -> str:
    return "" if line == "NIL" else unescape(line, place)


def _plot(lines: list[str], place: Place) -> Plot:
    """The line before PENS, and each line after it, ends in two strings of code."""
    setup, update, pens = [], [], []
    for number, line in enumerate(lines[14:], 14):
        if line.startswith('"'):
            here = Source("", place).place(number)
            *pen, setup_code, update_code = read_literals(line, here)
            setup.append(Source(str(setup_code), here))
            update.append(Source(str(update_code), here))
            if pen:
                pens.append(Pen(str(pen[0]), float(str(pen[1])), int(float(str(pen[2])))))
    name = "" if lines[5] == "NIL" else lines[5]
    bounds, grows = tuple(map(_number, lines[8:12])), lines[12] == "true"
    if len(setup) != len(pens) + 1:
        raise ValueError
    return Plot(tuple(setup), tuple(update), name, bounds, grows, tuple(pens))

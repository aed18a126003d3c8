"""Plotting. Nothing is drawn, but names are checked and ranges grow as in NetLogo.

`reads` and `alters` tell emd.compiler.plots whether the code in the plots must run.
"""

from typing import cast

from emd.compiler.primitives.arithmetic import precision
from emd.compiler.primitives.registry import command, reporter
from emd.compiler.runtime.equality import spell_alike
from emd.compiler.runtime.limits import spend
from emd.compiler.runtime.plots import (
    Pen,
    Plot,
    X,
    Y,
    add_pen,
    all_plots,
    clear_plot,
    clear_plots,
    pens_of,
    plots,
    reset_pen,
    rewind,
)
from emd.compiler.runtime.strictmath import log
from emd.compiler.runtime.values import List, String
from emd.compiler.runtime.world import new_array
from emd.compiler.translator.intrinsics import floor, java_int
from emd.compiler.translator.markers import NAME, Failure, Fatal, routine

BAR_MODE = 1
_HEADROOM = {X: 1.25, Y: 1.1}


@routine
def _plot() -> Plot:
    if not plots.current:
        raise Failure(
            "There is no current plot. Please select a current plot using the set-current-plot"
            " command."
        )
    return plots.current


@routine
def _pen() -> Pen:
    plot = _plot()
    if not plot.pen:
        raise Failure(f"Plot '{plot.name}' has no pens!")
    return plot.pen


@routine
def _pen_named(name: String) -> Pen:
    for pen in pens_of(_plot()):
        if spell_alike(pen.name, name):
            return pen
    return cast(Pen, 0)


@command("set-current-plot", writes=False)
@routine
def set_current_plot(name: String) -> None:
    for plot in all_plots():
        if spell_alike(plot.name, name):
            plots.current = plot
            return
    raise Failure(f'no such plot: "{name}"')


@command("set-current-plot-pen", writes=False, reads="pens", alters="ranges")
@routine
def set_current_pen(name: String) -> None:
    pen = _pen_named(name)
    if not pen:
        raise Failure(f'There is no pen named "{name}" in the current plot')
    plots.current.pen = pen


@command("create-temporary-plot-pen", writes=False, alters="pens ranges")
@routine
def create_pen(name: String) -> None:
    pen = _pen_named(name)
    plots.current.pen = pen if pen else add_pen(plots.current, name)


@reporter("plot-pen-exists?", reads="pens")
def has_pen(name: String) -> bool:
    return cast(int, _pen_named(name)) != 0


@reporter("plot-name")
def plot_name() -> String:
    return _plot().name


@command("clear-plot", writes=False, alters="pens ranges")
def clear_current_plot() -> None:
    clear_plot(_plot())


@command("clear-all-plots", writes=False, alters="pens ranges")
def clear_all_plots() -> None:
    clear_plots()


@routine
def _updated_plot() -> Plot:
    if plots.skips_code:
        raise Fatal(f"{NAME} is compiled in a string only if the model's code also reads a plot.")
    return _plot()


def _declare_axis(name: str, axis: int) -> None:
    def least() -> float:
        return _updated_plot().bounds[axis]

    def most() -> float:
        return _updated_plot().bounds[axis + 1]

    def set_range(low: float, high: float) -> None:
        _set_range(axis, low, high)

    reporter(f"plot-{name}-min", reads="ranges")(least)
    reporter(f"plot-{name}-max", reads="ranges")(most)
    command(f"set-plot-{name}-range", writes=False, alters="ranges")(set_range)


_declare_axis("x", X)
_declare_axis("y", Y)


@routine
def _set_range(axis: int, low: float, high: float) -> None:
    if low >= high:
        raise Failure(
            f"the minimum must be less than the maximum, but {low:java} is greater than or equal"
            f" to {high:java}"
        )
    _plot().bounds[axis], plots.current.bounds[axis + 1] = low, high


def _declare_switch(growth: str, pen: str, is_on: int) -> None:
    def set_growth() -> None:
        _plot().grows = is_on

    def set_pen() -> None:
        _pen().is_up = is_on

    command(growth, writes=False, alters="ranges")(set_growth)
    command(pen, writes=False, alters="ranges")(set_pen)


_declare_switch("auto-plot-on", "plot-pen-up", 1)
_declare_switch("auto-plot-off", "plot-pen-down", 0)


@command("plot-pen-reset", writes=False, alters="ranges intervals")
def reset_current_pen() -> None:
    reset_pen(_pen())


@command("set-plot-pen-interval", writes=False, alters="ranges intervals")
def set_interval(interval: float) -> None:
    _pen().interval = interval


@command("set-plot-pen-mode", writes=False, alters="ranges")
@routine
def set_mode(mode: int) -> None:
    if not 0 <= mode <= 2:
        raise Failure(f"{mode} is not a valid plot pen mode (valid modes are 0, 1, and 2)")
    _pen().mode = mode


@command("set-histogram-num-bars", writes=False, alters="ranges")
@routine
def set_bars(count: int) -> None:
    if count < 1:
        raise Failure(f"You cannot make a histogram with {count} bars.")
    _pen().interval = (_plot().bounds[X + 1] - _plot().bounds[X]) / count


@command("set-plot-pen-color", writes=False)
def set_color(color: float | List) -> None:
    _pen()


@command("__plot-pen-hide", "__plot-pen-show", writes=False)
def show_or_hide_pen() -> None:
    _pen()


@command("set-plot-background-color", writes=False)
def set_background(color: float | List) -> None:
    _plot()


@routine
def _cover(plot: Plot, axis: int, value: float, headroom: float) -> None:
    bounds = plot.bounds + axis
    if value > bounds[1]:
        wider = (value - bounds[0]) * headroom
        bounds[1] = _rounded(bounds[0] + wider, wider)
    if value < bounds[0]:
        lower = (bounds[1] - value) * headroom
        bounds[0] = _rounded(bounds[1] - lower, lower)


def _rounded(bound: float, extent: float) -> float:
    return precision(bound, java_int(2 - floor(log(extent) / log(10.0))))


@routine
def _add_point(plot: Plot, x: float, y: float) -> None:
    pen = plot.pen
    pen.x, pen.has_points = x, 1
    if plot.grows and not pen.is_up:
        if pen.mode == BAR_MODE:
            _cover(plot, X, x + pen.interval, _HEADROOM[X])
            _cover(plot, Y, y, _HEADROOM[Y])
        _cover(plot, X, x, _HEADROOM[X])
        _cover(plot, Y, y, _HEADROOM[Y])


@command("plotxy", writes=False, alters="ranges")
@routine
def plot_point(x: float, y: float) -> None:
    """NetLogo covers the point twice, and since bounds are rounded, that can matter."""
    if _plot().pen:
        _add_point(plots.current, x, y)
        _add_point(plots.current, x, y)


@command("plot", writes=False, alters="ranges")
@routine
def plot_next(y: float) -> None:
    pen = _plot().pen
    if pen:
        plot_point(pen.x + pen.interval if pen.has_points else pen.x, y)


@command("histogram", writes=False, reads="intervals", alters="ranges")
@routine
def histogram(values: List) -> None:
    pen, plot = _pen(), _plot()
    if pen.interval <= 0:
        raise Failure(f"You cannot histogram with a plot-pen-interval of {pen.interval}.")
    count = java_int(floor((plot.bounds[X + 1] - plot.bounds[X]) / pen.interval))
    spend(count)
    bars, highest = new_array(count), 0
    for value in values:
        if isinstance(value, float):
            bar = java_int(floor((value - plot.bounds[X]) / pen.interval * (1 + 3.2e-15)))
            if 0 <= bar < count:
                bars[bar] += 1
                highest = max(highest, bars[bar])
    rewind(pen)
    if plot.grows:
        _cover(plot, Y, highest, 1.0)
    for index in range(count):
        if bars[index]:
            _add_point(plot, plot.bounds[X] + index * pen.interval, bars[index])


# The code that runs the plots' own code has these. It names a plot or a pen by its position.


@command("__enter-plot", writes=False)
@routine
def enter_plot(position: int) -> None:
    plots.current = plots.first
    for _ in range(position):
        plots.current = _plot().next


@command("__enter-pen", writes=False)
@routine
def enter_pen(position: int) -> None:
    plot = _plot()
    if position == 0:
        plot.pen_before_code = plot.pen
    plot.pen = plot.first_pen
    for _ in range(position):
        plot.pen = _pen().next


@command("__leave-pens", writes=False)
def leave_pens() -> None:
    _plot().pen = _plot().pen_before_code

"""The NetLogo procedures that drive an experiment. Both engines run this same code.

Each piece of the user's text is a source of its own, so that an error in it points at the
place where the user wrote it.
"""

from emd.engines.base import Experiment, Growth, Row, Simulation
from emd.errors import Place
from emd.model.injection import GOES_ON, RULE_BOX, STOPPED, noting_stops, opened
from emd.model.nlogo import Model
from emd.model.tokens import Literal, Source

ENTRY = "emd-simulate"
FELL = "The error fell during a run"


def prepared_model(experiment: Experiment) -> Model:
    model, line = experiment.model, experiment.open_line
    model = opened(model, line) if line else model
    return noting_stops(model, experiment.go) if experiment.course else model


def entry_inputs(experiment: Experiment, simulation: Simulation) -> tuple[Literal, ...]:
    """What ENTRY takes: the seed, the number of steps, a value for each global to set, and last
    any bound on the error."""
    values = [simulation.parameters[name] for name in experiment.parameters]
    folder = [experiment.data.folder.as_posix()] if experiment.data else []
    rule = [simulation.rule] if experiment.open_line else []
    bound = [False if simulation.bound is None else simulation.bound] if experiment.growth else []
    return float(simulation.seed), float(experiment.steps), (*values, *folder, *rule, *bound)


def as_rows(experiment: Experiment, cells: Row) -> list[Row]:
    width = len(experiment.reporters) + bool(experiment.course)
    if not width:
        return [()] * (1 if experiment.final_only else experiment.steps + 1)
    rows = list(zip(*[iter(cells)] * width, strict=True))
    if experiment.summary:
        return [(experiment.summary.score(experiment.measurements(rows)),)]
    return rows


def harness(experiment: Experiment, between_steps: str = "", result: str = "") -> list[Source]:
    """ENTRY reports the measurements. Given a global as `result`, it is a command that sets it."""
    reporters = [
        _wrapped(f"to-report emd-measure-{index} report (", reporter, ") end")
        for index, reporter in enumerate(experiment.reporters)
    ]
    return [
        _wrapped("to emd-setup", experiment.setup, "end"),
        *_step_procedures(experiment),
        *reporters,
        Source(_driver(experiment, between_steps, result), Place(experiment.setup.start.file)),
    ]


def _step_procedures(experiment: Experiment) -> list[Source]:
    go, course = experiment.go, experiment.course
    if course is None:
        return [_wrapped("to emd-go", go, "end")]
    until = course.until or Source("false", go.start)
    when = course.measure_when or Source("true", go.start)
    before = f"set {GOES_ON.name} false set {STOPPED.name} false"
    return [
        _wrapped(f"to emd-go {before}", go, f"set {GOES_ON.name} not {STOPPED.name} end"),
        _wrapped("to-report emd-until? report true and (", until, ") end"),
        _wrapped("to-report emd-measure? report true and (", when, ") end"),
        _wrapped("to emd-afterwards", course.afterwards or Source("", go.start), "end"),
    ]


def _wrapped(before: str, code: Source, after: str) -> Source:
    """On the code's own lines, unless a comment could swallow what follows."""
    gap = "\n" if ";" in code.text else " "
    return Source(f"{before} {code.text}{gap}{after}", code.start)


def _driver(experiment: Experiment, between_steps: str, result: str) -> str:
    given = [*experiment.parameters, *([experiment.data.parameter] if experiment.data else [])]
    names = [*given, *([RULE_BOX.name] if experiment.open_line else [])]
    assignments = [f"set {name} item {index} emd-values" for index, name in enumerate(names)]
    guards = [
        f'if {name} != item {index} emd-values [ error "Setup changed or cleared {name}, so its'
        f' given value is lost. Make it a slider, switch, chooser or input box." ]'
        for index, name in enumerate(given)
        if name not in experiment.model.widgets.inputs
    ]
    measure = " ".join(
        f"with-local-randomness [ set emd-cells lput emd-cell emd-measure-{index} emd-cells ]"
        for index in range(len(experiment.reporters))
    )
    steps = _course if experiment.course else _all_steps
    start, watch = _watching(experiment.growth) if experiment.growth else ("", "")
    return f"""
        {"to" if result else "to-report"} {ENTRY} [ emd-seed emd-steps emd-values ]
          {" ".join(assignments)}
          let emd-cells []
          random-seed emd-seed
          emd-setup {" ".join(guards)}
          let emd-step 0 {start}
          {steps(measure, experiment.final_only, between_steps, watch)}
          {f"set {result}" if result else "report"} emd-cells
        end
        to-report emd-cell [ emd-value ]
          if is-number? emd-value or is-boolean? emd-value [ report emd-value ]
          report (word emd-value)
        end"""


def _watching(growth: Growth) -> tuple[str, str]:
    """Code for the start of a run, and for after each step, that ends a run beyond its bound."""
    return (
        f"let emd-bound last emd-values let emd-error -1e300 let emd-before 0 {growth.start}",
        f"""if is-number? emd-bound [
          set emd-before emd-error
          with-local-randomness [ {growth.update} set emd-error {growth.error} ]
          if emd-error < emd-before [ error "{FELL}. Remove 'grows' from [objective]." ]
          if emd-error > emd-bound [ set emd-steps emd-step ]
        ]""",
    )


def _all_steps(measure: str, final_only: bool, between_steps: str, watch: str) -> str:
    each, last = ("", measure) if final_only else (measure, "")
    step = f"{between_steps} emd-go set emd-step emd-step + 1 {each} {watch}"
    return f"{each} while [ emd-step < emd-steps ] [ {step} ] {last}"


def _course(measure: str, final_only: bool, between_steps: str, watch: str) -> str:
    """As in BehaviorSpace, a step that ends in `stop` is not counted."""
    row = f"set emd-cells lput emd-step emd-cells {measure}"
    when = f"with-local-randomness [ set emd-holds? emd-measure? ] if emd-holds? [ {row} ]"
    each, last = ("", row) if final_only else (when, "")
    return f"""
          let emd-holds? false
          {each}
          while [ emd-step < emd-steps ] [
            {between_steps}
            with-local-randomness [ set emd-holds? emd-until? ]
            if not emd-holds? [ emd-go ]
            ifelse emd-holds? or not {GOES_ON.name}
              [ set emd-steps emd-step ]
              [ set emd-step emd-step + 1 {each} {watch} ]
          ]
          {last}
          emd-afterwards"""

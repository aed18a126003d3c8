"""A study's model with a choice of rules on its open line, and controls to replay a simulation."""

import textwrap
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from emd.errors import Place
from emd.gui.merging import merged
from emd.model.changes import Changes, Widget
from emd.model.injection import with_line
from emd.model.tokens import Source, scan, write_literal
from emd.model.widgets import Button, Input, Monitor
from emd.rules.rule import Rule
from emd.study import Study
from emd.study.objective import Reporter
from emd.study.study import Drawn

WIDTH = 76


class Option(NamedTuple):
    label: str
    rule: Rule
    remark: str


def replay_model(study: Study, options: Sequence[Option], seed: int, data_folder: str) -> str:
    """The text of the model file. It opens on the first option, and on this seed."""
    experiment, labels = study.experiment, tuple(option.label for option in options)
    code, *includes = experiment.model.sources
    opened = with_line(code, study.open_line, _choice(options, study.open_line.is_command), 1)
    controls = Source(_controls(study, options, data_folder), Place("emd"))
    added: list[Widget] = [
        Input("evolved-rule", labels[0], labels),
        Input("replay-seed", float(seed)),
        Input("replay?", True),
    ]
    if isinstance(study.objective, Reporter):
        added.append(Monitor("score", "replay-score"))
    buttons: dict[str, str] = {}
    present = [button.code.strip().lower() for button in experiment.model.widgets.buttons]
    for label, written in (("setup", experiment.setup), ("go", experiment.go)):
        if matching := {label, written.text.strip().lower()}.intersection(present):
            buttons |= dict.fromkeys(matching, f"replay-{label}")
        else:
            added.append(Button(label, f"replay-{label}", is_forever=label == "go"))
    changes = Changes(merged([opened, *includes, controls]), added, buttons)
    return experiment.model.document.changed(changes)


def _choice(options: Sequence[Option], is_command: bool) -> str:
    lines = ["; The rule is set by the chooser evolved-rule."]
    lines.append("(ifelse" if is_command else "(ifelse-value")
    for label, rule, remark in options:
        lines += textwrap.wrap(remark, WIDTH, initial_indent="  ; ", subsequent_indent="  ; ")
        lines.append(f"  evolved-rule = {write_literal(label)} [")
        lines += [f"    {line}" for line in wrapped(rule.text)]
        lines.append("  ]")
    return textwrap.indent("\n".join([*lines, ")"]), "  ")


def wrapped(rule: str) -> list[str]:
    """The rule in lines, which break only before a sign or an opening bracket."""
    tokens = scan(Source(rule, Place("rule")))
    breaks = [0, *(t.offset for t in tokens if t.text in ("+", "-", "(", "[")), len(rule)]
    lines = [""]
    for start, end in pairwise(breaks):
        if lines[-1].strip() and len(lines[-1]) + end - start > WIDTH:
            lines.append("  ")
        lines[-1] += rule[start:end]
    return [line.rstrip() for line in lines]


def _settings(study: Study, rule: Rule) -> str:
    return "".join(
        f"\n    set {name} {value.code() if isinstance(value, Drawn) else write_literal(value)}"
        for name, value in study.parameters_with(rule.calibration).items()
    )


def _controls(study: Study, options: Sequence[Option], data_folder: str) -> str:
    experiment, data, stop, score = study.experiment, "", "", ""
    if experiment.data:
        data = f"\n  set {experiment.data.parameter} {write_literal(data_folder)}"
    if study.stop:
        stop = f"\n  with-local-randomness [ set replay-over? ({study.stop.text}\n  ) ]"
        stop += "\n  if replay-over? [ stop ]"
    if isinstance(study.objective, Reporter):
        score = f"\nto-report replay-score\n  report {study.objective.code.text}\nend\n"
    settings = _settings(study, options[0].rule)
    if study.calibrated:
        settings = "".join(
            f"\n    if evolved-rule = {write_literal(label)} ["
            f"{textwrap.indent(_settings(study, rule), '  ')}\n    ]"
            for label, rule, _ in options
        )
    return f"""globals [ replay-step{" replay-over?" if stop else ""} ]

; With replay? on, this repeats the study's simulation with the seed replay-seed, and its
; parameters. With replay? off, the sliders count as they stand, and each run is a new one.
to replay-setup
  clear-all{data}
  if replay? [
    random-seed (-1 - replay-seed){settings}
    random-seed replay-seed
  ]
  {experiment.setup.text}
  set replay-step 0
end

to replay-go
  if replay-step >= {experiment.steps} [ stop ]{stop}
  set replay-step replay-step + 1
  {experiment.go.text}
end
{score}"""

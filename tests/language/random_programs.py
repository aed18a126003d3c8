"""A seed in, a random well-formed model out, made from the forms in random_programs.grammar."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from emd.model.text_format import SEPARATOR
from emd.model.tokens import write_literal

STEPS = [f"step-{number}" for number in range(5)]
_RUNNERS = {"O": "observer", "T": "turtle", "P": "patch", "L": "link"}
_SHARES = {"turtle": 1.0, "patch": 1.0, "link": 0.25}
_HOLE = re.compile(r'\$([+"]?)([a-z]+)(?:@([a-z]+))?')
_KEPT = ["number"] * 6 + ["boolean", "any", "any", "numbers", "string", "function"]
_KEPT += ["turtle", "turtles", "patch", "patches"]
# A compiler may do more with a model that lacks one of these, so each is often left out.
_FEATURES = [
    r"die|clear-turtles",
    r"hatch|sprout|create-(turtles|mice|ordered)",
    r"link|edge|arc",
    r"\btie",
    r"random|one-of|n-of|shuffle",
    r'\$"',
    r"\$any|\$list|\[ 1 2 3 \]$",
    r"\bnoted?\b",
    r"set g",
    r"->|\$function",
    r"carefully|error",
    r"set breed",
]
_DECLARATIONS = """\
globals [ gn gm gb gs gl gt gts gps gx gf notes room ]
breed [ mice mouse ]
breed [ frogs frog ]
undirected-link-breed [ edges edge ]
directed-link-breed [ arcs arc ]
turtles-own [ tn tm tb tl ta tx ]
mice-own [ fur ]
patches-own [ pn pm pb px ]
links-own [ weight ]
to note [ value ] set notes lput value notes end
to-report noted [ value ] note value report value end
to-report id [ value ] report value end
to-report cut [ items ]
  while [ length items > 12 ] [ set items but-last items ] report items
end
to furnish set tn random 4 set tm who / 3 set tb random 2 = 0 set tl [ 1 ] set ta self end
"""
_SETUP = """\
to setup
  clear-all reset-ticks
  set notes [] set room {room} set gb true set gs "s" set gl [ 3 1 ] set gf [ n -> n / 2 ]
  ask patches [ set pn random 4 set pm random-float 2 set pb random 3 = 0 ]
  create-mice {count} create-frogs {count} create-turtles 2
  ask turtles [ furnish setxy random-xcor random-ycor ]
  set gt turtle 1 set gts n-of 3 turtles set gps patches with [ pb ]
  {links}
end
"""
_LINKS = """ask mice [ create-edge-with one-of other turtles create-arc-to one-of frogs ]"""
_WIDGETS = """
SLIDER\n0\n0\n1\n1\nrate\nrate\n0\n9\n1.5\n0.5\n1\nNIL\nHORIZONTAL

SWITCH\n0\n0\n1\n1\non?\non?\n0\n1\n-1000

"""


@dataclass(frozen=True)
class Code:
    kind: str
    parts: tuple[str | Code, ...]

    def __str__(self) -> str:
        text = "".join(map(str, self.parts))
        return write_literal(text) if self.kind == "quoted" else text


@dataclass(frozen=True)
class Program:
    code: Code
    view: tuple[int, ...]  # whether it wraps in x and in y, and its four bounds

    def own_code(self) -> str:
        """Without what all programs have, and without empty procedures."""
        text = re.sub(r"\s+", " ", str(self.code).removeprefix(_DECLARATIONS))
        return re.sub(r"to step-\d end ", "", text).replace(" end ", " end\n")

    def model_text(self) -> str:
        plain = Path(__file__).with_name("plain.nlogo").read_text(encoding="utf-8")
        _, view, *rest = plain.split(SEPARATOR)
        lines = view.split("\n")
        lines[15:17], lines[18:22] = map(str, self.view[:2]), map(str, self.view[2:])
        return SEPARATOR.join([f"{self.code}\n", "\n".join(lines) + _WIDGETS, *rest])


@dataclass(frozen=True)
class _Form:
    kind: str
    runner: str
    weight: float
    text: str


def _read_grammar() -> Iterator[_Form]:
    for line in Path(__file__).with_suffix(".grammar").read_text(encoding="utf-8").splitlines():
        if line[:1].isalpha():
            kind, runners = line.split()
        elif found := re.fullmatch(r"  (?:([\d.]+)\* )?(.+)", line):
            shares = _SHARES if "KIND" in kind + line else {"": 1.0}
            for (agent, share), runner in itertools.product(shares.items(), runners):
                named, text = (
                    each.replace("KIND", agent).replace("patchs", "patches")
                    for each in (kind, found[2])
                )
                weight = float(found[1] or 1) * (1 if "KIND" in kind else share)
                yield _Form(named, _RUNNERS[runner], weight, text)


GRAMMAR = list(_read_grammar())


@dataclass(frozen=True)
class _Place:
    """Where code stands."""

    runner: str
    depth: int
    result: str  # the kind that its procedure reports, or "command", or "quoted"
    names: tuple[tuple[str, str], ...] = ()  # each with its kind
    asker: str = ""
    is_in_block: bool = False
    is_in_function: bool = False


class _Writer:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.missing = [feature for feature in _FEATURES if random.random() < 0.45]
        self.forms: dict[tuple[str, str], list[_Form]] = defaultdict(list)
        self.numbers = itertools.count()
        boosts: dict[str, float] = defaultdict(lambda: random.choice([0.1, 1, 1, 1, 4]))
        for form in GRAMMAR:
            rarity = 1e-9 if self.lacks(form.text) else boosts[form.text]
            self.forms[form.kind, form.runner].append(replace(form, weight=form.weight * rarity))

    def lacks(self, text: str) -> bool:
        return any(re.search(feature, text) for feature in self.missing)

    def code(self, kind: str, place: _Place) -> Code:
        if kind == "block":
            return self.block(place, self.random.choice([1, 1, 2, 2, 3]))
        agents = (("self", place.runner), ("myself", place.asker))
        names = [name for name, held in (*place.names, *agents) if held == kind]
        if names and self.random.random() < 0.3:
            return Code(kind, (self.random.choice(names),))
        forms = self.forms[kind, place.runner]
        if place.depth <= 0 or (kind != "command" and self.random.random() < 0.25):
            forms = [form for form in forms if "$" not in form.text]
        text = self.random.choices(forms, [form.weight for form in forms])[0].text
        is_bare = kind == "command" or " " not in text
        return self.filled(kind, text if is_bare else f"({text})", place)

    def filled(self, kind: str, text: str, place: _Place) -> Code:
        parts: list[str | Code] = []
        outside, position = place, 0
        for hole in _HOLE.finditer(text):
            (mark, wanted, runner), before = hole.groups(), text[: hole.start()]
            parts.append(before[position:])
            position = hole.end()
            if before.count("[") == before.count("]"):
                place = outside
            if mark == "+":
                parts.append(name := f"v{next(self.numbers)}")
                place = replace(place, names=(*place.names, (name, wanted)), is_in_function=True)
                continue
            inner = replace(place, depth=place.depth - 1)
            if wanted == "block":
                inner = replace(inner, depth=inner.depth + (self.random.random() < 0.4))
            if runner:
                inner = replace(inner, runner=runner, asker=place.runner, is_in_block=True)
            elif text.startswith(("carefully", "with-local")):
                inner = replace(inner, is_in_block=True)
            if mark:
                inner = _Place(place.runner, min(inner.depth, 2), "quoted")
            found = self.code(wanted, inner)
            parts.append(Code("quoted", (found,)) if mark else found)
        return Code(kind, (*parts, text[position:]))

    def block(self, place: _Place, length: int, ending: str = "") -> Code:
        parts: list[str | Code] = []
        for _ in range(length):
            choice, after = self.random.random(), place
            if choice < 0.15:
                name, kind = f"v{next(self.numbers)}", self.kept_kind()
                text = f"let {name} {_stored(kind)}"
                after = replace(place, names=(*place.names, (name, kind)))
            elif choice < 0.3 and place.names:
                name, kind = self.random.choice(place.names)
                text = f"set {name} {_stored(kind)}"
            else:
                text = _exit(place) if choice > 0.94 else ""
            parts += [self.filled("command", text, place) if text else self.code("command", place)]
            parts.append(" " if place.result == "quoted" else "\n")
            place = after
        return Code("block", (*parts, self.filled("ending", ending, place)))

    def kept_kind(self) -> str:
        kind = self.random.choice(_KEPT)
        return "number" if self.lacks(f"${kind}") else kind

    def helper(self, name: str) -> Code:
        """A procedure that later code may call. Some call themselves, a few levels deep."""
        random = self.random
        runner = random.choice(["observer", "turtle", "turtle", "patch"])
        kind = random.choice(["command", "command", "number", "boolean", self.kept_kind()])
        inputs = [(f"v{next(self.numbers)}", self.kept_kind()) for _ in range(random.randrange(3))]
        names, holes = " ".join(n for n, _ in inputs), " ".join(f"${k}" for _, k in inputs)
        start, end = ("to", "") if kind == "command" else ("to-report", f"report {_stored(kind)}")
        if random.random() < 0.2:
            again = f"{'report' if end else ''} {name} {holes} (levels - 1)"
            names, holes, end = f"{names} levels", f"{holes} 2", f"if levels > 0 [ {again} ] {end}"
        length = random.choice([0, 0, 1, 2]) + (kind == "command")
        body = self.block(_Place(runner, 2, kind, tuple(inputs)), length, end)
        forms = self.forms[kind, runner]
        weight = sum(form.weight for form in forms) / 8
        forms.append(_Form(kind, runner, weight, f"{name} {holes}".strip()))
        return Code("procedure", (f"{start} {name} [ {names} ]\n", body, "\nend\n"))


def _stored(kind: str) -> str:
    return f"cut ${kind}" if kind in ("numbers", "string") else f"${kind}"


def _exit(place: _Place) -> str:
    """Leaving early, where that is compiled."""
    if place.result == "quoted" or (place.is_in_block and place.is_in_function):
        return ""
    if place.is_in_block or place.result == "command":
        return "if $boolean [ stop ]"
    return f"if $boolean [ report {_stored(place.result)} ]"


def random_program(seed: int) -> Program:
    random = Random(seed)
    writer = _Writer(random)
    reach, count = random.choice([(1, 1), (3, 2), (4, 3), (4, 6), (6, 10), (11, 40)])
    bounds = [sign * random.randint(reach // 2, reach) for sign in (-1, 1, -1, 1)]
    links = "" if writer.lacks("link") else _LINKS
    parts: list[str | Code] = [_DECLARATIONS]
    parts.append(_SETUP.format(room=4 * count + 9, count=count, links=links))
    parts += [writer.helper(f"helper-{number}") for number in range(random.randrange(4))]
    for name in STEPS:
        place = _Place("observer", random.choice([2, 3, 3, 4]), "command")
        parts += [f"to {name}\n", writer.block(place, random.randint(1, 3)), "end\n"]
    return Program(Code("model", tuple(parts)), (random.randrange(2), random.randrange(2), *bounds))

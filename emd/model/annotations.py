"""`; @EMD` comments: the open line of a model, and the factors and operators for it."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import takewhile
from pathlib import Path

from emd.errors import InputError, Place, suggest
from emd.model.nlogo import Model, beside
from emd.model.tokens import NUMBER, Kind, Source, Token, scan
from emd.ranges import Range

_ANNOTATION = re.compile(r"^[^\S\n]*;[;\s]*?@\s*emd\b(.*)$", re.IGNORECASE | re.MULTILINE)
_LOOKALIKE = re.compile(r"^[^;\n]*;.*@\s*return-type\s*=.*$", re.IGNORECASE | re.MULTILINE)
_ITEM = re.compile(r'@((?:"[^"]*"|[^@])*)')
# Between digits it is kept, as two numbers would else be read as one.
_PADDING = re.compile(r'"([^"]*)"|(?<![\d.])[\s;]+|[\s;]++(?![\d.])')
_COMMON = {"return-type", "parameter-type", "structure", "interaction", "anonymous", "weight"}
_OPTIONS = {
    "evolvenextline": {"return-type", "factors-file"},
    "factor": _COMMON | {"constant"},
    "operator": _COMMON | {"infix", "collect", "range"},
}


@cache
def safe_name(name: str) -> str:
    """The name as it heads a column. Types match when their safe names are equal."""
    return re.sub(r"-+", "_", re.sub(r"[^\w-]", "", name.lower()))


@dataclass(frozen=True)
class Factor:
    """An annotated procedure: a factor, or an operator."""

    name: str
    place: Place
    is_operator: bool
    is_command: bool
    returns: str
    inputs: tuple[str, ...]  # their types
    signs: tuple[int, ...]
    is_interaction: bool
    anonymous: frozenset[str]  # inputs of these types are passed as [ -> ... ]
    infix: str | None
    collects: bool  # it is a signed sum, whose terms may be reordered, merged and cancelled
    is_constant: bool  # on purpose
    values: Range | None = None  # if it stands for a number, which a rule has in its place
    weights: Range | None = None  # of itself in a sum, or if it is the sum, of its terms

    @property
    def adds(self) -> bool:
        """Whether it is a collected sum of several inputs."""
        return self.collects and not self.is_interaction and len(self.inputs) > 1


@dataclass(frozen=True)
class OpenLine:
    place: Place
    returns: str
    text: str
    factors: tuple[Factor, ...]
    names_in_sight: tuple[str, ...]  # the local variables that are declared before it
    local_names: tuple[str, ...] = ()  # those of them that the rules use

    def for_rules(self, rules: Iterable[Source]) -> OpenLine:
        words = {token.text for rule in rules for token in scan(rule)}
        return replace(self, local_names=tuple(n for n in self.names_in_sight if n in words))

    @property
    def is_command(self) -> bool:
        return any(f.is_command for f in self.factors if f.returns == self.returns)


@dataclass(frozen=True)
class _Annotation:
    kind: str
    options: dict[str, list[str]]
    place: Place
    end: int  # its offset in the source

    def one(self, option: str) -> str:
        values = self.options.get(option, [])
        if len(values) != 1 or not values[0]:
            raise InputError(f"Give @{option}=... exactly once on this line.", self.place)
        return values[0]

    def types(self, option: str) -> tuple[str, ...]:
        return tuple(map(safe_name, self.options.get(option, [])))

    def range(self, option: str) -> Range | None:
        if option not in self.options:
            return None
        ends = self.one(option).split(",")
        if len(ends) != 2 or not all(map(NUMBER.fullmatch, ends)):
            problem = f"Write @{option}=LOW,HIGH with decimal points, as in @{option}=-1,2.5"
            raise InputError(problem, self.place)
        return Range.checked(float(ends[0]), float(ends[1]), None, self.place)


def is_annotated(model: Model) -> bool:
    return any(note.kind == "evolvenextline" for note in _annotations(model.sources[0]))


def stray_annotations(model: Model, line: OpenLine) -> Iterator[tuple[str, Place]]:
    """Comments that look as if they were meant to declare a factor, and do not."""
    own = {factor.place for factor in line.factors}
    for source in model.sources:
        for match in _LOOKALIKE.finditer(source.text):
            place = source.place_at(match.start())
            if not _ANNOTATION.match(match[0]):
                yield "This is no annotation. One starts its own line with '; @EMD'.", place
            elif place not in own and "evolvenextline" not in match[0].lower():
                yield "This is not read. Move it to the file that @Factors-File names.", place


def read_open_line(model: Model) -> OpenLine:
    code = model.sources[0]
    entries = [note for note in _annotations(code) if note.kind == "evolvenextline"]
    if not entries:
        raise InputError(
            "No line is marked as open. Put '; @EMD @EvolveNextLine @return-type=TYPE'"
            " above the line that rules are to replace, or let 'emd init' mark one.",
            Place(code.start.file),
        )
    entry = entries[0]
    if len(entries) > 1:
        problem = f"Line {entry.place.line} already marks the open line. Remove one of the two."
        raise InputError(problem, entries[1].place)
    text = code.text[entry.end + 1 :].split("\n")[0].strip()
    place = code.place_at(entry.end + 1)
    factors = tuple(_factors(_factor_file(model, entry)))
    _check_weights(factors)
    names = local_names(Source(code.text[: entry.end], code.start))
    line = OpenLine(place, safe_name(entry.one("return-type")), text, factors, names)
    below = next(scan(code, entry.end))
    if below.place != place and below.text not in ("end", "]", ")") and not line.is_command:
        raise InputError(
            "A rule would replace this line, which holds no code, and leave the code on line"
            f" {below.place.line} behind. Put the annotation directly above the line to replace.",
            place,
        )
    return line


def _annotations(source: Source) -> Iterator[_Annotation]:
    for match in _ANNOTATION.finditer(source.text):
        place = source.place_at(match.end())
        options: dict[str, list[str]] = {}
        for item in _ITEM.findall(match[1]):
            tidy = _PADDING.sub(lambda part: part[1] or "", item)
            tag, _, value = tidy.partition("=")
            options.setdefault(tag.lower(), []).append(value)
        kind = next(iter(options), "")
        if kind not in _OPTIONS:
            problem = "@EMD must be followed by @EvolveNextLine, @Factor or @operator."
            raise InputError(problem + suggest(kind, _OPTIONS), place)
        del options[kind]
        for tag in sorted(options.keys() - _OPTIONS[kind]):
            known = sorted(_OPTIONS[kind])
            hint = suggest(tag, known) or f" It takes @{', @'.join(known)}."
            raise InputError(f"@{kind} has no option @{tag}.{hint}", place)
        yield _Annotation(kind, options, place, match.end())


def _factor_file(model: Model, entry: _Annotation) -> Source:
    if "factors-file" not in entry.options:
        return model.sources[0]
    path = beside(entry.place.file, entry.one("factors-file"))
    for source in model.sources:
        if os.path.realpath(source.start.file) == os.path.realpath(path):
            return source
    namesakes = [each for each in model.sources if Path(each.start.file).name == path.name]
    if len(namesakes) == 1:
        return namesakes[0]
    problem = f"The model does not include {path}. Name the same file here and in __includes."
    raise InputError(problem, entry.place)


def _factors(source: Source) -> Iterator[Factor]:
    seen: dict[str, Factor] = {}
    for note in _annotations(source):
        if note.kind != "evolvenextline":
            factor = _factor(note, source)
            first = seen.setdefault(safe_name(factor.name), factor)
            if first is not factor:
                problem = (
                    f"'{factor.name}' would share a column with '{first.name}' on line"
                    f" {first.place.line}. Rename one, or remove one annotation."
                )
                raise InputError(problem, note.place)
            yield factor


def _factor(note: _Annotation, source: Source) -> Factor:
    tokens = scan(source, note.end)
    keyword = next(tokens).text
    if keyword not in ("to", "to-report") or (name := next(tokens)).kind is not Kind.WORD:
        raise InputError("A 'to' or 'to-report' must follow this annotation.", note.place)
    count = 0
    if next(tokens).text == "[":
        count = len(list(takewhile(lambda token: token.kind is Kind.WORD, tokens)))
    inputs = note.types("parameter-type")
    if len(inputs) != count:
        problem = (
            f"'{name.text}' takes {count} inputs, but has {len(inputs)} @parameter-type."
            " Give one for each input."
        )
        raise InputError(problem, note.place)
    factor = Factor(
        name=name.text,
        place=note.place,
        is_operator=note.kind == "operator",
        is_command=keyword == "to",
        returns=safe_name(note.one("return-type")),
        inputs=inputs,
        signs=_signs(note, count),
        is_interaction="interaction" in note.options,
        anonymous=frozenset(note.types("anonymous")),
        infix=note.one("infix").lower() if "infix" in note.options else None,
        collects="collect" in note.options,
        is_constant="constant" in note.options,
        values=note.range("range"),
        weights=note.range("weight"),
    )
    _check_spelling_options(factor)
    if factor.values and (inputs or factor.is_command or factor.weights):
        problem = "@range needs a reporter without inputs, and without @weight."
        raise InputError(problem, note.place)
    return factor


def _signs(note: _Annotation, count: int) -> tuple[int, ...]:
    marks = note.one("structure").split(",") if "structure" in note.options else ["+"] * count
    if len(marks) != count or not set(marks) <= {"+", "-"}:
        problem = f"@structure needs a + or a - for each of the {count} inputs, with commas."
        raise InputError(problem, note.place)
    return tuple(1 if mark == "+" else -1 for mark in marks)


def _check_spelling_options(factor: Factor) -> None:
    if not factor.anonymous <= set(factor.inputs):
        raise InputError("@anonymous must name the type of an input.", factor.place)
    if factor.infix and len(factor.inputs) != 2:
        raise InputError("@infix needs an operator with two inputs.", factor.place)
    is_product = factor.infix == "*" and factor.signs == (1, 1)
    if factor.collects and (
        set(factor.inputs) != {factor.returns} or factor.is_interaction != is_product
    ):
        problem = (
            "@collect needs a plain sum, or a product with @infix=* and @interaction. Its inputs"
            " must all have the type of its result."
        )
        raise InputError(problem, factor.place)


def _check_weights(factors: tuple[Factor, ...]) -> None:
    for factor in (each for each in factors if each.weights):
        sums = [each for each in factors if each.adds and each.returns == factor.returns]
        if not sums:
            problem = f"@weight needs a sum of '{factor.returns}': an operator with @collect."
            raise InputError(problem, factor.place)
        if factor.adds and any(each.weights not in (None, factor.weights) for each in sums):
            problem = f"Two sums of '{factor.returns}' differ in @weight. Keep it on one of them."
            raise InputError(problem, factor.place)


def _arrow_inputs(tokens: Iterable[Token]) -> list[str]:
    """The inputs of the anonymous procedure whose bracket these follow, if it is one."""
    arrow = re.match(r"(?:\[ ([^][]*)\] |([^][ ]+) )->", " ".join(token.text for token in tokens))
    return (arrow[1] or arrow[2] or "").split() if arrow else []


def local_names(code_before: Source) -> tuple[str, ...]:
    """The inputs of the last procedure, and its `let` variables whose block is still open."""
    blocks: list[list[str]] = [[]]
    tokens = list(scan(code_before))
    for index, token in enumerate(tokens[:-2]):
        if token.text in ("to", "to-report"):
            inputs = tokens[index + 3 :] if tokens[index + 2].text == "[" else []
            blocks = [[t.text for t in takewhile(lambda t: t.kind is Kind.WORD, inputs)]]
        elif token.text == "let":
            blocks[-1].append(tokens[index + 1].text)
        elif token.text == "[":
            blocks.append(_arrow_inputs(tokens[index + 1 : index + 40]))
        elif token.text == "]" and len(blocks) > 1:
            blocks.pop()
    return tuple(name for block in blocks for name in block)

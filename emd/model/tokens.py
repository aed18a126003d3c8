"""NetLogo text in, tokens out; and literal values in both directions."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from emd.errors import InputError, Place

MAX_NESTING = 400
MAX_EXACT_INTEGER = 2**53

# None is NetLogo's nobody.
type Literal = float | bool | str | tuple[Literal, ...] | None


@dataclass(frozen=True)
class Source:
    """A stretch of NetLogo code, and where the user wrote its first line."""

    text: str
    start: Place

    def place(self, line: int) -> Place:
        """Where the user wrote the given line of the text, counted from 0."""
        first = self.start.line
        return self.start if first is None else Place(self.start.file, first + line)

    def place_at(self, offset: int) -> Place:
        return self.place(self.text.count("\n", 0, offset))


class Kind(Enum):
    WORD = "word"
    LITERAL = "literal"
    BRACKET = "bracket"
    END = "end"


class Token(NamedTuple):
    kind: Kind
    text: str  # in lower case, for a word
    value: Literal
    place: Place
    offset: int
    spelling: str = ""  # of a word, as it was written


_TOKEN = re.compile(
    r"""(?P<newline>\n) | [^\S\n]+ | ;[^\n]*
      | (?P<bracket>[][()])
      | (?P<string>"(?:[^"\\\n]|\\.)*")
      | (?P<word>[\w.?=*!<>:\#+/%$^'&-]+)
      | (?P<stray>.)""",
    re.VERBOSE,
)
_NUMBER_START = re.compile(r"-?\.?[0-9]")
NUMBER = re.compile(r"-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", '"': '"'}
_QUOTED = str.maketrans({plain: "\\" + letter for letter, plain in _ESCAPES.items()})

_COLORS = "gray red orange brown yellow green lime turquoise cyan sky blue violet magenta pink"
CONSTANTS: dict[str, Literal] = {
    **{name: 5.0 + 10 * index for index, name in enumerate(_COLORS.split())},
    **{"grey": 5.0, "black": 0.0, "white": 9.9, "e": math.e, "pi": math.pi},
    **{"true": True, "false": False, "nobody": None},
}


def scan(source: Source, start: int = 0, is_data: bool = False) -> Iterator[Token]:
    """The tokens from an offset on, and then one of kind END. Data has commas and comments too."""
    line = source.text.count("\n", 0, start) if source.start.line else 0
    place, depth = source.place(line), 0
    for match in _TOKEN.finditer(source.text, start):
        group, text, offset = match.lastgroup, match[0], match.start()
        if group == "newline":
            line += 1
            place = source.place(line)
        elif group == "word":
            yield _word(text, place, offset)
        elif group == "bracket":
            depth += 1 if text in "[(" else -1
            if depth > MAX_NESTING:
                raise InputError(f"Brackets may nest at most {MAX_NESTING} deep.", place)
            yield Token(Kind.BRACKET, text, None, place, offset)
        elif group == "string":
            yield Token(Kind.LITERAL, text, unescape(text[1:-1], place), place, offset)
        elif is_data and text[0] in ",;":
            yield Token(Kind.WORD, text, None, place, offset)
        elif text == '"':
            raise InputError("Closing double quote is missing", place)
        elif group == "stray":
            raise InputError(f"NetLogo does not allow the character {text!r} here.", place)
    yield Token(Kind.END, "", None, place, len(source.text))


def _word(text: str, place: Place, offset: int) -> Token:
    if _NUMBER_START.match(text):
        return Token(Kind.LITERAL, text, read_number(text, place), place, offset)
    word = text.lower()
    if word in CONSTANTS:
        return Token(Kind.LITERAL, word, CONSTANTS[word], place, offset, text)
    return Token(Kind.WORD, word, None, place, offset, text)


def read_number(text: str, place: Place) -> float:
    if not NUMBER.fullmatch(text):
        raise InputError("Illegal number format", place)
    number = float(text)
    if math.isinf(number):
        raise InputError("Number too large", place)
    digits = text.lstrip("-0")  # Python refuses to read thousands of digits, even zeros
    if digits.isdigit() and int(digits) > MAX_EXACT_INTEGER:
        problem = f"{text} is too large to be represented exactly as an integer in NetLogo"
        raise InputError(problem, place)
    return number


def unescape(text: str, place: Place) -> str:
    try:
        return re.sub(r"\\(.)", lambda match: _ESCAPES[match[1]], text)
    except KeyError:
        raise InputError("Illegal character after backslash", place) from None


def read_literal(token: Token, rest: Iterator[Token]) -> Literal:
    """literal = number | string | constant | "[" literal* "]" | "(" literal ")" """
    if token.kind is Kind.LITERAL:
        return token.value
    if token.text.startswith(";"):
        return read_literal(next(t for t in rest if not t.text.startswith(";")), rest)
    if token.text == "[":
        items = []
        while (inner := next(rest)).text != "]":
            if inner.kind is Kind.END:
                raise InputError("No closing bracket for this open bracket.", token.place)
            items.append(read_literal(inner, rest))
        return tuple(items)
    if token.text == "(":
        value = read_literal(next(rest), rest)
        if next(rest).text != ")":
            raise InputError("Expected a closing parenthesis.", token.place)
        return value
    raise InputError("Expected a literal value.", token.place)


def read_literals(text: str, place: Place) -> list[Literal]:
    tokens = scan(Source(text, place))
    return [read_literal(token, tokens) for token in tokens if token.kind is not Kind.END]


def write_literal(value: Literal | Sequence[Literal]) -> str:
    """NetLogo code that reads back as exactly this value."""
    if value is None:
        return "nobody"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return f'"{value.translate(_QUOTED)}"'
    if isinstance(value, int | float):
        return repr(float(value)).removesuffix(".0")
    return f"[{' '.join(map(write_literal, value))}]"

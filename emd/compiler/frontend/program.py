"""A model's declarations in, the meaning of each name out."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from emd.compiler.extensions import EXTENSIONS
from emd.compiler.frontend.tree import Local, Procedure
from emd.compiler.frontend.unsupported import refuse_if_unsupported
from emd.compiler.primitives import PRIMITIVES
from emd.compiler.primitives.registry import Form, Primitive
from emd.compiler.runtime import world
from emd.compiler.runtime.values import DIRECTED, OPEN, UNDIRECTED
from emd.errors import InputError, Place, UnsupportedError, suggest
from emd.model.tokens import Kind, Source, Token, scan
from emd.model.widgets import Input

_WIDGET_PRIMITIVES = {float: "the number widget", bool: "the switch", str: "the text box"}
_PATTERN = re.compile("<(?:breed|link)(s?)>")
_LINK_BREEDS = {"directed-link-breed": DIRECTED, "undirected-link-breed": UNDIRECTED}
ASSIGNMENTS = ("let", "__let", "set")
KEYWORDS = ("to", "to-report", "end", "globals", "->", *ASSIGNMENTS)


@dataclass(frozen=True)
class Word:
    """A primitive, or a variable, with the inputs that its name implies."""

    primitive: Primitive
    fixed: tuple[Any, ...] = ()
    description: str = ""

    @property
    def setter(self) -> Primitive | None:
        return PRIMITIVES.get(f"set {self.primitive.name}")


@dataclass
class Breed:
    plural: str
    singular: str
    direction: int = OPEN
    owns: list[Token] = field(default_factory=list)
    slots: tuple[float, ...] = ()


@dataclass
class Kin:
    """Turtles or links: their breeds, of which the first has them all, and their variables."""

    name: str
    breed_name: str  # as in the names of primitives
    variable_count: int
    breeds: list[Breed] = field(default_factory=list)


class Program:
    def __init__(self, sources: Iterable[Source], inputs: Iterable[Input]) -> None:
        self.words: dict[str, Word | Procedure] = {}
        self.procedures: list[Procedure] = []
        self.turtles = Kin("turtle", "breed", world.FIRST_OWN_OF_TURTLES)
        self.links = Kin("link", "link", world.FIRST_OWN_OF_LINKS)
        self.breed_words: list[str] = []
        self._derived_words: set[str] = set()
        self.global_count = 0
        self.patch_variable_count = world.FIRST_OWN_OF_PATCHES
        self._own_lists: list[tuple[Token, list[Token]]] = []
        self._add_primitives("")
        self._add_breed(self.turtles, Breed("turtles", "turtle"), Place("turtles"))
        self._add_breed(self.links, Breed("links", "link"), Place("links"))
        for widget in inputs:
            name = "the chooser" if widget.choices else _WIDGET_PRIMITIVES[type(widget.value)]
            name = "the number box" if widget.is_number_box else name
            extra = (widget.choices,) if widget.choices else ()
            self._add_global(widget.name, Place("Interface tab"), name, *extra)
        self.widget_count = self.global_count
        for source in sources:
            self.read(source)
        self._add_breed_variables()

    def meaning(self, token: Token, local_names: Iterable[str] = ()) -> Word | Procedure:
        if found := self.words.get(token.text):
            return found
        refuse_if_unsupported(token)
        hint = suggest(token.text, [n for n in (*local_names, *self.words) if " " not in n])
        raise InputError(f"Nothing named {token.text.upper()} has been defined.{hint}", token.place)

    def check_free(self, name: str, place: Place) -> None:
        taken = self.words.get(name)
        if taken or name in KEYWORDS:
            if isinstance(taken, Procedure):
                what = "procedure"
            elif taken:
                kind = "command" if taken.primitive.is_command else "reporter"
                what = taken.description or f"primitive {kind}"
            else:
                what = "keyword"
            raise InputError(f"There is already a {what} called {name.upper()}", place)

    def is_derived_from_breed(self, name: str) -> bool:
        """As `wolves-here` is, but neither `wolves` nor `turtles-here`."""
        return name in self._derived_words

    def _add(self, name: str, place: Place, meaning: Word | Procedure) -> None:
        self.check_free(name, place)
        self.words[name] = meaning

    def _add_global(self, name: str, place: Place, primitive: str, *extra: Any) -> None:
        _check_room(self.global_count, world.MOST_GLOBALS, "globals", place)
        word = Word(PRIMITIVES[primitive], (self.global_count, *extra), "global variable")
        self._add(name, place, word)
        self.global_count += 1

    def _add_primitives(self, extension: str) -> None:
        for name, primitive in PRIMITIVES.items():
            if primitive.extension == extension and not _PATTERN.search(name):
                is_fixed = any(each.form is Form.FIXED for each in primitive.parameters)
                self.words[name] = Word(primitive, (0,) if is_fixed else ())

    def _add_breed(self, kin: Kin, breed: Breed, place: Place) -> None:
        _check_room(len(kin.breeds), world.MOST_BREEDS, "breeds", place)
        for pattern, primitive in PRIMITIVES.items():
            if f"<{kin.breed_name}" in pattern and _suits(pattern, breed):
                name = _PATTERN.sub(
                    lambda part: breed.plural if part[1] else breed.singular, pattern
                )
                self._add(name, place, Word(primitive, (len(kin.breeds),), "breed"))
                self.breed_words.append(name)
                if kin.breeds and name not in (breed.plural, breed.singular):
                    self._derived_words.add(name)
        kin.breeds.append(breed)

    def _add_breed_variables(self) -> None:
        breeds = {f"{each.plural}-own": each for each in (*self.turtles.breeds, *self.links.breeds)}
        for keyword, names in self._own_lists:
            if keyword.text not in breeds:
                problem = f'There is no breed "{keyword.text[:-4].upper()}"'
                raise InputError(problem + suggest(keyword.text, breeds), keyword.place)
            breeds[keyword.text].owns += names
        self._give_slots(self.turtles, "breed variable")
        self._give_slots(self.links, "link breed variable")

    def _give_slots(self, kin: Kin, description: str) -> None:
        """A name has one slot in every turtle, or link, whichever breeds own it."""
        slots: dict[str, int] = {}
        for token in (token for breed in kin.breeds for token in breed.owns):
            if token.text not in slots:
                slot = slots[token.text] = kin.variable_count
                kin.variable_count += 1
                owners = sum(
                    1 << number
                    for number, breed in enumerate(kin.breeds)
                    if any(own.text == token.text for own in breed.owns)
                )
                fixed = (slot, owners, token.text.upper())
                word = Word(PRIMITIVES[f"the {description}"], fixed, description)
                self._add(token.text, token.place, word)
        for breed in kin.breeds:
            breed.slots = tuple(float(slots[token.text]) for token in breed.owns)

    def read(self, source: Source) -> list[Procedure]:
        """source = (declaration | procedure)*. The procedures' bodies are not parsed yet."""
        first = len(self.procedures)
        tokens = scan(source)
        for token in takewhile(lambda token: token.kind is not Kind.END, tokens):
            if token.text in ("to", "to-report"):
                self._procedure(token, tokens)
            else:
                self._declaration(token, tokens)
        return self.procedures[first:]

    def _declaration(self, keyword: Token, tokens: Iterator[Token]) -> None:
        """declaration = keyword "[" name* "]" """
        refuse_if_unsupported(keyword)
        is_breed = keyword.text == "breed" or keyword.text in _LINK_BREEDS
        if not (
            is_breed or keyword.text in ("globals", "extensions") or keyword.text[-4:] == "-own"
        ):
            problem = f"Expected 'to', 'to-report' or a declaration here, not '{keyword.text}'."
            raise InputError(problem, keyword.place)
        names = _names(next(tokens), tokens)
        if is_breed:
            if len(names) != 2:
                problem = "Breed declarations must have plural and singular."
                raise InputError(problem, keyword.place)
            breed = Breed(names[0].text, names[1].text, _LINK_BREEDS.get(keyword.text, OPEN))
            self._add_breed(self.links if breed.direction else self.turtles, breed, keyword.place)
        elif keyword.text in ("globals", "patches-own", "turtles-own", "links-own", "extensions"):
            for name in names:
                self._add_name(keyword.text, name)
        else:
            self._own_lists.append((keyword, names))

    def _add_name(self, keyword: str, name: Token) -> None:
        if keyword == "extensions":
            if name.text not in EXTENSIONS:
                raise UnsupportedError(f"The {name.text} extension is not compiled.", name.place)
            self._add_primitives(name.text)
        elif keyword == "globals":
            self._add_global(name.text, name.place, "the global")
        elif keyword == "patches-own":
            slot, most = self.patch_variable_count, world.MOST_PATCH_VARIABLES
            _check_room(slot, most, "patch variables", name.place)
            word = Word(PRIMITIVES["the patch variable"], (slot,), "patch variable")
            self._add(name.text, name.place, word)
            self.patch_variable_count += 1
        else:
            kin = self.turtles if keyword == "turtles-own" else self.links
            what = f"{kin.name} variable"
            self._add(
                name.text, name.place, Word(PRIMITIVES[f"the {what}"], (kin.variable_count,), what)
            )
            kin.variable_count += 1

    def _procedure(self, keyword: Token, tokens: Iterator[Token]) -> None:
        """procedure = ("to" | "to-report") name ("[" name* "]")? token* "end" """
        name = next(tokens)
        if name.kind is not Kind.WORD:
            raise InputError(f"A name must follow '{keyword.text}'.", keyword.place)
        token, inputs = next(tokens), []
        if token.text == "[":
            inputs = [Local(each.text, is_input=True) for each in _names(token, tokens)]
            token = next(tokens)
        body = []
        while token.text != "end":
            if token.kind is Kind.END or token.text in ("to", "to-report"):
                raise InputError(f"The procedure '{name.text}' has no 'end'.", name.place)
            body.append(token)
            token = next(tokens)
        body.append(token._replace(kind=Kind.END))
        symbol = f"procedure.{len(self.procedures)}." + "".join(filter(_is_plain, name.text))
        procedure = Procedure(name, keyword.text == "to", inputs, body, symbol)
        self._add(name.text, name.place, procedure)
        self.procedures.append(procedure)


def _suits(pattern: str, breed: Breed) -> bool:
    if breed.direction and pattern.startswith("create-"):
        return pattern.endswith("-with") == (breed.direction == UNDIRECTED)
    return breed.plural != "turtles" or not pattern.startswith(("hatch-", "sprout-"))


def _is_plain(character: str) -> bool:
    return character.isascii() and (character.isalnum() or character == "-")


def _names(opening: Token, tokens: Iterator[Token]) -> list[Token]:
    names = []
    if opening.text != "[":
        raise InputError("Expected an opening bracket here.", opening.place)
    while (token := next(tokens)).text != "]":
        if token.kind is not Kind.WORD:
            raise InputError(f"Expected a name or ']' here, not '{token.text}'.", token.place)
        names.append(token)
    return names


def _check_room(count: int, most: int, what: str, place: Place) -> None:
    if count >= most:
        raise UnsupportedError(f"At most {most} {what} are compiled.", place)

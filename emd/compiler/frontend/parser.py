"""The tokens of a procedure's body in, its tree out.

What a bracket holds, a list, a block or an anonymous procedure, depends on the input that is
wanted there, so each expression is parsed with that in hand.
"""

from typing import cast

from emd.compiler import types
from emd.compiler.frontend.program import ASSIGNMENTS, Program, Word
from emd.compiler.frontend.scopes import Scopes
from emd.compiler.frontend.tree import (
    Apply,
    Assign,
    Bracketed,
    Call,
    Lambda,
    Local,
    Node,
    Procedure,
    Read,
    Statements,
    constant,
    is_apply,
    is_variable,
)
from emd.compiler.marshal import printed
from emd.compiler.primitives import PRIMITIVES
from emd.compiler.primitives.registry import NORMAL_PRECEDENCE, Form, Input, Primitive
from emd.compiler.runtime.world import THICKNESS
from emd.errors import InputError, UnsupportedError
from emd.model.tokens import Kind, Token, read_literal

MAX_DEPTH = 3000  # of the tree, in which a + b + c + ... nests too
ANY_VALUE = Input(Form.VALUE, types.ANYTHING)
PATCH_VARIABLES = ("the patch variable", "pxcor", "pycor", "pcolor", "plabel", "plabel-color")
_LOWEST = -1
_CAUGHT = "caught at"
_COMMAND_BLOCKS = (Form.COMMANDS, Form.OPTIONAL_COMMANDS, Form.ATTEMPT)


class Parser:
    def __init__(self, program: Program, tokens: list[Token], inputs: list[Local]) -> None:
        self.program = program
        self.tokens = tokens
        self.position = 0
        self.depth = 0
        self.scopes = Scopes(program)
        self.closers = _match_brackets(tokens)
        self.shown = [token.spelling or token.text for token in tokens]  # in a closure's text
        for local in inputs:
            self.scopes.declare(local, tokens[0].place)

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def take(self) -> Token:
        self.position += self.next.kind is not Kind.END
        return self.tokens[self.position - 1]

    def close(self, bracket: str) -> None:
        if self.next.text != bracket:
            name = "closing bracket" if bracket == "]" else "a closing parenthesis here"
            raise InputError(f"Expected {name}.", self.next.place)
        self.take()

    def _primitive(self, token: Token) -> Primitive | None:
        word = self.program.words.get(token.text)
        return word.primitive if isinstance(word, Word) else None

    def _is_command(self, token: Token) -> bool:
        found = self._primitive(token) or self.program.words.get(token.text)
        return token.text in ASSIGNMENTS or getattr(found, "is_command", False)

    # Commands

    def statements(self, start: Token) -> Statements:
        """statements = statement*"""
        found: list[Node] = []
        while self.next.kind is not Kind.END and self.next.text != "]":
            found += self.statement(in_parentheses=False)
        return Statements(start, found)

    def statement(self, in_parentheses: bool) -> list[Node]:
        """statement = "(" statement ")" | let | set | command input*"""
        token = self.take()
        if token.text == "(":
            inner = self.statement(in_parentheses=True)
            self.close(")")
            return inner
        if token.text in ASSIGNMENTS:
            return self.assignment(token)
        if not self._is_command(token):
            if token.kind is Kind.WORD and not self.scopes.use(token.text):
                self.program.meaning(token)
            raise InputError("Expected command.", token.place)
        return [self.application(token, in_parentheses)]

    def assignment(self, keyword: Token) -> list[Node]:
        """assignment = ("let" | "set") (name | "[" name+ "]") expression"""
        start, name = self.position, self.take()
        if name.text == "[":
            self.position = self.closers[start] + 1
            self.show_names(start)
            return self.unpacking(keyword, self.tokens[start + 1 : self.position - 1])
        if name.text == "(" and keyword.text == "set":
            name = self.take()
            self.close(")")
        return [self.assigned(keyword, name, self.input(keyword, ANY_VALUE, 0))]

    def unpacking(self, keyword: Token, names: list[Token]) -> list[Node]:
        if any(name.text == "[" for name in names):
            raise UnsupportedError("Nested lists of names are not compiled.", keyword.place)
        if not names:
            raise InputError("The list of names must not be empty.", keyword.place)
        word = Word(PRIMITIVES["enough values"], (keyword.text.upper(),))
        values = self.input(keyword, word.primitive.inputs[0], 0)
        enough = _applied(keyword, word, [values, constant(keyword, float(len(names)))])
        cast(Apply, enough).called = "_MULTISET" if keyword.text == "set" else "_MULTILET"
        keeping = self.hidden(keyword, f"values at {self.position}", enough)
        found: list[Node] = [keeping]
        for index, name in enumerate(names):
            inputs = [constant(name, float(index)), Read(name, [], types.LIST, local=keeping.local)]
            item = _applied(keyword, Word(PRIMITIVES["item"]), inputs)
            found.append(self.assigned(keyword, name, item))
        return found

    def assigned(self, keyword: Token, name: Token, value: Node) -> Node:
        if name.kind is not Kind.WORD:
            raise InputError(f"A variable's name must follow '{keyword.text}'.", keyword.place)
        declares = keyword.text != "set"
        if declares and self.program.is_derived_from_breed(name.text):
            # NetLogo accepts the variable, but the name keeps its old meaning.
            return self.hidden(keyword, f"unseen {self.position}", value)
        local: Local | None
        if declares:
            local = Local(name.text, 0, is_closed_over=keyword.text == "__let")
            self.scopes.declare(local, name.place)
        else:
            local = self.scopes.use(name.text)
        if local:
            local.mask |= value.mask
            local.is_set |= not declares
            return Assign(keyword, [value], local=local, declares=declares)
        word = self.program.meaning(name, self.scopes.names())
        if not isinstance(word, Word) or not word.setter:
            raise InputError('This isn\'t something you can use "set" on.', name.place)
        return Apply(name, [value], primitive=word.setter, fixed=word.fixed)

    # Calls

    def application(self, token: Token, in_parentheses: bool, left: Node | None = None) -> Node:
        """application = name input*. In parentheses, some primitives take any number."""
        word = self.program.meaning(token, self.scopes.names())
        if isinstance(word, Procedure):
            precedence = 0 if word.is_command else NORMAL_PRECEDENCE
            values = [self.input(token, ANY_VALUE, precedence) for _ in word.inputs]
            return _applied(token, word, values)
        primitive = word.primitive
        if primitive.name == "ifelse-value" or (primitive.name == "ifelse" and in_parentheses):
            return self.branches(token, primitive, in_parentheses)
        wanted = primitive.inputs[::-1] if primitive.name == "foreach" else primitive.inputs
        found = [_checked(token, left, wanted[0])] if left else []
        if primitive.usual is not None and in_parentheses:
            found = self.any_number_of_inputs(token, primitive)
        else:
            # `of` groups to the right.
            precedence = primitive.precedence - (primitive.name == "of")
            for index in range(len(found), primitive.usual or len(wanted)):
                form = wanted[min(index, len(wanted) - 1)]
                if form.form is Form.OPTIONAL_COMMANDS and self.next.text != "[":
                    found.append(Statements(token, []))
                elif primitive.name == "carefully" and found:
                    found.append(self.recovery(token, form))
                else:
                    found.append(self.input(token, form, precedence))
        return _applied(
            token, word, found[-1:] + found[:-1] if primitive.name == "foreach" else found
        )

    def recovery(self, token: Token, wanted: Input) -> Node:
        """The second block of `carefully`, which starts by keeping the error's message."""
        message = _applied(token, Word(PRIMITIVES["error-message"]), [])
        with self.scopes.nested():
            keeping = self.hidden(token, f"{_CAUGHT} {self.position}", message)
            block = self.input(token, wanted, 0)
        block.children.insert(0, keeping)
        return block

    def hidden(self, token: Token, name: str, value: Node) -> Assign:
        """Declare a variable of the compiler's own, whose name must have a blank."""
        local = self.scopes.declare(Local(name, value.mask, is_closed_over=True), token.place)
        return Assign(token, [value], local=local, declares=True)

    def any_number_of_inputs(self, token: Token, primitive: Primitive) -> list[Node]:
        found: list[Node] = []
        while self.next.text != ")" or len(found) < primitive.least:
            if primitive.name == "foreach":
                after = self.closers.get(self.position, self.position) + 1
                is_last = found and self.tokens[min(after, len(self.tokens) - 1)].text == ")"
                wanted = primitive.inputs[0 if is_last else 1]
            else:
                wanted = primitive.inputs[min(len(found), len(primitive.inputs) - 1)]
            upcoming = self._primitive(self.next)
            if upcoming and upcoming.is_infix and wanted.mask != types.REPORTER:
                if len(found) == primitive.usual:
                    break
                problem = (
                    "To use a non-default number of inputs,"
                    " you need to put parentheses around this."
                )
                raise InputError(problem, token.place)
            found.append(self.input(token, wanted, primitive.precedence))
        return found

    def branches(self, token: Token, primitive: Primitive, in_parentheses: bool) -> Node:
        """branches = (condition block)+ block?, which becomes a chain of plain ones."""
        condition, block, _ = primitive.inputs
        found = [self.input(token, wanted, primitive.precedence) for wanted in (condition, block)]
        depth, wrapped = self.depth, Statements if primitive.is_command else Bracketed
        while (self.next.text != ")") if in_parentheses else len(found) < 3:
            self.depth += len(found) % 2
            found.append(self.branch_input(token, primitive, len(found) % 2 == 1))
        self.depth = depth
        if len(found) % 2 == 0:
            ending = _applied(token, Word(PRIMITIVES["no branch"]), [])
            found.append(wrapped(token, [] if primitive.is_command else [ending]))
        elif primitive.is_command:
            _checked(token, found[-1], block)
        rest = found.pop()
        while found:
            yes, test = found.pop(), found.pop()
            if isinstance(test, Bracketed):
                test = test.children[0]
            blocks = [
                each if isinstance(each, wrapped) else wrapped(token, [each])
                for each in (yes, rest)
            ]
            called = "_ifelse" if found and primitive.is_command else ""
            inputs = [_checked(token, test, ANY_VALUE), *blocks]
            rest = Apply(token, inputs, primitive.result, primitive=primitive, called=called)
        return rest

    def branch_input(self, token: Token, primitive: Primitive, follows_test: bool) -> Node:
        """A block or a condition. `ifelse-value` takes either for the other, and binds so loosely
        that in `ifelse-value a [ 1 ] [ 2 ] = b`, its last input is `[ 2 ] = b`."""
        condition, block, _ = primitive.inputs
        is_block = self.next.text == "["
        if is_block:
            operator = self._primitive(self.tokens[self.closers[self.position] + 1])
            is_block = not (
                operator and operator.is_infix and operator.precedence > primitive.precedence
            )
        if primitive.is_command and follows_test:
            is_block = True
        return self.input(token, block if is_block else condition, primitive.precedence)

    def input(self, owner: Token, wanted: Input, precedence: int) -> Node:
        upcoming = self._primitive(self.next)
        is_missing = (
            self.next.kind is Kind.END
            or self.next.text in (")", "]")
            or (self._is_command(self.next) and wanted.mask != types.COMMAND)
            or (upcoming and upcoming.is_infix and wanted.mask != types.REPORTER)
        )
        if is_missing:
            raise InputError(_inputs_needed(owner, self.program.words.get(owner.text)), owner.place)
        if wanted.form is Form.LINK_VARIABLE:
            return self.link_variable()
        return _checked(owner, self.expression(wanted, precedence, owner=owner), wanted)

    def link_variable(self) -> Node:
        """link-variable = name | string"""
        token = self.take()
        name = token.value.lower() if isinstance(token.value, str) else token.text
        word = self.program.words.get(name)
        if name == "thickness":
            slot, owners = THICKNESS, -1
        elif isinstance(word, Word) and word.primitive.name.startswith("the link "):
            slot, owners, *_ = *word.fixed, -1
        else:
            problem = "Only the name of a link variable of the model's own is compiled here."
            raise UnsupportedError(problem, token.place)
        breeds = tuple(bool(owners >> n & 1) for n in range(len(self.program.links.breeds)))
        return constant(token, (float(slot), breeds, name.upper()))

    # Expressions

    def deepen(self, token: Token) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            problem = f"An expression may nest at most {MAX_DEPTH} deep. Split it with 'let'."
            raise InputError(problem, token.place)

    def expression(
        self,
        wanted: Input,
        precedence: int,
        in_parentheses: bool = False,
        owner: Token | None = None,
    ) -> Node:
        """expression = term (operator input+)*"""
        depth = self.depth
        self.deepen(self.next)
        node = self.term(wanted, in_parentheses, owner)
        while (operator := self._primitive(self.next)) and operator.is_infix:
            if operator.precedence <= precedence:
                break
            self.deepen(self.next)
            node = self.application(self.take(), False, node)
        self.depth = depth
        return node

    def term(self, wanted: Input, in_parentheses: bool, owner: Token | None) -> Node:
        """term = "(" expression ")" | bracketed | literal | local | "-" input | application"""
        if self.next.text == "[":
            return self.bracketed(wanted, owner)
        if self.next.kind is Kind.END or self.next.text in (")", "]"):
            raise InputError("Expected reporter.", self.next.place)
        token = self.take()
        if token.text == "(":
            inner = self.expression(wanted, _LOWEST, True, owner)
            if self._is_command(self.next):
                raise InputError("No closing parenthesis for this open parenthesis.", token.place)
            self.close(")")
            return inner
        if token.kind is Kind.LITERAL:
            return constant(token, token.value)
        name = token.text
        if name == "error-message":
            caught = [each for each in self.scopes.names() if each.startswith(_CAUGHT)]
            if not caught:
                raise InputError("error-message cannot be used outside of CAREFULLY.", token.place)
            name = caught[-1]
        if local := self.scopes.use(name):
            return Read(token, [], types.ANYTHING, local=local)
        if not in_parentheses and (shorthand := self.concise(token, wanted, owner)):
            return shorthand
        if self._is_command(token):
            raise InputError("Expected reporter.", token.place)
        if (primitive := self._primitive(token)) and primitive.is_infix:
            if token.text != "-" or not in_parentheses:
                raise InputError("Missing input on the left.", token.place)
            negation = PRIMITIVES["unary -"]
            value = self.input(token, negation.inputs[0], NORMAL_PRECEDENCE)
            return _applied(token, Word(negation), [value])
        return self.application(token, in_parentheses)

    def _is_before_of(self) -> bool:
        return self.tokens[self.closers[self.position] + 1].text == "of"

    def bracketed(self, wanted: Input, owner: Token | None) -> Node:
        """bracketed = "[" (arrow-body | expression | statements | literal*) "]" """
        start, is_before_of = self.position, self._is_before_of()
        opening = self.take()
        inputs = self.arrow_inputs()
        is_function = not wanted.mask & types.LIST and wanted.mask & (
            types.REPORTER | types.COMMAND
        )
        node: Node
        if inputs is None and (is_before_of or wanted.form in (Form.BLOCK, Form.TEST)):
            node = Bracketed(opening, [self.expression(ANY_VALUE, _LOWEST)])
        elif inputs is None and wanted.form in (Form.COMMANDS, Form.OPTIONAL_COMMANDS):
            with self.scopes.nested(is_ask=owner is not None and owner.text == "ask"):
                node = self.statements(opening)
        elif inputs is not None or is_function:
            node = self.function(start, inputs or [], wanted)
        else:
            self.position = self.closers[start] + 1
            items = read_literal(opening, iter(self.tokens[start + 1 : self.position]))
            self.show_as(start, printed(items, as_code=True))
            return constant(opening, items)
        self.close("]")
        return node

    def arrow_inputs(self) -> list[Token] | None:
        """arrow = (name | "[" name* "]")? "->" """
        start = self.position
        last = self.closers[start] if self.next.text == "[" else start
        if self.next.text == "->":
            last -= 1
        if self.tokens[last + 1].text != "->":
            return None
        self.position = last + 2
        names = self.tokens[start + 1 : last] if last > start else self.tokens[start : last + 1]
        for name in names:
            if name.kind is not Kind.WORD:
                raise InputError("Expected a variable name here", name.place)
        if last > start:
            self.show_names(start)
        return names

    def show_names(self, start: int) -> None:
        self.show_as(start, f"[{' '.join(self.shown[start + 1 : self.closers[start]])}]")

    def show_as(self, start: int, text: str) -> None:
        """For the whole of the bracket that opens there."""
        last = self.closers[start]
        self.shown[start : last + 1] = [text] + [""] * (last - start)

    def function(self, start: int, names: list[Token], wanted: Input) -> Lambda:
        opening, tokens = self.tokens[start], self.tokens[start : self.closers[start] + 1]
        is_inline, is_attempt = wanted.form is Form.FUNCTION, wanted.form is Form.ATTEMPT
        first = next(token for token in tokens[self.position - start :] if token.text != "(")
        is_command = is_attempt or first.text == "]" or self._is_command(first)
        with self.scopes.nested(is_lambda=not is_attempt, is_closure=not is_inline):
            inputs = [self.scopes.declare(Local(name.text), name.place) for name in names]
            if is_command:
                body: Node = self.statements(opening)
            else:
                body = Bracketed(opening, [self.expression(ANY_VALUE, _LOWEST)])
        shown = [] if is_inline or is_attempt else self.shown[start : start + len(tokens)]
        text = constant(opening, " ".join(each for each in shown if each not in ("", "(", ")")))
        mask = types.COMMAND if is_command else types.REPORTER
        return Lambda(
            opening, [text, body], mask, inputs=inputs, is_inline=is_inline, is_attempt=is_attempt
        )

    def concise(self, token: Token, wanted: Input, owner: Token | None) -> Lambda | None:
        """A bare name where an anonymous procedure is wanted, as in `map abs` or `sort-by <`."""
        if wanted.mask not in (types.REPORTER, types.COMMAND) or token.text in ASSIGNMENTS:
            return None
        word = self.program.meaning(token, self.scopes.names())
        is_command = self._is_command(token)
        usual = word.primitive.usual if isinstance(word, Word) else None
        forms = word.primitive.inputs if isinstance(word, Word) else [ANY_VALUE] * len(word.inputs)
        blocks: list[Node] = [
            Statements(token, []) for f in forms if f.form is Form.OPTIONAL_COMMANDS
        ]
        count = usual or len(forms) - len(blocks)
        if is_command != (wanted.mask == types.COMMAND) or not (count or is_command):
            return None
        takes_any_count = usual is not None and forms[0].form is not Form.FUNCTION
        if takes_any_count and owner and owner.text.startswith("__apply"):
            problem = f"'{owner.text}' of the bare name '{token.text}' is not compiled."
            raise UnsupportedError(problem, token.place)
        self.shown[self.position - 1] = f" {token.spelling}{' ' * count}"
        inputs = [Local(f"_{index}") for index in range(count)]
        reads: list[Node] = [Read(token, [], types.ANYTHING, local=local) for local in inputs]
        for read, form in zip(reads, forms, strict=False):
            _checked(token, read, form)
        body = (Statements if is_command else Bracketed)(
            token, [_applied(token, word, reads + blocks)]
        )
        return Lambda(
            token,
            [constant(token, token.spelling), body],
            wanted.mask,
            inputs=inputs,
            is_inline=wanted.form is Form.FUNCTION,
            takes_any_count=takes_any_count,
        )


def _applied(token: Token, word: Word | Procedure, inputs: list[Node]) -> Node:
    if isinstance(word, Procedure):
        return Call(token, inputs, 0 if word.is_command else types.ANYTHING, procedure=word)
    primitive, mask = word.primitive, word.primitive.result
    if mask == types.AGENTSET:  # some of the agents that it was given
        mask = next((each.mask & mask for each in inputs if each.mask & mask), mask)
    return Apply(token, inputs, mask, primitive=primitive, fixed=word.fixed)


def _describe(wanted: Input) -> str:
    if wanted.form in _COMMAND_BLOCKS:
        return "a command block"
    if wanted.form in (Form.BLOCK, Form.TEST):
        return "a reporter block"
    mask = wanted.written_mask or wanted.mask
    return "a patch variable" if wanted.form is Form.VARIABLE else types.a_type(mask)


def _inputs_needed(owner: Token, word: Word | Procedure | None) -> str:
    forms, count, side = [ANY_VALUE] * 2, 2, ""  # those of `let` and `set`
    if isinstance(word, Procedure):
        count = len(word.inputs)
    elif word:
        primitive = word.primitive
        forms = primitive.inputs[primitive.is_infix :]
        count = primitive.usual or sum(each.form is not Form.OPTIONAL_COMMANDS for each in forms)
        side = " on the right" * primitive.is_infix
    at_least = "at least " * (isinstance(word, Word) and word.primitive.usual is not None)
    start = f"{owner.text.upper()} expected {at_least}{count} input{'s' * (count > 1)}{side}"
    *others, last = (_describe(each).replace("anything", "any input") for each in forms)
    if {*others, last} == {"any input"}:
        return f"{start}."
    return f"{start}, {', '.join(others)}{' and ' * bool(others)}{last}."


def _may_fit(node: Node, wanted: Input) -> bool:
    """Until the code runs, NetLogo takes a widget for anything, and `nobody` for an agent."""
    if is_variable(node) and node.primitive.name.startswith("the "):
        return True
    mask = node.mask | (types.AGENT if node.mask & types.NOBODY else 0)
    return bool(mask & (wanted.written_mask or wanted.mask))


def _checked(owner: Token, node: Node, wanted: Input) -> Node:
    if wanted.form is Form.VARIABLE:
        if is_apply(node, *PATCH_VARIABLES):
            return Bracketed(node.token, [node])
        if is_variable(node) and owner.text.startswith("diffuse"):
            problem = f"{owner.text.upper()} of a variable that patches do not own is not compiled."
            raise UnsupportedError(problem, node.token.place)
    elif wanted.form in (Form.BLOCK, Form.TEST):
        if isinstance(node, Bracketed):
            if wanted.form is Form.TEST or _may_fit(node.children[0], wanted):
                return node
            node, wanted = node.children[0], Input(Form.VALUE, wanted.mask)
    elif wanted.form in _COMMAND_BLOCKS:
        if isinstance(node, Statements) or (isinstance(node, Lambda) and node.is_attempt):
            return node
    elif _may_fit(node, wanted):
        return node
    got = types.a_type(node.mask) if node.mask else "a block"
    problem = (
        f"{owner.text.upper()} expected this input to be {_describe(wanted)}, but got {got} instead"
    )
    raise InputError(problem, node.token.place)


def _match_brackets(tokens: list[Token]) -> dict[int, int]:
    closers, open_ones = {}, []
    for index, token in enumerate(tokens):
        if token.text in ("[", "("):
            open_ones.append(index)
        elif token.text in ("]", ")"):
            if not open_ones:
                raise InputError(
                    f"Expected command. This '{token.text}' closes nothing.", token.place
                )
            if tokens[open_ones[-1]].text + token.text not in ("[]", "()"):
                break
            closers[open_ones.pop()] = index
    if open_ones:
        token = tokens[open_ones[-1]]
        name = "bracket" if token.text == "[" else "parenthesis"
        raise InputError(f"No closing {name} for this open {name}.", token.place)
    return closers

"""The front end's stages, in order."""

from emd.compiler import types
from emd.compiler.frontend.constants import compute_constants_first
from emd.compiler.frontend.effects import summarise
from emd.compiler.frontend.exits import Within, check_exits
from emd.compiler.frontend.parser import ANY_VALUE, Parser
from emd.compiler.frontend.program import Program
from emd.compiler.frontend.rewrites import rewrite
from emd.compiler.frontend.runners import infer_runners, objection, restrict
from emd.compiler.frontend.tree import Bracketed, Lambda, Local, Node, Procedure, constant
from emd.model.tokens import Kind, Source, scan


def analyse(program: Program, procedures: list[Procedure], for_observer: list[Procedure]) -> None:
    """A procedure trusts its caller to check who is running, so Python's are checked here."""
    for procedure in procedures:
        parser = Parser(program, procedure.tokens, procedure.inputs)
        procedure.body = parser.statements(procedure.name)
        check_exits(procedure.body, Within.COMMAND if procedure.is_command else Within.REPORTER)
        rewrite(procedure.body)
    infer_runners([each for each in procedures if each not in for_observer])
    for procedure in for_observer:
        restrict(procedure.body, types.OBSERVER)
    infer_runners(for_observer)
    summarise(procedures)


def analyse_snippet(program: Program, source: Source, names: list[str], reports: bool) -> Lambda:
    """The code of a `run` string, as an anonymous procedure that takes the named variables."""
    *tokens, end = scan(source)
    if reports:
        opening, closing = (end._replace(kind=Kind.BRACKET, text=text) for text in "()")
        tokens = [opening, *tokens, closing]
    inputs = [Local(name, is_input=True) for name in names]
    parser = Parser(program, [*tokens, end], inputs)
    body: Node
    if reports:
        body = Bracketed(end, [parser.input(end._replace(text="report"), ANY_VALUE, 0)])
        parser.close(end.text)
    else:
        body = parser.statements(end)
    mask = types.REPORTER if reports else types.COMMAND
    snippet = Lambda(end, [constant(end, ""), body], mask, inputs=inputs, is_inline=False)
    check_exits(body, Within.STRING)
    rewrite(snippet)
    compute_constants_first(body)
    restrict(snippet, types.ANYONE)
    for runner in types.RUNNER_NAMES:
        if mistake := objection(body, runner):
            snippet.objections[runner] = mistake.message
    return snippet

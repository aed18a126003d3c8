"""The primitives that take anonymous procedures, or code in a string."""

from typing import cast

from emd.compiler.primitives.registry import Command, Here, Reporter, command, reporter
from emd.compiler.runtime.closures import call_closure, call_on_items, compiled
from emd.compiler.runtime.limits import spend
from emd.compiler.runtime.sequences import new_list, popped_list
from emd.compiler.runtime.stacks import push, stacks
from emd.compiler.runtime.values import (
    FINISHED,
    STOPPED,
    AnonymousCommand,
    AnonymousReporter,
    Anyone,
    List,
    Signal,
    String,
    Value,
    bits,
)
from emd.compiler.translator.markers import AS_WRITTEN, NAME, Failure, Fatal


def _run_string(
    agent: Anyone, scope: Here, text: String, reports: bool, count: int
) -> Value | Signal:
    if count:
        raise Failure(f"{AS_WRITTEN} doesn't accept further inputs if the first is a string")
    closure = compiled(text, scope.run_setting(reports))
    return call_closure(closure, agent, scope.myself, *scope.run_inputs())


@reporter("runresult", "run-result", usual=1, least=1, writes=True)
def run_result(
    self: Anyone, scope: Here, task: String | AnonymousReporter, *inputs: Value
) -> Value:
    if isinstance(task, String):
        return cast(Value, _run_string(self, scope, task, True, len(inputs)))
    return cast(Value, call_closure(task, self, scope.myself, *inputs))


@command("run", usual=1, least=1)
def run(self: Anyone, scope: Here, task: String | AnonymousCommand, *inputs: Value) -> None:
    if isinstance(task, String):
        _run_string(self, scope, task, False, len(inputs))
    else:
        follow(scope, call_closure(task, self, scope.myself, *inputs))


@reporter("__apply-result", writes=True)
def apply_result(self: Anyone, scope: Here, task: AnonymousReporter, inputs: List) -> Value:
    return cast(Value, call_on_items(task, self, scope.myself, inputs.items, inputs.length))


@command("__apply")
def apply(self: Anyone, scope: Here, task: AnonymousCommand, inputs: List) -> None:
    follow(scope, call_on_items(task, self, scope.myself, inputs.items, inputs.length))


def follow(scope: Here, ending: Value | Signal) -> None:
    """`stop` and `report` in an anonymous command leave the procedure that ran it."""
    if bits(ending) == FINISHED:
        return
    if scope.is_in_block:  # see frontend/exits.py
        raise Fatal(
            "Leaving an anonymous command early, within a block such as that of 'ask', is not"
            " compiled. Use --engine netlogo."
        )
    if bits(ending) == STOPPED:
        scope.stop()
    else:
        scope.report(cast(Value, ending))


def _common_length(lists: tuple[List, ...]) -> int:
    for other in lists[1:]:
        if other.length != lists[0].length:
            raise Failure(f"All the list arguments to {NAME} must be the same length.")
    return lists[0].length


@command("foreach", usual=2, least=2, writes=False)
def for_each(action: Command, *lists: List) -> None:
    """The parser moves the command to the front."""
    count = _common_length(lists)
    action.require_inputs(len(lists))
    spend(count)
    for index in range(count):
        action(*[each.items[index] for each in lists])


@reporter("map", usual=2, least=1)
def map_over(function: Reporter, *lists: List) -> List:
    if len(lists) == 0:
        return new_list(0)
    function.require_inputs(len(lists))
    result = new_list(_common_length(lists))
    for index in range(result.length):
        result.items[index] = function(*[each.items[index] for each in lists])
    return result


@reporter("filter")
def keep(test: Reporter, items: List) -> List:
    test.require_inputs(1)
    base = stacks.pile
    for item in items:
        answer = test(item)
        if not isinstance(answer, bool):
            raise Failure(f"{NAME} expected input to be a TRUE/FALSE but got {answer:got} instead.")
        if answer:
            push(item)
    return popped_list(base)


@reporter("reduce")
def reduce(function: Reporter, items: List) -> Value:
    function.require_inputs(2)
    if items.length == 0:
        raise Failure("The list argument to reduce must not be empty.")
    spend(items.length)
    result: Value = items.items[0]
    for index in range(1, items.length):
        result = function(result, items.items[index])
    return result


@reporter("n-values")
def n_values(count: int, function: Reporter) -> List:
    if count < 0:
        raise Failure(f"{NAME} cannot take a negative number.")
    function.require_inputs(1)
    result = new_list(count)
    for index in range(count):
        result.items[index] = function(float(index))
    return result

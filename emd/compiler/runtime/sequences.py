"""Making lists, strings and agentsets. A routine here gives an address, for its caller to tag."""

from typing import Annotated, cast

from emd.compiler.runtime.heap import allocate
from emd.compiler.runtime.limits import spend
from emd.compiler.runtime.stacks import stacks
from emd.compiler.runtime.values import A_LIST, Growable, List, Sequence, Value
from emd.compiler.translator.intrinsics import copy_words, is_known, tagged_like, words
from emd.compiler.translator.layout import WORD, Array, Struct
from emd.compiler.translator.markers import routine

SHORT = 8  # a sequence this short is simply copied to grow


class Store(Struct):
    """Items with room at both ends. A sequence that ends where the used part does can grow in
    place, since no other sequence can see that room. That makes `lput` and `fput` cheap."""

    first: Array[Value]
    last: Array[Value]  # one past
    end: Array[Value]
    room: Annotated[Array[Value], 0]


def allocate_sequence(length: int) -> int:
    """One of a known length is made in place, where LLVM can see what is put into it."""
    return _new_sequence(length) if is_known(length) else _any_sequence(length)


@routine
def _any_sequence(length: int) -> int:
    return _new_sequence(length)


def _new_sequence(length: int) -> int:
    spend(length)
    address = allocate(words(Growable) + length + 1)
    sequence = tagged_like(A_LIST, address)
    sequence.length = length
    sequence.items = cast(Array[Value], address + words(Growable) * WORD)
    return address


def new_list(length: int) -> List:
    return tagged_like(A_LIST, allocate_sequence(length))


@routine
def copy_of(items: Array[Value], length: int) -> int:
    address = allocate_sequence(length)
    copy_words(tagged_like(A_LIST, address).items, items, length)
    return address


@routine
def pop_all(base: Array[Value]) -> int:
    """Take what has been pushed since the pile's top was at `base`."""
    address = copy_of(base, stacks.pile - base)
    stacks.pile = base
    return address


def popped_list(base: Array[Value]) -> List:
    return tagged_like(A_LIST, pop_all(base))


def popped_view(base: Array[Value]) -> List:
    """The same without a copy, which holds only until the next push."""
    length, stacks.pile = stacks.pile - base, base
    return tagged_like(A_LIST, _view(base, length, 0))


def _view(items: Array[Value], length: int, store: int) -> int:
    address = allocate(words(Growable))
    view = tagged_like(A_LIST, address)
    view.length, view.items, view.store = length, items, store
    return address


@routine
def slice_of(source: Growable, start: int, stop: int) -> int:
    if stop - start <= SHORT:  # so that a scrap does not keep a long list alive
        return copy_of(source.items + start, stop - start)
    return _view(source.items + start, stop - start, source.store)


@routine
def extended(source: Growable, more: Array[Value], count: int, at_front: bool) -> int:
    """The source with `count` more items at one end."""
    length = source.length + count
    if length <= SHORT:
        address = allocate_sequence(length)
        items = tagged_like(A_LIST, address).items
        _fill(items + (count if at_front else 0), source.items, source.length)
        _fill(items + (0 if at_front else source.length), more, count)
        return address
    store, start = cast(Store, source.store), source.items
    if not _has_room(store, source, count, at_front):
        store = _new_store(source, length, at_front)
        start = store.first
    if at_front:
        start += -count
        store.first = start
        _fill(start, more, count)
    else:
        _fill(store.last, more, count)
        store.last += count
    spend(count)
    return _view(start, length, cast(int, store))


def _fill(target: Array[Value], source: Array[Value], count: int) -> None:
    if count == 1:
        target[0] = source[0]
    else:
        copy_words(target, source, count)


def _has_room(store: Store, source: Sequence, count: int, at_front: bool) -> bool:
    if not store:
        return False
    if at_front:
        return source.items is store.first and store.first - store.room >= count
    return source.items + source.length is store.last and store.end - store.last >= count


def _new_store(source: Growable, length: int, at_front: bool) -> Store:
    """A copy with much room at the end that grows, and some at the other."""
    spend(source.length)
    ample, some = length - source.length + length // 2, length // 8
    capacity = ample + source.length + some
    store = cast(Store, allocate(words(Store) + capacity + 1))
    store.first = store.room + (ample if at_front else some)
    store.last, store.end = store.first + source.length, store.room + capacity
    copy_words(store.first, source.items, source.length)
    return store


@routine
def joined(first: Growable, second: Growable) -> int:
    if first.length < second.length:
        return extended(second, first.items, first.length, True)
    return extended(first, second.items, second.length, False)


@routine
def spliced(source: Growable, index: int, removed: int, more: Array[Value], count: int) -> int:
    """The source with some items at an index replaced by others."""
    address = allocate_sequence(source.length - removed + count)
    items, after = tagged_like(A_LIST, address).items, index + removed
    copy_words(items, source.items, index)
    _fill(items + index, more, count)
    copy_words(items + (index + count), source.items + after, source.length - after)
    return address

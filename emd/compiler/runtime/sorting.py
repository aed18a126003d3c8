"""Tim Peters's merge sort, with the choices that Java's has.

Any stable sort would do for a proper ordering. But models also sort by `<=`, or at random, and
then the result depends on exactly which pairs are compared.
"""

from typing import Annotated, cast

from emd.compiler.runtime.limits import spend
from emd.compiler.runtime.values import Anyone, Closure, Value
from emd.compiler.runtime.world import new_array
from emd.compiler.translator.intrinsics import (
    array_of,
    call_address,
    call_by_name,
    copy_words,
    frame_words,
    pick,
    words,
)
from emd.compiler.translator.layout import Array, Struct
from emd.compiler.translator.markers import NAME, Failure, routine, routine_with

NATURAL, BY_KEY, BY_KEY_FALLING, BY_REPORTER = range(4)
LEAST_MERGE, GALLOP = 32, 7


class Sort(Struct):
    order: int
    keys: Array[Value]  # when sorting by key, the items are numbers that index these
    reporter: Closure
    agent: Anyone
    asker: Anyone
    gallop: int  # after this many wins in a row, a merge starts to leap
    run_count: int
    run_starts: Annotated[Array[int], 64]


def new_sort(order: int) -> Sort:
    sort = cast(Sort, frame_words(words(Sort)))
    sort.order = order
    return sort


@routine
def sort_in_place(items: Array[Value], count: int) -> None:
    """For numbers, or strings, or agents of one kind."""
    sort_with(new_sort(NATURAL), items, count)


@routine_with("alwaysinline")
def _compare(sort: Sort, left: Value, right: Value) -> int:
    if sort.order == BY_REPORTER:
        return 1 if _is_before(sort, right, left) else -int(_is_before(sort, left, right))
    if sort.order != NATURAL:
        left, right = sort.keys[int(cast(float, left))], sort.keys[int(cast(float, right))]
    order: int = call_by_name("equality.order_of", left, right)
    return -order if sort.order == BY_KEY_FALLING else order


@routine
def _is_before(sort: Sort, left: Value, right: Value) -> bool:
    reporter = sort.reporter
    answer = call_address(reporter.code, reporter, sort.agent, sort.asker, array_of(left, right))
    if not isinstance(answer, bool):
        raise Failure(f"{NAME} expected input to be a TRUE/FALSE but got {answer:got} instead.")
    return answer


@routine
def sort_with(sort: Sort, items: Array[Value], count: int) -> None:
    spend(count)
    least_run, odd = count, 0
    while least_run >= LEAST_MERGE:
        odd |= least_run & 1
        least_run >>= 1
    sort.gallop, sort.run_count = GALLOP, 0
    start = sort.run_starts[0] = 0
    while start < count:
        length = _ascending_run(sort, items + start, count - start)
        wanted = min(least_run + odd, count - start)
        _insert_into_run(sort, items + start, length, wanted)
        start += max(length, wanted)
        sort.run_count += 1
        sort.run_starts[sort.run_count] = start
        _merge_while_unbalanced(sort, items)
    while sort.run_count > 1:
        _merge_at(sort, items, _better_merge(sort))


def _ascending_run(sort: Sort, items: Array[Value], count: int) -> int:
    """The length of the run at the start, which is reversed if it strictly falls."""
    if count == 1:
        return 1
    falls = _compare(sort, items[1], items[0]) < 0
    length = 2
    while length < count and (_compare(sort, items[length], items[length - 1]) < 0) == falls:
        length += 1
    if falls:
        for index in range(length >> 1):
            items[index], items[length - 1 - index] = items[length - 1 - index], items[index]
    return length


def _insert_into_run(sort: Sort, items: Array[Value], length: int, wanted: int) -> None:
    for index in range(length, wanted):
        item = items[index]
        low, high = 0, index
        while low < high:
            middle = (low + high) >> 1
            is_before = _compare(sort, item, items[middle]) < 0
            low, high = pick(is_before, low, middle + 1), pick(is_before, middle, high)
        copy_words(items + (low + 1), items + low, index - low)
        items[low] = item


def _length(sort: Sort, run: int) -> int:
    return sort.run_starts[run + 1] - sort.run_starts[run]


def _better_merge(sort: Sort) -> int:
    run = sort.run_count - 2
    return run - 1 if run > 0 and _length(sort, run - 1) < _length(sort, run + 1) else run


def _is_too_short(sort: Sort, run: int) -> bool:
    return run >= 0 and _length(sort, run) <= _length(sort, run + 1) + _length(sort, run + 2)


def _merge_while_unbalanced(sort: Sort, items: Array[Value]) -> None:
    while sort.run_count > 1:
        run = sort.run_count - 2
        if _is_too_short(sort, run - 1) or _is_too_short(sort, run - 2):
            _merge_at(sort, items, _better_merge(sort))
        elif _length(sort, run) <= _length(sort, run + 1):
            _merge_at(sort, items, run)
        else:
            break


@routine
def _merge_at(sort: Sort, items: Array[Value], run: int) -> None:
    """Merge a run with the next, less the items at either end that are in place already."""
    start, middle, end = sort.run_starts[run], sort.run_starts[run + 1], sort.run_starts[run + 2]
    sort.run_starts[run + 1] = end
    sort.run_starts[run + 2] = sort.run_starts[sort.run_count]
    sort.run_count -= 1
    first = start + _place(sort, items[middle], items + start, middle - start, False, True)
    if first == middle:
        return
    later = _place(sort, items[middle - 1], items + middle, end - middle, True, False)
    if later == 0:
        return
    shorter = min(middle - first, later)
    spare = cast(Array[Value], new_array(shorter))
    if middle - first <= later:
        copy_words(spare, items + first, shorter)
        _merge(sort, items + first, spare, shorter, later, 1)
    else:
        copy_words(spare, items + middle, shorter)
        _merge(sort, items + (middle + later - 1), spare + (later - 1), later, middle - first, -1)


@routine
def _place(
    sort: Sort, key: Value, items: Array[Value], count: int, from_end: bool, after_ties: bool
) -> int:
    """Where the key belongs among sorted items: found by doubling leaps, and then by halving."""
    reached, leap = -1, 0
    while leap < count:
        if (
            _is_past(sort, key, items[count - 1 - leap if from_end else leap], after_ties)
            == from_end
        ):
            break
        reached, leap = leap, 2 * leap + 1
    leap = min(leap, count)
    low, high = (count - leap, count - 1 - reached) if from_end else (reached + 1, leap)
    while low < high:
        middle = (low + high) >> 1
        if _is_past(sort, key, items[middle], after_ties):
            low = middle + 1
        else:
            high = middle
    return high


def _is_past(sort: Sort, key: Value, item: Value, after_ties: bool) -> bool:
    return _compare(sort, key, item) > -int(after_ties)


def _leap(sort: Sort, key: Value, run: Array[Value], count: int, step: int, ties: bool) -> int:
    """How many items at the run's near end go before the key, in the direction of the merge."""
    if step > 0:
        return _place(sort, key, run, count, False, ties)
    return count - _place(sort, key, run + (1 - count), count, True, not ties)


class _Merge(Struct):
    """Of a run that was moved aside with one that was kept in place, upward or downward."""

    out: Array[Value]
    step: int
    moved: Array[Value]
    moved_left: int
    kept: Array[Value]
    kept_left: int


def _take(merge: _Merge, from_kept: bool, count: int) -> bool:
    """Put out items of one run, and say whether anything is left to compare."""
    source, step = merge.kept if from_kept else merge.moved, merge.step
    if count == 1:
        merge.out[0] = source[0]
    else:
        back = 0 if step > 0 else 1 - count
        copy_words(merge.out + back, source + back, count)
    merge.out += step * count
    if from_kept:
        merge.kept, merge.kept_left = source + step * count, merge.kept_left - count
    else:
        merge.moved, merge.moved_left = source + step * count, merge.moved_left - count
    return merge.kept_left > 0 and merge.moved_left > 1


def _take_singly(sort: Sort, merge: _Merge) -> bool:
    """Until one run has won often enough in a row."""
    wins, last = 0, False
    while wins < sort.gallop:
        kept, moved = merge.kept[0], merge.moved[0]
        order = _compare(sort, kept, moved) if merge.step > 0 else _compare(sort, moved, kept)
        wins, last = wins + 1 if (order < 0) == last else 1, order < 0
        if not _take(merge, last, 1):
            return False
    return True


def _take_in_leaps(sort: Sort, merge: _Merge) -> bool:
    """Until the leaps are short. The lower run leaps first, in either direction."""
    longest = GALLOP
    while longest >= GALLOP:
        longest = 0
        for turn in range(2):
            from_kept = (turn == 1) == (merge.step > 0)
            count = (
                _leap(sort, merge.moved[0], merge.kept, merge.kept_left, merge.step, False)
                if from_kept
                else _leap(sort, merge.kept[0], merge.moved, merge.moved_left, merge.step, True)
            )
            longest = max(longest, count)
            if not (_take(merge, from_kept, count) and _take(merge, not from_kept, 1)):
                return False
        sort.gallop -= 1
    sort.gallop = max(sort.gallop, 0) + 2
    return True


@routine
def _merge(
    sort: Sort, out: Array[Value], moved: Array[Value], moved_left: int, kept_left: int, step: int
) -> None:
    """The kept run's first item is known to come first, and the moved run's last to come last."""
    merge = cast(_Merge, frame_words(words(_Merge)))
    merge.out, merge.step, merge.moved, merge.moved_left = out, step, moved, moved_left
    merge.kept, merge.kept_left = out + step * moved_left, kept_left
    goes_on = _take(merge, True, 1)
    while goes_on:
        goes_on = _take_singly(sort, merge) and _take_in_leaps(sort, merge)
    sort.gallop = max(sort.gallop, 1)
    if merge.moved_left == 0:
        raise Failure("predicate is not a strictly-less-than or strictly-greater than relation")
    _take(merge, True, merge.kept_left)
    _take(merge, False, merge.moved_left)

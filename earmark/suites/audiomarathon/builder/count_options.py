"""Evenly spaced numbers as options, chosen so that neither a number nor its rank is a good guess.

In a *matched set*, several clips are given the same options, and each option is the answer of
exactly one of them. No rule that reads only the options can then beat chance. The other clips get
options among which their answer has the rank that has been used least.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from earmark.builders.builder import PlanContext
from earmark.builders.options import OptionDealer

Options = tuple[int, ...]

# So many clips may stay outside the matched sets: a small number, or this share of all.
_FEW_CLIPS = 24
_UNMATCHED_SHARE = 1 / 3


def count_options(
    totals: Mapping[str, int],
    kept: Mapping[str, Options],
    size: int,
    spacing: int,
    context: PlanContext,
) -> dict[str, Options]:
    """Return the options for each clip's id, given its true number.

    If the numbers are too small or too similar, the step between options is reduced, and then the
    number of options.
    """
    waiting: dict[int, list[str]] = defaultdict(list)
    for id_ in sorted(totals.keys() - kept.keys(), key=lambda id_: context.rank("options", id_)):
        waiting[totals[id_]].append(id_)
    chosen = dict(kept)
    shapes = [(size, step) for step in range(spacing, 0, -1)]
    for count, step in shapes + [(count, 1) for count in range(size - 1, 1, -1)]:
        chosen |= dict(_matched_sets(waiting, count, step))
        rest = sorted(total for total, ids in waiting.items() for _ in ids)
        are_few = len(rest) <= max(_FEW_CLIPS, _UNMATCHED_SHARE * len(totals))
        if are_few and _can_take_every_rank(rest, size, step):
            count = size  # the rest can be fair with all the options
            break
    else:
        context.note(
            f"{len(rest):,} of the {len(totals):,} clips have such small or similar counts that "
            "their answer can be guessed; add recordings with other counts"
        )
    dealer = OptionDealer()
    for id_, options in chosen.items():
        dealer.keep(list(map(str, options)), str(totals[id_]))
    for total in sorted(waiting):  # the small numbers first, because they have the least choice
        for id_ in waiting[total]:
            rank = dealer.rarest_position(range(min(count, total // step + 1)), context.random(id_))
            chosen[id_] = tuple(total + (place - rank) * step for place in range(count))
            dealer.keep(list(map(str, chosen[id_])), str(total))
    new = [options for id_, options in chosen.items() if id_ not in kept]
    if changed := sum((len(each), each[1] - each[0]) != (size, spacing) for each in new):
        context.note(
            f"the counts are small or similar, so {changed:,} of the {len(totals):,} clips have "
            "closer or fewer options than `spacing` and `options` ask for"
        )
    return chosen


def _matched_sets(
    waiting: dict[int, list[str]], size: int, step: int
) -> Iterator[tuple[str, Options]]:
    """Take as many matched sets as possible out of `waiting`."""
    for least in sorted(waiting):
        options = tuple(range(least, least + size * step, step))
        while all(waiting.get(total) for total in options):
            yield from ((waiting[total].pop(), options) for total in options)


def _can_take_every_rank(totals: Sequence[int], size: int, step: int) -> bool:
    """No option may be negative, so a small number can have only the low ranks."""
    return all(
        sum(total < ranks * step for total in totals) <= math.ceil(ranks * len(totals) / size) + 1
        for ranks in range(1, size)
    )

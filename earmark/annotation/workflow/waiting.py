"""For each pending item: who can do its next step, or why nobody can and what helps."""

from collections import defaultdict
from collections.abc import Mapping

from pydantic import Field

from earmark.annotation.workflow.staffing import Staffing
from earmark.annotation.workflow.standings import ItemState, Need
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.settings.files import REVIEW_SETTINGS
from earmark.core.records import Record


class WaitingItems(Record):
    """Items that wait at one stage, for the same people or for the same reason."""

    stage: str
    items: tuple[str, ...]
    #: The accounts that can do it. They are never written out, so that the rest can be published.
    people: tuple[str, ...] = Field(exclude=True)
    #: If nobody can: the reason and the remedy.
    obstacle: str | None


def waiting_items(
    benchmark: Benchmark, states: Mapping[str, ItemState], staffing: Staffing
) -> tuple[WaitingItems, ...]:
    has_own_file = not benchmark.header.manifest or (benchmark.root / REVIEW_SETTINGS).is_file()
    place = (
        f"in {benchmark.root / REVIEW_SETTINGS}"
        if has_own_file
        else "under `review:` in the manifest, and build again"
    )
    groups: dict[tuple[str, tuple[str, ...], str | None], list[str]] = defaultdict(list)
    for id_, state in states.items():
        if state.state != "pending":
            continue
        if state.need is None:
            people, obstacle = [], "Its new cuts are not rendered yet. Run `earmark build` again."
        else:
            offered = staffing.offered(state.need, state)
            people = sorted(offered & staffing.annotators or offered & set(state.need.only or ()))
            obstacle = "" if people else _obstacle(state.need, staffing, place)
        groups[state.stage or "", tuple(people), obstacle or None].append(id_)
    return tuple(
        WaitingItems(stage=stage, items=ids, people=people, obstacle=obstacle)
        for (stage, people, obstacle), ids in groups.items()
    )


def _obstacle(need: Need, staffing: Staffing, place: str) -> str:
    process, team = staffing.process, len(staffing.members)
    if not team:
        return (
            "No annotator had an account at the last push. Send them the invitation, or review "
            "with your own login."
        )
    if need.only and set(need.only) - need.barred:
        return (
            "The stage is only for the people in its `by` list, and one of them has no account. "
            f"Invite them, or change `by` {place}."
        )
    is_too_small = team < min(process.people_needed, process.policy.team or team + 1)
    setting = f"team: {team}" if is_too_small else "independent: false"
    return (
        f"Everybody {'in its `by` list ' * bool(need.only)}has already worked on the item. "
        f"Add another person, or set `{setting}` {place}."
    )

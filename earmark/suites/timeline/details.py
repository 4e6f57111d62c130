"""The extra fields of the suite's items."""

from earmark.plugin import Details, Item, Traits

_MOST_STRETCHES_SHOWN = 20


class ExcerptDetails(Details):
    #: Where the clip lies in its recording.
    start_s: float | None = None
    end_s: float | None = None
    #: Whether the question or an option names a time in the clip.
    names_times: bool = False


def traits(item: Item) -> Traits:
    evidence = [event for event in item.timeline or () if event.is_evidence]
    shown = ", ".join(f"{e.start_s:.1f}-{e.end_s:.1f} s" for e in evidence[:_MOST_STRETCHES_SHOWN])
    more = ", ..." if evidence[_MOST_STRETCHES_SHOWN:] else ""
    return Traits(
        is_intact=True,
        names_times=ExcerptDetails.of(item).names_times,
        review_facts={"Where to listen": shown + more} if evidence else {},
    )

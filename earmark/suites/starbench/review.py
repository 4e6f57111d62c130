"""The review process of STAR-Bench's paper, and the page on which cuts are moved."""

from earmark.annotation.queues import markup
from earmark.annotation.queues.queue import Data, EditingQueue, passage
from earmark.annotation.queues.submission import Submission
from earmark.benchmark.decisions.corrections import Edit
from earmark.benchmark.item import UNCUT, Clip, Item
from earmark.benchmark.settings.policy import Stage
from earmark.suites.starbench.recutting import checked_parts, parts_of
from earmark.suites.starbench.taxonomy import TEMPORAL_CLASSES

STAGES = (
    Stage(name="cuts", queue="cuts", tasks=("temporal",), drafted_only=True),
    Stage(name="cross-check"),
    Stage(name="spot-check", queue="verify", sample=0.1, on_failure="revise"),
    Stage(name="experts", people=3, passes=2, tasks=("temporal", "spatial"), on_failure="reject"),
)

_COLOURS = {"Part 1": "#0072b2", "Part 2": "#e69f00", "Part 3": "#009e73"}
_CLASSES = {kind.name: kind for kind in TEMPORAL_CLASSES.values()}


class MovingCuts(EditingQueue):
    """Shows the three parts of a temporal item on the waveform of its uncut recording."""

    GUIDE = "Drag the edges of the three parts until only one order of them makes sense."
    INSTRUCTIONS = (
        "A listener gets the three parts shuffled and must work out their order from what happens.",
        "Each part should hold one stage of the event. Leave a gap between parts, so that no sound "
        "runs across a cut and gives the order away. Parts must not overlap.",
        "To draw a part again, click it, press Backspace and drag on the waveform. If the new part "
        "is grey, click its label below the waveform. A grey part is not saved. Ctrl+Z "
        "takes back your last change.",
        "If the page shows no class, choose one: "
        + "; ".join(f"{name} ({kind.meaning})" for name, kind in _CLASSES.items())
        + ".",
        "If no cut makes the order certain, choose Beyond repair.",
    )

    def refusal(self, item: Item) -> str | None:
        if parts_of(item) and UNCUT in (item.references or {}):
            return None
        return "only a temporal item that was built here has cuts to move"

    def clips(self, item: Item) -> list[tuple[str, Clip]]:
        return [("Uncut recording", (item.references or {})[UNCUT])]

    def body(self, item: Item) -> tuple[str, ...]:
        labels = (
            markup.tag("Label", value=name, background=colour, hotkey=hotkey)
            for (name, colour), hotkey in zip(_COLOURS.items(), "qwe", strict=True)
        )
        return (
            markup.label("$clip1[0].title"),
            markup.player(UNCUT, "$url", hotkey="alt+1", height=160),
            markup.tag("Labels", *labels, name="parts", toName=UNCUT),
            markup.passages("facts"),
            markup.label("Class, if it has none or the wrong one"),
            markup.choices("class", dict.fromkeys(_CLASSES, ""), showInline="true"),
            markup.decision(*self.DECISIONS),
        )

    def data(self, item: Item) -> Data:
        kind = item.tags.get("sub_category", "It has none yet. Choose one below.")
        return {"facts": [passage("Class", str(kind))]}

    def marks(self, item: Item) -> list[Data]:
        return [
            {
                "id": f"part{number}",
                "from_name": "parts",
                "to_name": UNCUT,
                "type": "labels",
                "value": {"start": start_s, "end": end_s, "labels": [f"Part {number}"]},
            }
            for number, (start_s, end_s) in enumerate(parts_of(item) or (), 1)
        ]

    def edit(self, form: Submission, item: Item) -> Edit:
        spans = [[value.get("start"), value.get("end")] for value in form.values("parts")]
        if len(spans) < len(_COLOURS):
            raise ValueError(
                f"only {len(spans)} of the three parts arrived, because a grey part is not saved. "
                "Draw the missing part, and then click its label"
            )
        times_s = [[time for time in span if isinstance(time, int | float)] for span in spans]
        parts_s = checked_parts(times_s, self.clips(item)[0][1].duration_s or 0)
        chosen = set(form.ticked("class", _CLASSES)) - {item.tags.get("sub_category")}
        return Edit(
            parts_s=None if parts_s == parts_of(item) else parts_s,
            tags=_CLASSES[chosen.pop()].tags | {"class_from": "review"} if chosen else None,
        )

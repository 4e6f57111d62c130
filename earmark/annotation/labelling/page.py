"""The page on which an annotator labels one part of a recording."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from earmark.annotation.labelling.folder import Offer
from earmark.annotation.labelling.regions import UNSURE, Region
from earmark.annotation.queues import markup
from earmark.annotation.queues.submission import Submission

GUIDE = "Mark on the waveform every sound or speaker that has a label below."
INSTRUCTIONS = (
    "Click a label or press its key, then drag on the waveform from where the sound starts to "
    "where it ends. Alt+1 plays and pauses. Regions may overlap.",
    "Mark every occurrence. Where you mark nothing, the benchmark will say that nothing is heard.",
    "Drag the edge of a region to move it. To change its label, click the region and then the "
    "label. To remove it, click it and press Backspace. A grey region has no label and is not "
    "saved. Ctrl+Z takes back your last change.",
    f"Use the label {UNSURE} for a stretch that you cannot judge. No question will use it.",
    "If the recording has several parts, a speaker keeps one label in all of them. If you cannot "
    f"tell which label a voice has, use {UNSURE}.",
    f"When you have finished, choose the decision and press Ctrl+Enter. Choose {markup.BROKEN} if "
    "the recording does not play.",
)
DONE = "Everything is labelled"

_CONTROL, _AUDIO = "regions", "recording"
_HOTKEYS = "123456789qwertyuiop"
_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#8c564b", "#7b3fbf"),
    *("#b0a000", "#e41a5c"),
)
#: The editor may move a time by this much although nobody touched the region.
_ROUNDING_S = 0.002

CONFIG = markup.page(
    GUIDE,
    markup.label("$number"),
    markup.player(_AUDIO, "$url", hotkey="alt+1", height=160),
    markup.tag("Labels", name=_CONTROL, toName=_AUDIO, value="$labels"),
    markup.label("Decision"),
    markup.choices(
        "decision",
        {DONE: "d", markup.BROKEN: "b", markup.LEAVE: "s"},
        choice="single-radio",
        showInline="true",
        **markup.required("Choose a decision first."),
    ),
)


def label_buttons(labels: Sequence[str]) -> list[dict[str, str]]:
    buttons = [
        {"value": _shown(label), "background": _COLOURS[number % len(_COLOURS)]}
        | ({"hotkey": _HOTKEYS[number]} if number < len(_HOTKEYS) else {})
        for number, label in enumerate(labels)
    ]
    return [*buttons, {"value": UNSURE, "background": "#222222", "hotkey": "0"}]


def drawn_regions(offer: Offer) -> list[dict[str, Any]]:
    """What is on the waveform when the page opens. A part without labels starts empty."""
    start_s, end_s = offer.part
    return [
        {
            "id": f"region{number}",
            "from_name": _CONTROL,
            "to_name": _AUDIO,
            "type": "labels",
            "value": {
                "start": round(region.start_s - start_s, 3),
                "end": round(region.end_s - start_s, 3),
                "labels": [_shown(region.label)],
            },
        }
        for number, region in enumerate(offer.regions)
        if region[:3] != (start_s, end_s, UNSURE)
    ]


def read_regions(form: Submission, offer: Offer) -> set[Region]:
    """Raises ValueError for a page that the editor would not have sent."""
    return set(_submitted(form, offer, {_shown(kind.label): kind for kind in offer.kinds}))


def _shown(label: str) -> str:
    """The editor would read `$bell` as a variable, so it gets a dollar sign of another width."""
    return label.replace("$", "＄")


def _submitted(form: Submission, offer: Offer, kinds: Mapping[str, Region]) -> Iterator[Region]:
    offset_s, last_s = offer.part
    shown = {f"region{number}": region for number, region in enumerate(offer.regions)}
    for result in (each for each in form.regions if each.get("from_name") == _CONTROL):
        value = result["value"]
        times, labels = [value.get("start"), value.get("end")], value.get("labels")
        if not all(isinstance(time, int | float) and math.isfinite(time) for time in times):
            raise ValueError("a region has no start or no end")
        if not isinstance(labels, list) or len(labels) != 1 or str(labels[0]) not in kinds:
            raise ValueError(f"a region must have one of the offered labels, not {labels!r:.60}")
        start_s, end_s = sorted(round(min(max(offset_s + t, offset_s), last_s), 3) for t in times)
        same = (
            region
            for region in offer.regions
            if _shown(region.label) == labels[0]
            and max(abs(region.start_s - start_s), abs(region.end_s - end_s)) <= _ROUNDING_S
        )
        if unchanged := list(same):
            yield from unchanged
        else:  # A region that was moved, or given to another speaker, keeps its words.
            text = shown[id_].text if (id_ := str(result.get("id"))) in shown else ""
            yield kinds[labels[0]]._replace(start_s=start_s, end_s=end_s, text=text)

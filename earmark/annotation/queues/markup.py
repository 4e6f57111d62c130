"""The pieces of a Label Studio page.

An item's text never goes into the markup, where `$5` would be read as a variable. It is sent in the
task's data, and the markup refers to it by name.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any
from xml.sax.saxutils import quoteattr

from earmark.annotation.verdicts.verdict import SHOWN_TEXTS

BROKEN = "Audio broken"
#: This replaces Label Studio's Skip button, which discards what was typed or already submitted.
LEAVE = "Leave it to somebody else"
#: The element to which every control is attached.
ANCHOR = "guide"
#: Each slot is a list in the task's data. The first ones hold one clip each and have a keyboard
#: shortcut. The last one holds all further clips.
CLIP_SLOTS = ("clip1", "clip2", "clip3", "clip4", "clips")

_STYLE = """
.em-guide { opacity: 0.75; margin-bottom: 8px; }
.em-label h3 { font-size: 14px; line-height: 20px; font-weight: 600; margin: 8px 0 0 !important; }
.em-lead * { font-size: 19px; font-weight: 500; }
.em-box { border-left: 3px solid #8a94a6; padding: 0 12px 6px; margin: 10px 0; }
.em-alert { border-left: 3px solid #e69500; padding: 0 12px 6px; margin: 10px 0; }
.lsf-choices_layout_inline .lsf-choice { margin-right: 14px; }
.em-row { display: flex; gap: 16px; }
.em-row .em-cell { flex: 1; min-width: 0; }
.em-field .ant-form-item { margin-bottom: 0; }
"""


def tag(kind: str, /, *children: str, **attributes: object) -> str:
    listed = "".join(f" {name}={quoteattr(str(value))}" for name, value in attributes.items())
    return f"<{kind}{listed}>{''.join(children)}</{kind}>"


def view(style: str, *children: str) -> str:
    return tag("View", *children, className=f"em-{style}")


def page(guide: str, *children: str) -> str:
    header = view("guide", tag("Text", name=ANCHOR, value=guide))
    note = box("Note (optional)", "note")
    return tag("View", tag("Style", _STYLE), header, passages("context", "alert"), *children, note)


def label(value: str) -> str:
    return view("label", tag("Header", value=value))


def text(field: str) -> str:
    return tag("Text", name=f"shown_{field}", value=f"${field}")


def row(*cells: str) -> str:
    return view("row", *(view("cell", cell) for cell in cells))


def repeated(field: str, *children: str) -> str:
    """Repeat the children for each entry of a list. See `entry` and `nth`."""
    return tag("Repeater", tag("View", *children), on=f"${field}", indexFlag="{{idx}}")


def entry(field: str, name: str) -> str:
    return f"${field}[{{{{idx}}}}].{name}"


def nth(name: str) -> str:
    return f"{name}_{{{{idx}}}}"


def passages(field: str, style: str = "box") -> str:
    """A list of `{title, text}`."""
    body = tag("Text", name=nth(field), value=entry(field, "text"))
    return repeated(field, view(style, label(entry(field, "title")), body))


def question() -> str:
    return view("lead", text("question"))


def player(name: str, value: str, **attributes: object) -> str:
    # Without splitchannels only the left channel is drawn.
    return tag("Audio", name=name, value=value, splitchannels="true", **attributes)


@cache
def players() -> str:
    slots = []
    for number, slot in enumerate(CLIP_SLOTS, 1):
        hotkey = {"hotkey": f"alt+{number}"} if slot != CLIP_SLOTS[-1] else {}
        audio = player(nth(slot), entry(slot, "url"), height=56, **hotkey)
        slots.append(repeated(slot, label(entry(slot, "title")), audio))
    return "".join(slots)


def choices(name: str, hotkeys: Mapping[str, str], **attributes: object) -> str:
    """Fixed options. `hotkeys` gives each option's keyboard shortcut, or "" for none."""
    options = (_choice(value, hotkey) for value, hotkey in hotkeys.items())
    return tag("Choices", *options, name=name, toName=ANCHOR, **attributes)


def _choice(value: str, hotkey: str) -> str:
    # The page shows `html`, if there is one, but submits `value`.
    optional = {"hotkey": hotkey, "html": SHOWN_TEXTS.get(value)}
    return tag("Choice", value=value, **{name: given for name, given in optional.items() if given})


def decision(*options: str) -> str:
    """The page's one required choice, which always offers `BROKEN` and `LEAVE`."""
    hotkeys = {option: str(number) for number, option in enumerate(options, 1)}
    hotkeys |= {BROKEN: "b", LEAVE: "s"}
    return label("Decision") + choices(
        "decision",
        hotkeys,
        choice="single-radio",
        showInline="true",
        required="true",
        requiredMessage="Choose a decision first.",
    )


def when(control: str, value: str, *children: str, state: str = "selected") -> str:
    """Show the children only when that choice is in that state.

    A hidden control is not required.
    """
    return tag(
        "View", *children, visibleWhen=f"choice-{state}", whenTagName=control, whenChoiceValue=value
    )


def required(message: str) -> dict[str, Any]:
    """The attributes with which the page refuses to submit an empty control."""
    return {"required": "true", "requiredMessage": message}


def box(title: str, name: str, value: str = "", rows: int = 2, **attributes: object) -> str:
    """A text box, filled from the data if `value` names a field."""
    area = tag(
        "TextArea",
        name=name,
        toName=ANCHOR,
        rows=rows,
        editable="true",
        transcription="true",  # the text stays in a box after it was submitted
        maxSubmissions=1,
        showSubmitButton="false",
        **({"value": value} if value else {}),
        **attributes,
    )
    return view("field", label(title), area)

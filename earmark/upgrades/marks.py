"""The marks that an earlier `browse` page left in a browser. Only a script can reach them."""

from importlib import resources


def marks_upgrade() -> str:
    """JavaScript that defines `upgradeMarks`, which the page calls before it reads its marks."""
    return resources.files("earmark.upgrades").joinpath("marks.js").read_text(encoding="utf-8")

"""A release's licence, in the form that the Hugging Face Hub accepts."""

import difflib
import re

from earmark.core.errors import InputError

_OTHER = "other"
#: The Hub refuses a dataset card with any other identifier.
HUB_LICENCES = frozenset(
    """
    afl-3.0 agpl-3.0 apache-2.0 apple-amlr apple-ascl artistic-2.0 bigcode-openrail-m
    bigscience-bloom-rail-1.0 bigscience-openrail-m bsd bsd-2-clause bsd-3-clause
    bsd-3-clause-clear bsl-1.0 c-uda cc cc-by-2.0 cc-by-2.5 cc-by-3.0 cc-by-4.0 cc-by-nc-2.0
    cc-by-nc-3.0 cc-by-nc-4.0 cc-by-nc-nd-3.0 cc-by-nc-nd-4.0 cc-by-nc-sa-2.0 cc-by-nc-sa-3.0
    cc-by-nc-sa-4.0 cc-by-nd-4.0 cc-by-sa-3.0 cc-by-sa-4.0 cc0-1.0 cdla-permissive-1.0
    cdla-permissive-2.0 cdla-sharing-1.0 creativeml-openrail-m deepfloyd-if-license ecl-2.0
    epl-1.0 epl-2.0 etalab-2.0 eupl-1.1 eupl-1.2 fair-noncommercial-research-license gemma gfdl
    gpl gpl-2.0 gpl-3.0 grok2-community h-research intel-research isc lgpl lgpl-2.1 lgpl-3.0
    lgpl-lr llama2 llama3 llama3.1 llama3.2 llama3.3 llama4 lppl-1.3c mit mpl-2.0 ms-pl ncsa
    odbl odc-by ofl-1.1 openmdw-1.0 openmdw-1.1 openrail openrail++ osl-3.0 other pddl postgresql
    unknown unlicense wtfpl zlib
    """.split()  # noqa: SIM905
)
_SHORTENED = {
    r"creative.commons": "cc",
    r"attribution": "by",
    r"non.?commercial": "nc",
    r"share.?alike": "sa",
    r"no.?deriv\w*": "nd",
    r"\b(?:licen[cs]e|international|unported|universal|version|gnu|the)\b": "",
    r"v(?=\d)": " ",
}
#: These have only one version, which the Hub and others do not agree whether to name.
_OTHER_SPELLINGS = {"cc0": "cc0-1.0", "odbl1": "odbl", "odcby1": "odc-by", "pddl1": "pddl"}


def settled_licence(given: str) -> str:
    """The Hub's identifier for a licence as people write it, or `other: NAME` as it is."""
    if _own_name(given):
        return given
    by_spelling = {_spelling(name): name for name in HUB_LICENCES} | _OTHER_SPELLINGS
    if found := by_spelling.get(_spelling(given)):
        return found
    nearest = difflib.get_close_matches(_spelling(given), by_spelling, n=3, cutoff=0.7)
    hint = f" Did you mean {' or '.join(by_spelling[n] for n in nearest)}?" if nearest else ""
    raise InputError(
        f"The Hugging Face Hub does not know the licence '{given}', so nothing was written.{hint} "
        "Give --licence an identifier such as cc-by-4.0, or 'other: NAME' for your own terms."
    )


def licence_fields(licence: str | None) -> dict[str, str]:
    """The entries of a card's front matter, for a settled licence."""
    if name := _own_name(licence or ""):
        slug = re.sub(r"[^a-z0-9.]+", "-", name.lower()).strip("-")
        return {"license": _OTHER, "license_name": slug or _OTHER}
    return {"license": licence or "unknown"}


def _own_name(licence: str) -> str:
    kind, _, name = licence.partition(":")
    return name.strip() if kind.strip().lower() == _OTHER else ""


def _spelling(name: str) -> str:
    """What is left of a name without its punctuation, and with its words shortened."""
    name = name.lower()
    for pattern, short in _SHORTENED.items():
        name = re.sub(pattern, short, name)
    return re.sub(r"\.0\b|[^a-z0-9.+]", "", name)

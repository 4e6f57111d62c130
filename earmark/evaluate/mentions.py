"""Finding the places where a reply names an option, by its label or by its text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

# Not \b: Chinese has no spaces, so a Latin letter or an option may touch a Chinese character.
_WORD = r"[^\W\u2e80-\u9fff\uac00-\ud7af]"
_STARTS = rf"(?<!{_WORD})(?<!{_WORD}['.#/-])"
_TEXT_STARTS = re.compile(_STARTS)
_TEXT_ENDS = re.compile(rf"(?!{_WORD}|[#♯♭]|['.:-]{_WORD})")
_LABEL_ENDS = rf"(?!{_WORD}|[#♯♭+]|['-]{_WORD}|\.[a-z0-9]\b)"

#: Words that follow a label but never the article "A", the pronoun "I" or a musical key.
_AFTER_A_LABEL = re.compile(
    r"\s*(?:$|\n|[^\w\s\"']|[\u2e80-\u9fff])"
    r"| (?:is|isn't|was|seems|sounds|fits|matches|because|since|as|or|and|but|not|would be)\b"
)
_MUSICAL_KEY = re.compile(r" ?(?:major|minor|flat|sharp|chord|大调|小调)", re.IGNORECASE)


@dataclass(frozen=True)
class Mention:
    option: int
    start: int
    end: int
    is_label: bool
    #: Written as "(B)" or "option B", or with its text, so that it must be a label.
    is_marked: bool = False


def find_mentions(text: str, choices: Sequence[str], labels: Sequence[str]) -> list[Mention]:
    """In reading order. Where mentions overlap, the longest is kept: "front left", not "left"."""
    candidates = [*_texts(text, choices), *_labels(text, labels)]
    candidates.sort(
        key=lambda m: (m.start - m.end, not m.is_label, not _is_verbatim(m, text, choices))
    )
    taken = bytearray(len(text))
    kept = []
    for mention in candidates:
        if not any(taken[mention.start : mention.end]):
            taken[mention.start : mention.end] = b"\1" * (mention.end - mention.start)
            kept.append(mention)
    return sorted(kept, key=lambda mention: mention.start)


def _is_verbatim(mention: Mention, text: str, choices: Sequence[str]) -> bool:
    return choices[mention.option] == text[mention.start : mention.end]


def _texts(text: str, choices: Sequence[str]) -> Iterator[Mention]:
    # Plain search: compiling a pattern for every option would take fifty times as long.
    folded = _folded(text)
    for option, choice in enumerate(choices):
        for form in map(_folded, _forms(choice, choices)):
            start = -1
            while (start := folded.find(form, start + 1)) >= 0:
                if _TEXT_STARTS.match(text, start) and _TEXT_ENDS.match(text, start + len(form)):
                    yield Mention(option, start, start + len(form), is_label=False)


def _folded(text: str) -> str:
    """Lower case on one line, with every character at its original index."""
    return text.replace("İ", "I").lower().replace("\n", " ")


def _forms(choice: str, choices: Sequence[str]) -> set[str]:
    """An option's text, and the shorter ways of writing it that fit no other option."""
    whole = choice.rstrip(".!") or choice
    shorter = {
        re.sub(r"^(?:an?|the) ", "", whole, flags=re.IGNORECASE),
        re.sub(r" \([^()]*\)$", "", whole),
        whole.replace("_", " "),
        *whole.split(" - "),
    }
    others = [other.casefold() for other in choices if other != choice]
    distinctive = {
        form for form in shorter if len(form) > 2 and not any(form.casefold() in o for o in others)
    }
    return {whole, *distinctive} - {""}


def _labels(text: str, labels: Sequence[str]) -> Iterator[Mention]:
    label = "|".join(sorted(labels, key=len, reverse=True))
    noun = r"(?<![a-z])(?:option|choice|letter|选项) ?"
    pattern = (
        rf"(?:{noun})?[(\[<{{\"'] ?(?P<marked>{label}) ?[)\]>}}\"']"
        rf"|{noun}(?P<named>{label}){_LABEL_ENDS}"
        rf"|{_STARTS}(?P<bare>{label}){_LABEL_ENDS}"
    )
    for match in re.finditer(pattern, text, re.IGNORECASE):
        written = match["marked"] or match["named"] or match["bare"]
        if not match["bare"] or _is_bare_label(written, text, match.end()):
            option = labels.index(written.upper())
            yield Mention(option, *match.span(), is_label=True, is_marked=not match["bare"])


def _is_bare_label(written: str, text: str, end: int) -> bool:
    if _MUSICAL_KEY.match(text, end):
        return False
    could_be_a_word = written in "AI" or not written.isupper()
    return not could_be_a_word or bool(_AFTER_A_LABEL.match(text, end))

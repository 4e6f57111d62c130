"""The strict parser: which option a reply chose, read as a careful person would. It never guesses.

It tries four rules in order:

1. The whole reply is an option.
2. The reply states an answer. The last such statement counts.
3. The reply begins with an option.
4. The reply names only one option that it does not rule out.
"""

import re
from collections.abc import Sequence

from earmark.evaluate.mentions import Mention, find_mentions
from earmark.evaluate.option_labels import option_labels
from earmark.evaluate.unwrapping import plain, unwrap
from earmark.models.thinking import split_thinking

# Of a very long reply only the start and the end are read, because answers appear there.
_LONGEST_READ = 20_000
_CONTEXT = 80

_FILLER = (
    r"(?:[\s:=,\"'-]|\.\.\.|most likely|probably|likely|clearly|definitely|actually|therefore"
    r"|then|indeed|the|an?(?= )|be|that it is)*"
)
_STATES_ANSWER = re.compile(
    r"(?:\b(?:answer|(?:correct|best|right|final|my|likely) (?:choice|option|guess|one|match))"
    r"(?: (?:here|to (?:this|the|your) question))?"
    r"(?: ?:| =| -| is| would| should| must| has to|\n| (?=\S*$))"
    r"|\bi(?:'ll|'d|'m| will| would| am)? (?:choose|chose|pick|select|say|go(?:ing)? with)"
    r"|\b(?:change|changing|revise|switch)\w* (?:my answer |it |that )?to|\bmake that"
    r"|(?:答案|正确选项|正确的选项)(?:应该|应)?(?:是|为|:|选)|(?<!不)(?:应该|应|我|故|所以)?选择?"
    rf"){_FILLER}$",
    re.IGNORECASE,
)
_CHANGES_MIND = re.compile(
    r"(?:\b(?:wait|actually|on (?:second thoughts?|reflection)|correction|i mean|sorry|no(?=,))"
    r"(?:[\s,.:!-]|no\b|wait|actually|i think|it's|it is|it should be|it must be|the)*"
    r"|(?:不对|等等|更正)[,.:! ]*(?:应该)?是?)$",
    re.IGNORECASE,
)
_CALLED_RIGHT = re.compile(
    r"\)? ?(?:(?:is|seems|would be) (?:the |my )?"
    r"(?:correct|right\b(?! [a-z])|best|(?:final )?answer)|是?正确)",
    re.IGNORECASE,
)
_RULED_OUT_BEFORE = re.compile(
    r"(?:\b(?:not|no|never|neither|nor|cannot|without|unlike|than|instead of|except"
    r"|rul(?:e|es|ed|ing) out|eliminat\w+|exclud\w+)|n't)"
    r"(?: (?:an?|the|any|be|in|on|at|from|to|of|like|really|hear|think|believe|sounds?|seem|it|it's"
    r"|is|answer|choose|pick|say|contain))* $|(?:不是|并非|排除|不选|没有|不)$",
    re.IGNORECASE,
)
_RULED_OUT_AFTER = re.compile(
    r"\)?:? ?(?:(?:is|are|was|seems|would be) (?:\w+ly )?"
    r"(?:not|wrong|incorrect|unlikely|impossible|ruled out|absent)"
    r"|isn't|aren't|does(?:n't| not)|can(?:'t|not| be ruled out)|\? no\b|是?错|不对|不正确)",
    re.IGNORECASE,
)
_ALTERNATIVE = re.compile(
    r"[\s,)]*(?:(?:or|and|nor|/|&|或者?|和|还是)[\s,]*"
    r"(?:maybe |possibly |perhaps )?(?:an? |the )?)?",
    re.IGNORECASE,
)
_LABEL_TO_TEXT = re.compile(r"[.):,\"'( -]*(?:an? |the )?", re.IGNORECASE)
_DECLINES = re.compile(
    r"\b(?:can(?:no|')t|can not|unable to|not able to|impossible to|hard to) "
    r"(?:\w+ly )?(?:tell|determine|say|decide|answer|hear|listen|process|access)"
    r"|\b(?:do(?: not|n't) know|not sure|unsure|whether)\b|无法|不确定",
    re.IGNORECASE,
)


def parse_choice(reply: str, choices: Sequence[str], *, is_complete: bool = True) -> int | None:
    """The index of the option that the reply chose, or None if it chose none or several.

    In a reply that was cut short, merely naming an option is not choosing it.
    """
    answer, _ = split_thinking(reply)
    if len(answer) > _LONGEST_READ:
        answer = f"{answer[: _LONGEST_READ // 2]}\n{answer[-_LONGEST_READ // 2 :]}"
    labels = option_labels(choices)
    options = [plain(choice).replace("\n", " ") for choice in choices]
    if (whole := _whole_reply(plain(answer), options, labels)) is not None:
        return whole
    return _Reading(plain(unwrap(answer)), options, labels).choice(is_complete)


def _whole_reply(text: str, options: list[str], labels: Sequence[str]) -> int | None:
    for simplify in (str, lambda words: words.casefold().strip(" .!\"'")):
        matches = [
            index for index, option in enumerate(options) if simplify(option) == simplify(text)
        ]
        if text and len({options[index] for index in matches}) == 1:
            return matches[0]
    lone_label = text.strip(" .:()[]<>\"'").upper()
    return labels.index(lone_label) if lone_label in labels else None


class _Reading:
    def __init__(self, text: str, options: list[str], labels: Sequence[str]) -> None:
        self._text = text
        #: Runs of mentions that belong together: "B. Rain", or "A or B".
        self._phrases: list[list[Mention]] = []
        for mention in find_mentions(text, options, labels):
            if self._phrases and self._continues(self._phrases[-1][-1], mention):
                self._phrases[-1].append(mention)
            else:
                self._phrases.append([mention])

    def choice(self, is_complete: bool) -> int | None:
        candidates = [phrase for phrase in self._phrases if not self._is_ruled_out(phrase)]
        if stated := [phrase for phrase in candidates if self._is_stated(phrase)]:
            return self._unless_withdrawn(stated[-1])
        if candidates and self._opens_the_reply(candidates[0]):
            return self._unless_withdrawn(candidates[0])
        if not is_complete or _DECLINES.search(self._outside_mentions()):
            return None
        # A lone capital in running prose is weak evidence, unless it ends the reply.
        named = [phrase for phrase in candidates if not self._is_stray_letter(phrase)]
        return _only_option([mention for phrase in named for mention in phrase])

    def _continues(self, last: Mention, mention: Mention) -> bool:
        between = self._text[last.end : mention.start]
        if "\n" in between:
            return False
        if last.is_label != mention.is_label and _LABEL_TO_TEXT.fullmatch(between):
            return last.is_label or last.option == mention.option
        return bool(_ALTERNATIVE.fullmatch(between))

    def _before(self, phrase: list[Mention]) -> str:
        return self._text[max(0, phrase[0].start - _CONTEXT) : phrase[0].start]

    def _is_ruled_out(self, phrase: list[Mention]) -> bool:
        return bool(
            _RULED_OUT_BEFORE.search(self._before(phrase))
            or _RULED_OUT_AFTER.match(self._text, phrase[-1].end)
        )

    def _is_stated(self, phrase: list[Mention]) -> bool:
        before = self._before(phrase)
        return bool(
            _STATES_ANSWER.search(before)
            or _CHANGES_MIND.search(before)
            or _CALLED_RIGHT.match(self._text, phrase[-1].end)
        )

    def _opens_the_reply(self, phrase: list[Mention]) -> bool:
        """As in "B. It cannot be C", but not where the reply goes through the options in turn."""
        is_separated = re.match(
            r"[.,:;!)\n]| -| \(| because| since|$", self._text[phrase[-1].end :]
        )
        if phrase[0].start or not (is_separated or phrase[0].is_marked or len(phrase) > 1):
            return False
        return not any(
            other[0].is_label and other[0].option != phrase[0].option and self._starts_a_line(other)
            for other in self._phrases
            if not self._is_ruled_out(other)
        )

    def _starts_a_line(self, phrase: list[Mention]) -> bool:
        return self._before(phrase).endswith("\n") or len(phrase) > 1

    def _unless_withdrawn(self, phrase: list[Mention]) -> int | None:
        option = _only_option(phrase)
        withdrawn = any(
            later[0].start > phrase[0].start
            and later[0].is_label
            and _only_option(later) == option
            and self._is_ruled_out(later)
            for later in self._phrases
        )
        return None if withdrawn else option

    def _is_stray_letter(self, phrase: list[Mention]) -> bool:
        first = phrase[0]
        if len(phrase) > 1 or not first.is_label or first.is_marked:
            return False
        is_introduced = re.search(
            r"(?:^|[\n:,.是]|\b(?:so|but|is|it's|be|thus|hence|therefore|probably|likely|maybe|think))\s*$",
            self._before(phrase),
            re.IGNORECASE,
        )
        return not is_introduced

    def _outside_mentions(self) -> str:
        """The reply's own words: an option may itself read "Unable to determine"."""
        edges = [
            0,
            *(e for p in self._phrases for m in p for e in (m.start, m.end)),
            len(self._text),
        ]
        return " ".join(self._text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))


def _only_option(mentions: list[Mention]) -> int | None:
    options = {mention.option for mention in mentions}
    return options.pop() if len(options) == 1 else None

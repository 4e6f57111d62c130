"""What was taken out of a benchmark, and so must occur nowhere in its releases."""

from collections import defaultdict
from pathlib import PureWindowsPath

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.placeholders import has_placeholder, texts_in
from earmark.benchmark.item import REVIEWED_FIELDS, Item

#: A shorter text, such as the option "Yes", may occur anywhere by chance.
_SHORTEST = 20
_WORDING = REVIEWED_FIELDS - {"task"}


class Removed:
    """The texts of dropped, rejected and held items, and those that a correction replaced."""

    def __init__(self, benchmark: Benchmark) -> None:
        decisions = benchmark.decisions
        kept = {n: item for n, item in decisions.live.items() if n not in decisions.rejections}
        former = [item for n, item in enumerate(decisions.sources) if kept.get(n) is not item]
        edits = [line.edit.model_dump(mode="json") for line in decisions.log]
        texts = {text for text in texts_in([*map(_wording, former), *edits]) if text[_SHORTEST:]}
        texts -= set(filter(has_placeholder, texts))
        shown = {*texts_in([_wording(item) for item in kept.values()])} if texts else set()
        # A correction that only changes spaces removes nothing.
        whole = _single_spaced("\0".join(shown))
        self.texts = [text for text in texts - shown if _single_spaced(text) not in whole]
        self._by_start = defaultdict(list)
        for text in self.texts:
            self._by_start[text[:_SHORTEST]].append(text)

        names = {name for item in former for name in _names(item)}
        names.update(
            filter(None, (line.withdraws.name for line in decisions.log if line.withdraws))
        )
        names -= {name for item in kept.values() for name in _names(item)} if names else set()
        #: The names of the files that only those items used.
        self.file_names = {PureWindowsPath(name).name for name in names}

    def found_in(self, text: str) -> list[str]:
        """The longest first, because one may contain another."""
        starts = range(len(text) - _SHORTEST) if self.texts else ()
        likely = (t for n in starts for t in self._by_start.get(text[n : n + _SHORTEST], ()))
        return sorted({each for each in likely if each in text}, key=len, reverse=True)


def _single_spaced(text: str) -> str:
    return " ".join(text.split())


def _wording(item: Item) -> object:
    return item.model_dump(mode="json", include=_WORDING)


def _names(item: Item) -> list[str]:
    return [name for clip in item.clips for name in (*clip.sources, clip.published_path) if name]

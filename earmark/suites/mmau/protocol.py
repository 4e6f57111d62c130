"""How MMAU's items are asked and scored."""

from earmark.evaluate.scoring.word_match import WordMatchProtocol


class MmauProtocol(WordMatchProtocol):
    SLICES = ("difficulty", "category", "sub_category")

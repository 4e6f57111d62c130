"""How MMAU's items are asked and scored."""

from earmark.evaluate.comparing.suite_table import SuiteTable
from earmark.evaluate.scoring.word_match import WordMatchProtocol


class MmauProtocol(WordMatchProtocol):
    SLICES = ("difficulty", "category", "sub_category")
    TABLE = SuiteTable(titles={task: task.capitalize() for task in ("sound", "music", "speech")})

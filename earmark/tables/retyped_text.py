"""Keeping text such as 007, 1e5, 1/2 or TRUE as text when a spreadsheet opens and saves a CSV file.

Such a cell gets an apostrophe before it. Other programs take that for part of the text, so it
suits only sheets that come back to Earmark.
"""

import re

from earmark.tables.table_files import unescaped

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}(?![a-z])"
_PART = rf"[-+0-9\s.,:/%$€£¥()年月日]|(?<=[0-9.])[et](?=[-+0-9])|(?<=[0-9 ])[ap]m?$|{_MONTH}"
#: What a spreadsheet turns into a number, a date, a time or a truth value, in any letter case. A
#: short whole number comes back as it was, and a sign is escaped like a formula. The pattern means
#: the same in JavaScript.
RETYPED = rf"^(?!(?:0|[1-9][0-9]{{0,10}})$)'*(?![-+])(?:(?=.*[0-9])(?:{_PART})+|true|false)$"


def guarded(text: str) -> str:
    return f"'{text}" if re.match(RETYPED, text, re.IGNORECASE) else text


def unguarded(text: str) -> str:
    """A CSV file that was saved as a workbook also still has the apostrophes before formulas."""
    return text.removeprefix("'") if re.match(RETYPED, text, re.IGNORECASE) else unescaped(text)

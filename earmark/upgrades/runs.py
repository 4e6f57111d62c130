"""Runs before format 3.

They did not record their model's identity, and kept a rubric's verdict in a remark's heading.
"""

from typing import get_args

from earmark.evaluate.runs.folder import Run
from earmark.evaluate.runs.reply_lines import ReplyLine
from earmark.evaluate.scoring.results import RubricOutcome, RubricState


def upgraded_run(run: Run) -> Run:
    if (header := run.header).format_version >= 3:
        return run
    identity = dict(header.settings)
    if not header.asked or header.model.endswith("<lambda>"):  # Their names say nothing.
        identity["predictions"] = str(run.path.resolve())
    kind = _RunWithVerdictsInHeadings if header.judge else Run
    return kind(run.path, header.replace(identity=identity), run.scores)


class _RunWithVerdictsInHeadings(Run):
    def replies(self) -> list[ReplyLine]:
        return list(map(_with_rubrics, super().replies()))


def _with_rubrics(line: ReplyLine) -> ReplyLine:
    remarks, rubrics = {}, []
    for heading, text in (line.remarks or {}).items():
        title, _, ending = heading.rpartition(": ")
        if ending in get_args(RubricState):
            rubrics.append(RubricOutcome(title=title, verdict=ending, text=text))
        else:
            remarks[heading] = text
    return line.replace(remarks=remarks or None, rubrics=rubrics) if rubrics else line

"""Runs before format 3, which kept a rubric's verdict at the end of a remark's heading."""

from typing import get_args

from earmark.evaluate.runs.folder import ReplyLine, Run
from earmark.evaluate.scoring.results import RubricOutcome, RubricState


def upgraded_run(run: Run) -> Run:
    if run.header.format_version >= 3 or not run.header.judge:
        return run
    return _RunWithVerdictsInHeadings(run.path, run.header, run.scores)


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

"""A run's replies as rows, for `replies.csv` and for pandas."""

from collections.abc import Iterator
from pathlib import Path

from earmark.benchmark.notebook import with_tags
from earmark.evaluate.runs.folder import Run
from earmark.evaluate.scoring.results import Result
from earmark.models.prompt import Reply


def sheet_row(result: Result) -> dict[str, str | float | None]:
    reply = result.reply or Reply()
    return {
        "id": result.item.id,
        "variant": result.trial.variant,
        "task": result.item.task,
        "outcome": result.outcome,
        "score": result.recorded_score,
        "official_score": result.official_score,
        "key": result.trial.answer,
        "parsed": result.parsed,
        "reply": f"audio/{Path(reply.audio).name}" if reply.audio else reply.text,
        "error": reply.error,
        "rule": result.rule,
        **result.further_scores,
        **(result.own_scores or {}),
    }


def unscored_row(result: Result) -> dict[str, str | float | None]:
    """For an item whose answer is withheld or missing."""
    return sheet_row(result) | {"score": None}


def frame_rows(run: Run) -> Iterator[dict[str, object]]:
    items = run.questions()
    for line in run.replies():
        item, reply = items.get((line.id, line.item_digest)), line.reply or Reply()
        has_reply = line.reply is not None and reply.error is None
        row: dict[str, object] = {
            "id": line.id,
            "variant": line.variant,
            "control": line.control,
            **({"sample": (line.sample or 0) + 1} if run.header.samples > 1 else {}),
            "task": line.task,
            "question": item and item.question,
            "choices": list(line.choices or ()),
            "answer": line.answer or (item and item.answer),
            "reply": (reply.audio or reply.text) if has_reply else None,
            "outcome": line.outcome,
            "parsed": line.parsed,
            "rule": line.rule,
            "score": line.score,
            "official_score": line.official_score,
            **(line.judged or {}),
            **(line.own_scores or {}),
            "thinking": reply.thinking,
            "error": reply.error,
            "input_tokens": reply.input_tokens,
            "output_tokens": reply.output_tokens,
            "latency_s": reply.latency_s,
            "group": line.group,
        }
        yield with_tags(row, item.tags if item else {})

"""An Inspect task for any Earmark benchmark with text replies.

    earmark export BENCH --format requests -o requests
    inspect eval examples/inspect_task.py -T benchmark=$PWD/BENCH -T requests=$PWD/requests \
        --model openai/NAME

Inspect sends the requests. Earmark reads each reply and computes the benchmark's own metrics.
"""

from pathlib import Path

from inspect_ai import Task, task
from inspect_ai.dataset import Sample, json_dataset
from inspect_ai.model import ChatMessageUser, ContentAudio, ContentText, GenerateConfig
from inspect_ai.scorer import SampleScore, Score, metric, scorer

import earmark


@task
def earmark_benchmark(benchmark, requests):
    folder, grader = Path(requests).resolve(), earmark.load_grader(benchmark)

    def content(part):
        if part["type"] == "text":
            return ContentText(text=part["text"])
        path = folder / part["audio"]
        return ContentAudio(audio=str(path), format=path.suffix[1:])

    def sample(row):
        message = ChatMessageUser(content=[content(part) for part in row["parts"]])
        return Sample(id=row["request_id"], input=[message], target=row["target"])

    @metric
    def overall():
        def compute(scores: list[SampleScore]):
            replies = {each.sample_id: each.score.answer for each in scores}
            return {f"{m.name}_{m.scorer}": m.value for m in grader.scores(replies).overall}

        return compute

    @scorer(metrics=[overall()])
    def earmark_reader():
        async def score(state, target):
            reply = state.output.completion
            result = grader.grade(state.sample_id, reply)
            return Score(value=result.score, answer=reply, explanation=result.outcome)

        return score

    return Task(
        dataset=json_dataset(str(folder / "requests.jsonl"), sample),
        scorer=earmark_reader(),
        config=GenerateConfig(temperature=0),
    )

"""What a run's report says."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from earmark.benchmark.benchmark import Benchmark
from earmark.core.errors import counted
from earmark.evaluate.labels import option_labels
from earmark.evaluate.metrics import Metric, Scores
from earmark.evaluate.protocol import Protocol
from earmark.evaluate.results import Result
from earmark.evaluate.run_folder import RunHeader
from earmark.models.prompt import Sent
from earmark.report.blocks import Card, Cell, Headline, Option, Page, Score, Section, Table

METRIC_TITLES = {
    "aa": "Average accuracy",
    "acr": "All-correct rate",
    "cr": "Consistency",
    "emr": "Exact match",
    "ifr": "Instruction following",
    "macro_f1": "Macro-F1",
}


def metric_title(name: str) -> str:
    return METRIC_TITLES.get(name, name.replace("_", " ").capitalize())


def as_score(metric: Metric) -> Score:
    return Score(metric.value, metric.low, metric.high, metric.chance)


def run_page(
    header: RunHeader, scores: Scores, results: Sequence[Result], protocol: Protocol
) -> Page:
    items = counted(len(protocol.benchmark.items), "item")
    facts = [items, counted(len(results), "request"), f"protocol {header.protocol}"]
    return Page(
        title=header.describe(),
        subtitle=" · ".join([*facts, f"Earmark {header.tools['earmark']}"]),
        headlines=[
            Headline(metric_title(m.name), f"{m.scorer}, {counted(m.n, 'item')}", as_score(m))
            for m in scores.overall
        ],
        tallies={outcome.replace("_", " "): count for outcome, count in scores.outcomes.items()},
        notes=header.notes,
        sections=[*_slice_sections(scores.metrics), *protocol.sections(results, scores.metrics)],
        cards=[_card(result, protocol.benchmark) for result in results],
    )


def _slice_sections(metrics: Sequence[Metric]) -> Iterator[Section]:
    by_tags: dict[tuple[str, ...], list[Metric]] = defaultdict(list)
    for metric in metrics:
        if metric.slice:
            by_tags[tuple(metric.slice)].append(metric)
    for tags, members in by_tags.items():
        columns = list(dict.fromkeys((metric.name, metric.scorer) for metric in members))
        by_value: dict[str, dict[tuple[str, str], Metric]] = defaultdict(dict)
        for metric in members:
            value = ", ".join(map(str, metric.slice.values()))
            by_value[value][metric.name, metric.scorer] = metric
        rows: list[list[Cell]] = [
            [
                value,
                max(metric.n for metric in found.values()),
                *(as_score(found[column]) if column in found else None for column in columns),
            ]
            for value, found in by_value.items()
        ]
        title = " and ".join(tags).replace("_", " ")
        headings = [f"{metric_title(name)} ({scorer})" for name, scorer in columns]
        table = Table([title.capitalize(), "Items", *headings], rows)
        yield Section(f"By {title}", [table], is_folded=tags != ("task",))


def _card(result: Result, benchmark: Benchmark) -> Card:
    item, trial = result.item, result.trial
    choices = trial.prompt.choices
    facets = {"task": item.task, "split": item.split}
    if result.official_score is not None and choices:
        facets["scorers"] = "agree" if result.official_score == result.score else "differ"
    return Card(
        name=f"{item.id} · {trial.variant}" if trial.variant else item.id,
        verdict=result.outcome.replace("_", " "),
        question=item.question,
        options=[
            Option(label, choice, is_key=choice == trial.answer, is_chosen=choice == result.parsed)
            for label, choice in zip(option_labels(choices), choices, strict=True)
        ],
        clips=[benchmark.audio_path(clip) for clip in trial.clips],
        texts={heading: text for heading, text in _texts(result).items() if text},
        facets=facets | {tag: str(value) for tag, value in item.tags.items() if tag not in facets},
        needs_attention=result.score < 1,
    )


def _texts(result: Result) -> dict[str, str | None]:
    texts: dict[str, str | None] = {}
    if reply := result.reply:
        texts |= {
            "Error": reply.error,
            "Reply": reply.text or (None if reply.error else "(empty)"),
            "Thinking": reply.thinking,
            "Sent": "; ".join(map(_describe_sent, reply.sent or ())),
        }
    if result.item.kind == "transcript":
        texts |= {"Reference": result.trial.answer, "Word accuracy": f"{result.score:.1%}"}
    if result.official_score not in (None, result.score):
        texts["Official score"] = f"{result.official_score:.3g}"
    texts |= {metric_title(name): f"{score:.1%}" for name, score in result.judged.items()}
    return {**texts, **result.remarks, "Judge error": result.judge_error}


def _describe_sent(sent: Sent) -> str:
    form = f"{sent.duration_s:.1f} s, {sent.rate_hz} Hz, {counted(sent.channels, 'channel')}"
    return ", ".join([form, sent.codec, *sent.changes])

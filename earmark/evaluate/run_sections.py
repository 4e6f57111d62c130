"""The sections that every run's report has, whatever its protocol."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from earmark.core.errors import counted
from earmark.core.suite import Suite
from earmark.evaluate.hearing_test import ProbeResult
from earmark.evaluate.metric_descriptions import describe_metric
from earmark.evaluate.metrics import Metric
from earmark.evaluate.results import Result
from earmark.report.blocks import Cell, Figure, PageTable, Section
from earmark.report.plots import plot

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_POSITIONS_PLOTTED = 8


def meanings_section(metrics: Sequence[Metric], suite: Suite) -> Iterator[Section]:
    described = {metric.name: describe_metric(metric.name, suite) for metric in metrics}
    sentences = [
        f"{each.title} ({name}): {each.meaning}" for name, each in described.items() if each.meaning
    ]
    if sentences:
        yield Section("What the metrics mean", sentences, is_folded=True)


def slice_sections(metrics: Sequence[Metric], suite: Suite) -> Iterator[Section]:
    by_tags: dict[tuple[str, ...], list[Metric]] = defaultdict(list)
    for metric in metrics:
        if metric.slice and list(metric.slice) != ["control"]:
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
                *(found[column].as_score() if column in found else None for column in columns),
            ]
            for value, found in by_value.items()
        ]
        title = " and ".join(tags).replace("_", " ")
        headings = [f"{describe_metric(name, suite).title} ({scorer})" for name, scorer in columns]
        table = PageTable([title.capitalize(), "Items", *headings], rows)
        yield Section(f"By {title}", [table], is_folded=tags != ("task",))


def scorers_section(results: Sequence[Result]) -> Iterator[Section]:
    """The replies on which the published scorer and the strict scorer disagree."""
    chosen = [result for result in results if result.trial.prompt.choices]
    if all(result.official_score is None for result in chosen):
        return
    verdicts: dict[float | None, str] = {None: "dropped", 0: "wrong", 1: "right"}
    cases = Counter(
        (verdicts.get(result.official_score, "partly right"), result.outcome.replace("_", " "))
        for result in chosen
        if result.official_score != result.score
    )
    summary = f"The two scorers differ on {cases.total():,} of {counted(len(chosen), 'request')}."
    rows: list[list[Cell]] = [[*case, count] for case, count in cases.most_common()]
    details: list[str | PageTable] = [
        PageTable(["Official", "Strict", "Requests"], rows),
        'To read them, set the filter "scorers" below to "differ".',
    ]
    yield Section("Official against strict", [summary, *(details if cases else ())], not cases)


def position_section(results: Sequence[Result]) -> Iterator[Section]:
    picked = [result for result in results if result.parsed is not None]
    width = max((len(result.trial.prompt.choices) for result in picked), default=0)
    if not 1 < width <= _MOST_POSITIONS_PLOTTED:
        return
    picks = Counter(r.trial.prompt.choices.index(r.parsed or "") for r in picked)
    answers = Counter(
        result.trial.prompt.choices.index(answer)
        for result in picked
        if (answer := result.trial.answer or "") in result.trial.prompt.choices
    )

    def draw(axes: "Axes") -> None:
        positions = np.arange(width)
        for offset, name, counts in ((-0.2, "right answer", answers), (0.2, "chosen", picks)):
            shares = [100 * counts[position] / len(picked) for position in range(width)]
            axes.bar(positions + offset, shares, 0.4, label=name)
        axes.set(xlabel="Position of the option", ylabel="Share of replies (%)")
        axes.set_xticks(positions, [str(position + 1) for position in positions])
        axes.legend()

    caption = (
        "The positions of the right answers and of the model's choices. A difference between them "
        "shows a position bias."
    )
    yield Section("Answer positions", [plot(draw, caption)], is_folded=True)


def hearing_section(hearing: Sequence[ProbeResult]) -> Iterator[Section]:
    rows: list[list[Cell]] = [
        [each.faculty, each.verdict, f"{each.right} of {each.asked}", ", ".join(each.invalidates)]
        for each in hearing
    ]
    if rows:
        yield Section(
            "Hearing test", [PageTable(["Ability", "Verdict", "Right", "Invalidates"], rows)]
        )


def usage_section(results: Sequence[Result]) -> Iterator[Section]:
    replies = [result.reply for result in results if result.reply and result.reply.sent is not None]
    if not replies:
        return
    audio_s = [sum(sent.duration_s for sent in reply.sent or ()) for reply in replies]
    measures: dict[str, Sequence[float | None]] = {
        "Audio sent (s)": audio_s,
        "Input tokens": [reply.input_tokens for reply in replies],
        "Output tokens": [reply.output_tokens for reply in replies],
        "Latency (s)": [reply.latency_s for reply in replies],
        "Time to first token (s)": [reply.first_token_s for reply in replies],
    }
    if costs := [reply.cost for reply in replies if reply.cost]:
        measures |= {
            "Audio tokens": [cost.audio_tokens for cost in costs],
            "Audio tokens kept": [cost.kept_audio_tokens for cost in costs],
            "Decode (s)": [cost.decode_s for cost in costs],
            f"Peak {costs[0].memory} memory (MB)": [(c.peak_bytes or 0) / 1e6 for c in costs],
        }
    rows: list[list[Cell]] = []
    for name, values in measures.items():
        if known := [value for value in values if value is not None]:
            typical = [round(float(figure), 3) for figure in np.percentile(known, [50, 95])]
            total = None if name.startswith("Peak") else round(sum(known), 1)
            rows.append([name, len(known), *typical, total])

    def draw(axes: "Axes") -> None:
        axes.scatter(audio_s, [reply.latency_s or 0 for reply in replies], s=8, alpha=0.5)
        axes.set(xlabel="Audio sent (s)", ylabel="Latency (s)", xlim=(0, None), ylim=(0, None))

    blocks: list[PageTable | Figure] = [
        PageTable(["Per request", "Requests", "Median", "95th percentile", "Total"], rows),
        plot(draw, "The latency of each request, without its retries.", image_format="png"),
    ]
    yield Section("Usage", blocks, is_folded=True)

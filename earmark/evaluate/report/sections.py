"""The sections that every run's report has, whatever its protocol."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from earmark.benchmark.suite import Suite
from earmark.core.errors import counted
from earmark.evaluate.asking.prompt_file import prompt_text
from earmark.evaluate.report.breakdowns import breakdowns, main_breakdowns, shown_alike
from earmark.evaluate.report.cards import scorers_differ, verdict_of
from earmark.evaluate.scoring.metric_descriptions import describe_metric
from earmark.evaluate.scoring.metrics import Metric
from earmark.evaluate.scoring.population import studied
from earmark.evaluate.scoring.results import AnyScorer, Result
from earmark.evaluate.studies.hearing_test import ProbeResult
from earmark.report.blocks import Cell, Figure, PageTable, Section
from earmark.report.plots import plot

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: The name of a metric, and its scorer.
_Column = tuple[str, AnyScorer]

_MOST_POSITIONS_PLOTTED = 8


def slice_sections(metrics: Sequence[Metric], suite: Suite) -> Iterator[Section]:
    found = breakdowns(metrics)
    main = main_breakdowns(found)
    for breakdown in found:
        cells = {
            value: {(m.name, m.scorer): m for m in row} for value, row in breakdown.rows.items()
        }
        columns = _distinct_columns(list(cells.values()))
        rows: list[list[Cell]] = [
            [
                value,
                most := max(metric.n for metric in row.values()),
                *(row[column].as_score(most) if column in row else None for column in columns),
            ]
            for value, row in cells.items()
        ]
        names = Counter(name for name, _ in columns)
        headings = [
            describe_metric(name, suite).title + (f" ({scorer})" if names[name] > 1 else "")
            for name, scorer in columns
        ]
        table = PageTable([breakdown.title.capitalize(), "Items", *headings], rows)
        yield Section(f"By {breakdown.title}", [table], is_folded=breakdown not in main)


def _distinct_columns(rows: Sequence[Mapping[_Column, Metric]]) -> list[_Column]:
    """Another scorer gets a column only if it differs from the strict one in some row."""

    def repeats_strict(name: str, scorer: AnyScorer) -> bool:
        pairs = [(row.get((name, scorer)), row.get((name, "strict"))) for row in rows]
        return scorer != "strict" and all(
            a is b or (a and b and shown_alike(a, b)) for a, b in pairs
        )

    columns = dict.fromkeys(column for row in rows for column in row)
    return [column for column in columns if not repeats_strict(*column)]


def scorers_section(
    results: Sequence[Result], overall: Sequence[Metric], suite: Suite
) -> Iterator[Section]:
    """Counts the same requests that the filter `scorers` lists."""
    cases = Counter(
        (_official_verdict(result), verdict_of(result))
        for result in results
        if scorers_differ(result)
    )
    blocks: list[str | PageTable] = [
        f"The two scorers give different scores to {cases.total():,} of "
        f"{counted(len(results), 'request')}."
    ]
    strict = {metric.name: metric for metric in overall if metric.scorer == "strict"}
    unequal = [
        metric.name
        for metric in overall
        if metric.scorer == "official" and not shown_alike(metric, strict.get(metric.name, metric))
    ]
    if cases:
        rows: list[list[Cell]] = [[*case, count] for case, count in cases.most_common()]
        blocks += [
            PageTable(["Official", "Strict", "Requests"], rows),
            'To read them, set the filter "scorers" below to "differ". Each card gives the reason.',
        ]
    for described in (describe_metric(name, suite) for name in unequal):
        if described.official_difference:
            blocks.append(f"{described.title}: {described.official_difference}")
    yield Section("Official against strict", blocks, is_folded=not (cases or unequal))


def _official_verdict(result: Result) -> str:
    if (score := result.official_score) is None:
        return "left out"
    if result.item.kind == "choice":
        return "correct" if score else "wrong"
    return "higher" if score > result.score else "lower"


def position_section(results: Sequence[Result]) -> Iterator[Section]:
    picked = [r for r in studied(results) if r.item.kind == "choice" and r.parsed is not None]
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
        "The positions of the right answers and of the model's choices, in "
        f"{counted(len(picked), 'reply', 'replies')}. A difference shows a position bias."
    )
    yield Section("Answer positions", [plot(draw, caption)], is_folded=True)


def prompt_section(results: Sequence[Result], is_changed: bool) -> Iterator[Section]:
    """The first request of each kind of answer."""
    firsts = {result.item.kind: result for result in reversed(results)}
    blocks: list[str] = []
    for result in reversed(firsts.values()):
        blocks += [
            f"For the item {result.item.id}, the model got:",
            prompt_text(result.trial.prompt),
        ]
    if blocks:
        yield Section("Prompt", blocks, is_folded=not is_changed)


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

    timed = [(s, r.latency_s) for s, r in zip(audio_s, replies, strict=True) if r.latency_s]

    def draw(axes: "Axes") -> None:
        lengths_s, latencies_s = zip(*timed, strict=True)
        axes.scatter(lengths_s, latencies_s, s=8, alpha=0.5)
        axes.set(xlabel="Audio sent (s)", ylabel="Latency (s)", xlim=(0, None), ylim=(0, None))

    blocks: list[PageTable | Figure] = [
        PageTable(["Per request", "Requests", "Median", "95th percentile", "Total"], rows),
    ]
    if timed:
        blocks.append(plot(draw, "Each request's latency, without retries.", image_format="png"))
    yield Section("Usage", blocks, is_folded=True)

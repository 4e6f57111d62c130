"""What a run's report says."""

from collections.abc import Sequence
from pathlib import Path

from earmark.benchmark.audio_references import OUTPUT, input_names
from earmark.core.errors import counted
from earmark.core.suite import Suite
from earmark.evaluate import run_sections
from earmark.evaluate.control_effects import ControlEffect, control_section
from earmark.evaluate.controls import CONTROLS
from earmark.evaluate.metric_descriptions import describe_metric
from earmark.evaluate.metrics import Scores
from earmark.evaluate.option_labels import option_labels
from earmark.evaluate.protocol import Protocol
from earmark.evaluate.results import Result
from earmark.evaluate.run_folder import RunHeader
from earmark.models.prompt import Sent
from earmark.report.blocks import Card, Headline, Option, Page


def run_page(
    header: RunHeader,
    scores: Scores,
    results: Sequence[Result],
    effects: Sequence[ControlEffect],
    protocol: Protocol,
) -> Page:
    suite = protocol.benchmark.suite
    items = counted(len(protocol.benchmark.items), "item")
    facts = [items, counted(len(results), "request"), f"protocol {header.protocol}"]
    ordinary = [result for result in results if not result.trial.control]
    own_metrics = [metric for metric in scores.metrics if "control" not in metric.slice]
    sections = [
        *run_sections.hearing_section(header.hearing),
        *([control_section(effects)] if effects else []),
        *run_sections.slice_sections(scores.metrics, suite),
        *run_sections.meanings_section(scores.metrics, suite),
        *run_sections.scorers_section(ordinary),
        *(protocol.sections(ordinary, own_metrics) if ordinary else ()),
        *run_sections.position_section(ordinary),
        *run_sections.usage_section(results),
    ]
    return Page(
        title=header.describe(),
        subtitle=" · ".join([*facts, f"Earmark {header.tools['earmark']}"]),
        headlines=[
            Headline(
                describe_metric(m.name, suite).title,
                f"{m.scorer}, {counted(m.n, 'item')}",
                m.as_score(),
            )
            for m in scores.overall
        ],
        tallies={outcome.replace("_", " "): count for outcome, count in scores.outcomes.items()},
        notes=header.notes,
        sections=sorted(sections, key=lambda section: section.is_folded),
        cards=[_card(result, protocol, bool(header.controls)) for result in results],
    )


def _card(result: Result, protocol: Protocol, has_controls: bool) -> Card:
    benchmark, item, trial = protocol.benchmark, result.item, result.trial
    choices = trial.prompt.choices
    facets = {"task": item.task, "split": item.split}
    if has_controls:
        facets["control"] = trial.control or "none"
    if result.official_score is not None and choices:
        facets["scorers"] = "agree" if result.official_score == result.score else "differ"
    facets |= protocol.facets(result)
    edited = [Path(result.reply.audio)] if result.reply and result.reply.audio else []
    return Card(
        name=f"{item.id} · {trial.variant}" if trial.variant else item.id,
        verdict=result.outcome.replace("_", " "),
        question=item.question,
        options=[
            Option(label, choice, is_key=choice == trial.answer, is_chosen=choice == result.parsed)
            for label, choice in zip(option_labels(choices), choices, strict=True)
        ],
        clips=[*(benchmark.audio_path(clip, fetch=False) for clip in trial.clips), *edited],
        texts={heading: text for heading, text in _texts(result, benchmark.suite).items() if text},
        facets=facets | {tag: str(value) for tag, value in item.tags.items() if tag not in facets},
        needs_attention=result.score < 1 and not trial.control,
    )


def _texts(result: Result, suite: Suite) -> dict[str, str | None]:
    texts: dict[str, str | None] = {"The model got": CONTROLS.get(result.trial.control)}
    if reply := result.reply:
        if reply.audio:
            names = enumerate([*input_names(len(result.trial.clips)), OUTPUT], 1)
            texts["Clips"] = ", ".join(f"{number} is {name}" for number, name in names)
        texts |= {
            "Error": reply.error,
            "Reply": reply.text or (None if reply.error or reply.audio else "(empty)"),
            "Thinking": reply.thinking,
            "Captions": "\n".join(reply.captions or ()),
            "Sent": "; ".join(map(_describe_sent, reply.sent or ())),
        }
    if result.item.kind == "transcript":
        texts |= {"Reference": result.trial.answer, "Word accuracy": f"{result.score:.1%}"}
    if result.official_score not in (None, result.score):
        texts["Official score"] = f"{result.official_score:.3g}"
    texts |= {
        describe_metric(name, suite).title: f"{score:.1%}" for name, score in result.judged.items()
    }
    return {**texts, **result.remarks, "Judge error": result.judge_error}


def _describe_sent(sent: Sent) -> str:
    form = f"{sent.duration_s:.1f} s, {sent.rate_hz} Hz, {counted(sent.channels, 'channel')}"
    return ", ".join([form, sent.codec, *sent.changes])

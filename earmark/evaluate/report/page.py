"""What a run's report says."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from earmark.benchmark.suite import Suite
from earmark.core.errors import counted
from earmark.core.lazy_list import LazyList
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.evaluate.asking.prompt_file import CHANGED_PROMPT
from earmark.evaluate.asking.protocol import Protocol
from earmark.evaluate.report import sections
from earmark.evaluate.report.breakdowns import shown_alike
from earmark.evaluate.report.cards import run_card
from earmark.evaluate.report.degradation_section import degradation_sections
from earmark.evaluate.report.difficulty_section import difficulty_sections
from earmark.evaluate.report.heard_audio import heard_audio
from earmark.evaluate.runs.folder import RunHeader
from earmark.evaluate.runs.questions import write_asked_items
from earmark.evaluate.scoring.metric_descriptions import SCORER_MEANINGS, describe_metric
from earmark.evaluate.scoring.metrics import Metric, Scores
from earmark.evaluate.scoring.results import Result
from earmark.evaluate.studies.control_effects import ControlEffect, control_section
from earmark.evaluate.studies.degradation import Curve
from earmark.report.blocks import Headline, Page


def run_page(
    header: RunHeader,
    scores: Scores,
    results: Sequence[Result],
    effects: Sequence[ControlEffect],
    curves: Sequence[Curve],
    protocol: Protocol,
    run_folder: Path,
    cache: Cache,
    workers: Workers,
) -> Page:
    """The page, once the files that it and a later comparison need are in the run folder."""
    benchmark, suite = protocol.benchmark, protocol.benchmark.suite
    write_asked_items(run_folder, benchmark, benchmark.items)
    heard = heard_audio(results, protocol, run_folder, cache, workers)
    ordinary = [result for result in results if not result.trial.control]
    own_metrics = [metric for metric in scores.metrics if "control" not in metric.slice]
    plotted = [metric for curve in curves for metric in curve.metrics]
    has_official = any(metric.scorer == "official" for metric in own_metrics)
    shows_prompt = header.asked or header.prompt
    shown = [
        *sections.hearing_section(header.hearing),
        *([control_section(effects)] if effects else []),
        *degradation_sections(curves, suite),
        *difficulty_sections(own_metrics),
        *sections.slice_sections([m for m in scores.metrics if m not in plotted], suite),
        *(sections.scorers_section(ordinary, scores.overall) if has_official else ()),
        *(protocol.sections(ordinary, own_metrics) if ordinary else ()),
        *sections.position_section(ordinary),
        *sections.usage_section(results),
        *(sections.prompt_section(ordinary, bool(header.prompt)) if shows_prompt else ()),
    ]
    facts = [counted(len(benchmark.items), "item"), counted(len(results), "request")]
    flags = {"has_controls": bool(header.controls), "has_official": has_official}
    return Page(
        kind="run",
        title=header.describe(),
        subtitle=" · ".join(
            [*facts, f"protocol {header.protocol}", f"Earmark {header.tools['earmark']}"]
        ),
        warning=CHANGED_PROMPT if header.prompt else None,
        headlines=list(_headlines(scores.overall, suite)),
        terms=_terms(scores, suite),
        tally_caption=_tally_caption(scores, results),
        notes=[note for note in header.notes if note != CHANGED_PROMPT],
        sections=sorted(shown, key=lambda section: section.is_folded),
        cards=LazyList(
            lambda n: run_card(results[n], heard[n], protocol, **flags), range(len(results))
        ),
    )


def _headlines(overall: Sequence[Metric], suite: Suite) -> Iterator[Headline]:
    """One tile for each metric. Scorers that give the same figure share it."""
    by_name = defaultdict(list)
    for metric in overall:
        by_name[metric.name].append(metric)
    for name, metrics in by_name.items():
        alike: dict[int, list[Metric]] = defaultdict(list)
        for metric in metrics:
            alike[next(i for i, other in enumerate(metrics) if shown_alike(metric, other))].append(
                metric
            )
        scores = {
            " and ".join(m.scorer for m in same): same[0].as_score() for same in alike.values()
        }
        described = describe_metric(name, suite)
        yield Headline(
            described.title, name, described.meaning, counted(metrics[0].n, "item"), scores
        )


def _terms(scores: Scores, suite: Suite) -> dict[str, str]:
    """The scorers, and the metrics that appear only in tables and so have no tile."""
    with_tile = {metric.name for metric in scores.overall}
    terms: dict[str, str] = {
        metric.scorer: SCORER_MEANINGS[metric.scorer] for metric in scores.metrics
    }
    others = {
        m.name: describe_metric(m.name, suite) for m in scores.metrics if m.name not in with_tile
    }
    return {
        **terms,
        **{d.named(name): d.meaning for name, d in others.items() if d.meaning},
    }


def _tally_caption(scores: Scores, results: Sequence[Result]) -> str:
    has_controls = any(result.trial.control for result in results)
    caption = "These count requests" + (
        ", including those of the controls." if has_controls else "."
    )
    chosen = [
        result for result in results if result.item.kind == "choice" and not result.trial.control
    ]
    share = sum(result.score for result in chosen) / len(chosen) if chosen else None
    if share is not None and all(abs(metric.value - share) > 0.0005 for metric in scores.overall):
        which = "ordinary requests" if has_controls else "requests"
        caption += (
            f" Of the {which}, {100 * share:.1f} % are correct. The scores above differ from that "
            "because they weight the requests, as their tiles explain."
        )
    return caption

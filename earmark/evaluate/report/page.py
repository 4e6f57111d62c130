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
from earmark.evaluate.scoring.metric_descriptions import (
    OUTCOME_MEANINGS,
    SCORER_MEANINGS,
    SPREAD_MEANING,
    describe_metric,
)
from earmark.evaluate.scoring.metrics import Metric, Scores
from earmark.evaluate.scoring.population import Population
from earmark.evaluate.studies.control_effects import ControlEffect, control_section
from earmark.evaluate.studies.degradation import Curve
from earmark.report.blocks import Card, Headline, Page


def run_page(
    header: RunHeader,
    scores: Scores,
    population: Population,
    effects: Sequence[ControlEffect],
    curves: Sequence[Curve],
    protocol: Protocol,
    run_folder: Path,
    cache: Cache,
    workers: Workers,
) -> Page:
    """The page, once the files that it and a later comparison need are in the run folder."""
    benchmark, results, scored = protocol.benchmark, population.results, population.scored
    suite = header.with_own_metrics(benchmark.suite)
    write_asked_items(run_folder, benchmark, benchmark.items)
    heard = heard_audio(results, protocol, run_folder, cache, workers)
    plotted = [metric for curve in curves for metric in curve.metrics]
    unplotted = [metric for metric in scores.metrics if metric not in plotted]
    of_scored = [metric for metric in unplotted if "control" not in metric.slice]
    has_official = any(metric.scorer == "official" for metric in of_scored)
    # A protocol's own sections hold thresholds and published results, which need the originals.
    has_originals = scored and not population.has_only_variants
    shows_prompt = header.asked or header.prompt
    shown = [
        *sections.hearing_section(header.hearing),
        *([control_section(effects)] if effects else []),
        *degradation_sections(curves, suite),
        *difficulty_sections(of_scored),
        *sections.slice_sections(unplotted, suite),
        *(sections.scorers_section(scored, scores.overall, suite) if has_official else ()),
        *(protocol.sections(scored, of_scored) if has_originals else ()),
        *sections.position_section(scored),
        *sections.usage_section(results),
        *(sections.prompt_section(scored, bool(header.prompt)) if shows_prompt else ()),
    ]
    officially_scored = set(map(id, scored)) if has_official else set()
    own_units = {name: each.unit for name, each in header.metrics.items()}

    def card(number: int) -> Card:
        return run_card(
            results[number],
            heard[number],
            protocol,
            has_controls=bool(header.controls),
            has_official=id(results[number]) in officially_scored,
            own_units=own_units,
        )

    facts = [counted(len(benchmark.items), "item"), counted(len(results), "request")]
    facts += [f"protocol {header.protocol}", f"Earmark {header.tools['earmark']}"]
    return Page(
        kind="run",
        title=header.title,
        subtitle=" · ".join([header.model, *facts] if header.name else facts),
        warning=CHANGED_PROMPT if header.prompt else None,
        headlines=list(_headlines(scores.overall, suite)),
        terms=_terms(scores, suite),
        tally_caption=_tally_caption(scores, population),
        notes=[note for note in header.notes if note != CHANGED_PROMPT],
        sections=sorted(shown, key=lambda section: section.is_folded),
        cards=LazyList(card, range(len(results))),
        main_filters=["scorers", "control"],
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
        # Unless all scorers count the same number of items, each figure states its own.
        common = metrics[0].n if len({metric.n for metric in metrics}) == 1 else 0
        scores = {
            " and ".join(m.scorer for m in same): same[0].as_score(common)
            for same in alike.values()
        }
        described, detail = describe_metric(name, suite), counted(common, "item") if common else ""
        yield Headline(described.title, name, described.meaning, detail, scores)


def _terms(scores: Scores, suite: Suite) -> dict[str, str]:
    """The scorers, the outcomes, and the metrics that appear only in tables and so have no tile."""
    with_tile = {metric.name for metric in scores.overall}
    terms: dict[str, str] = {
        metric.scorer: SCORER_MEANINGS[metric.scorer] for metric in scores.metrics
    }
    others = {
        m.name: describe_metric(m.name, suite) for m in scores.metrics if m.name not in with_tile
    }
    return {
        **terms,
        **({"spread": SPREAD_MEANING} if any(m.samples for m in scores.metrics) else {}),
        **{
            outcome.replace("_", " "): OUTCOME_MEANINGS[outcome]
            for outcome, count in scores.outcomes.items()
            if count and outcome in OUTCOME_MEANINGS
        },
        **{d.named(name): d.meaning for name, d in others.items() if d.meaning},
    }


def _tally_caption(scores: Scores, population: Population) -> str:
    others = {
        "controls": len(population.ordinary) < len(population.results),
        "variants": len(population.scored) < len(population.ordinary),
    }
    included = " and the ".join(name for name, are_there in others.items() if are_there)
    caption = "These count requests" + (
        f", including those of the {included}." if included else "."
    )
    chosen = [result.score for result in population.scored if result.item.kind == "choice"]
    share = sum(chosen) / len(chosen) if chosen else None
    if share is not None and all(abs(metric.value - share) > 0.0005 for metric in scores.overall):
        caption += (
            f" Of the scored requests with options, {100 * share:.1f} % are correct. The scores "
            "above differ from that because they weight the requests, as their tiles explain."
        )
    return caption

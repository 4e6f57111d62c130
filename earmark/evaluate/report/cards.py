"""The card of one request in a run's report."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from earmark.benchmark.answer_values import accepted_answers, options_in
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.rubrics.audio_references import OUTPUT
from earmark.core.errors import counted
from earmark.evaluate.asking.option_labels import option_labels, without_own_letters
from earmark.evaluate.asking.protocol import Protocol
from earmark.evaluate.reading.strict_reader import why_unread
from earmark.evaluate.scoring.metric_descriptions import describe_metric
from earmark.evaluate.scoring.open_answers import JUDGED
from earmark.evaluate.scoring.results import Result
from earmark.evaluate.studies.controls import CONTROLS
from earmark.models.prompt import Sent
from earmark.report.blocks import Card, Entry, Option, Player
from earmark.report.item_cards import (
    clip_labels,
    clip_path,
    entries_of,
    item_facets,
    reference_players,
    rubric_entry,
    timeline_of,
)

_SHOWN_REFERENCES = ("target", "uncut")


def card_options(
    choices: Sequence[str], answer: str | None, chosen: str | None = None
) -> list[Option]:
    """For a set, `answer` and `chosen` are its stored lists."""
    right, picked = options_in(answer, choices), options_in(chosen, choices)
    shown = zip(option_labels(choices), without_own_letters(choices), choices, strict=True)
    return [
        Option(label, text, is_answer=choice in right, is_chosen=choice in picked)
        for label, text, choice in shown
    ]


def scorers_differ(result: Result) -> bool:
    """For a run that has an official score. A request that it leaves out counts as differing."""
    kind = result.item.kind
    if result.item.answer_kind or (kind == "edit" and not result.further_scores):
        return False
    return result.official_score is None or not math.isclose(result.official_score, result.score)


def verdict_of(result: Result) -> str:
    if result.item.kind == "edit" and result.outcome == "answered" and result.further_scores:
        if result.judge_error:
            return "not judged"
        return "edit passed" if result.score == 1 else "edit failed"
    if result.item.kind == "open" and result.outcome == "answered":
        if result.judge_error:
            return "not judged"
        if JUDGED in result.further_scores:
            return "correct" if result.further_scores[JUDGED] else "wrong"
        return "correct" if result.score else "no exact match"
    if result.item.kind in ("span", "set") and result.outcome == "answered":
        return "correct" if result.score == 1 else "partly right" if result.score else "wrong"
    return result.outcome.replace("_", " ")


def run_card(
    result: Result,
    heard: Sequence[Path],
    protocol: Protocol,
    *,
    has_controls: bool,
    has_official: bool,
    own_units: Mapping[str, str],
) -> Card:
    """`has_official` says whether an official score counts this request's item."""
    item, trial, choices = result.item, result.trial, result.trial.prompt.choices
    differs = has_official and scorers_differ(result)
    facets: dict[str, str | Sequence[str]] = {**protocol.facets(result)}
    if has_controls:
        facets["control"] = trial.control or "none"
    if result.rule:
        facets["read by"] = result.rule
    if has_official:
        facets["scorers"] = "differ" if differs else "agree"
    entries = [*_reply_entries(result), *_score_entries(result, protocol.benchmark)]
    for name, score in (result.own_scores or {}).items():
        entries.append(Entry(name, f"{score:.4g} {own_units[name]}".strip()))
    if differs:
        entries.insert(1, Entry("Why the official score differs", _difference(result, protocol)))
    return Card(
        name=f"{item.id} · {trial.variant}" if trial.variant else item.id,
        verdict=verdict_of(result),
        question=item.question,
        options=card_options(choices, trial.answer, result.parsed),
        players=_players(result, heard, protocol.benchmark),
        entries=entries,
        facets=item_facets(item) | facets,
        needs_attention=result.score < 1 and not trial.control,
    )


def _players(result: Result, heard: Sequence[Path], benchmark: Benchmark) -> list[Player]:
    item = result.item
    references = reference_players(benchmark, item, _SHOWN_REFERENCES)
    names = {player.path: player.label for player in references if item.kind != "edit"}
    if item.kind == "edit":  # a later turn may send an input again
        heard = [clip_path(benchmark, clip) for clip in item.audio]
    labels = iter(clip_labels(item, sum(path not in names for path in heard)))
    # The timeline belongs to the first clip as it is stored, and not to a fragment of it.
    timeline = timeline_of(benchmark, item)
    timed = clip_path(benchmark, item.audio[0]) if timeline and item.audio else None
    players = [
        Player(names.get(path) or next(labels), path, timeline if path == timed else ())
        for path in heard
    ]
    if result.reply and result.reply.audio:
        players.append(Player(OUTPUT, Path(result.reply.audio)))
    if item.kind == "edit":
        return players + references
    unheard = [each for each in references if each.path not in heard and not result.trial.control]
    return players + [replace(each, label=f"{each.label} (not sent)") for each in unheard]


def _reply_entries(result: Result) -> list[Entry]:
    texts: dict[str, str | None] = {}
    if reply := result.reply:
        texts = {
            "Error": reply.error,
            "Reply": reply.text or (None if reply.error or reply.audio else "(empty)"),
            "Thinking": reply.thinking,
            "Captions": "\n".join(reply.captions or ()),
            "Sent": "; ".join(map(_describe_sent, reply.sent or ())),
        }
    if result.outcome == "unparsed":
        texts["Why it is unparsed"] = _why_unparsed(result)
    return entries_of(
        texts
        | {"Read by the rule": result.rule, "The model got": CONTROLS.get(result.trial.control)}
    )


def _why_unparsed(result: Result) -> str:
    if result.item.kind != "choice":
        return f"The reader found no single {result.item.kind} in the reply."
    text = result.reply.text if result.reply else ""
    return why_unread(text, result.trial.prompt.choices, result.item.question)


def _score_entries(result: Result, benchmark: Benchmark) -> Iterator[Entry]:
    if result.item.kind == "transcript":
        yield from entries_of(
            {"Answer": result.trial.answer, "Word accuracy": f"{result.score:.1%}"}
        )
    if result.item.answer_kind:
        accepted = accepted_answers(result.item)
        yield from entries_of({"Accepted answers": accepted, "Read as": result.parsed})
    if result.further_scores:
        titles = {
            name: describe_metric(name, benchmark.suite).title for name in result.further_scores
        }
        yield Entry(
            "Scores",
            ", ".join(
                f"{titles[name]} {score:.0%}" for name, score in result.further_scores.items()
            ),
        )
    for rubric in result.rubrics:
        yield rubric_entry(result.item, rubric.title, rubric.text, rubric.verdict)
    yield from (Entry(heading, text) for heading, text in result.remarks.items())
    yield from entries_of({"Judge error": result.judge_error})


def _difference(result: Result, protocol: Protocol) -> str:
    if result.official_score is None:
        return "The official scorer leaves this request out. The strict scorer counts it."
    scores = f"Official {result.official_score:.3g}, strict {result.score:.3g}."
    return f"{scores} {protocol.explain_official_score(result)}"


def _describe_sent(sent: Sent) -> str:
    form = f"{sent.duration_s:.1f} s, {sent.rate_hz} Hz, {counted(sent.channels, 'channel')}"
    return ", ".join([form, sent.codec, *sent.changes])

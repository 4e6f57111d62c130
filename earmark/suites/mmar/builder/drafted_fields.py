"""Drafting the fields that a sheet's rows leave empty. A filled cell is never replaced."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from earmark.audio.store import ClipPlan
from earmark.benchmark.planned import Assignment
from earmark.benchmark.rubrics.rubric import ScoringPoint
from earmark.builders.builder import PlanContext
from earmark.builders.options import OptionDealer
from earmark.builders.planning.drafting import Drafter, DraftRequest
from earmark.builders.taxonomy.facets import Taxonomy
from earmark.models.structured import DraftT, ModelSection
from earmark.suites.mmar.builder import prompts
from earmark.suites.mmar.builder.guessing import Guessing
from earmark.suites.mmar.builder.listening import Listening
from earmark.suites.mmar.builder.sheet import QuestionRow

_SUB_CATEGORY = "sub-category"


class _Dealt(Assignment):
    #: The options in the order that they were given.
    choices: tuple[str, ...] = ()


class FieldDrafting:
    """Holds the rows while the drafting steps fill them in, one step after another."""

    def __init__(
        self, rows: Iterable[QuestionRow], model: ModelSection | None, context: PlanContext
    ) -> None:
        self.rows = {row.id: row for row in rows}
        self.drafter = Drafter(context)
        self._model = model
        self._context = context
        self._is_estimate = context.services.dry_run and model is not None

    def add_reasoning(self) -> None:
        drafts = self._draft(
            "reasoning",
            lambda row: row.cue is None if row.thinking else bool(row.rationale),
            prompts.reasoning,
        )
        for row, draft in drafts:
            fields = {"thinking": draft.thinking, "cue": tuple(dict.fromkeys(draft.cue))}
            empty = {name: value for name, value in fields.items() if getattr(row, name) is None}
            self._fill(row, "reasoning", empty, empty)

    def add_choices(
        self, count: int, clips: Mapping[str, ClipPlan], listening: Listening, guessing: Guessing
    ) -> None:
        lacking = [r.id for r in self.rows.values() if r.choices is None and not r.answer_kind]
        heard = listening.heard_in({id_: clips[id_] for id_ in lacking})

        def request_for(
            row: QuestionRow, failed: Sequence[Sequence[str]] = ()
        ) -> DraftRequest[prompts.Distractors]:
            return prompts.distractors(row, count - 1, heard[row.id], failed)

        drafts = self._draft("distractors", lambda row: row.id in heard, request_for)
        first = {row.id: draft.distractors for row, draft in drafts}
        dealer, waiting = OptionDealer(), []
        earlier = {item.id: _Dealt.of(item).choices for item in self._context.pinned}
        for id_, wrong in guessing.hardened(self.rows, first, request_for).items():
            row = self.rows[id_]
            if sorted(order := earlier.get(id_, ())) == sorted([row.answer, *wrong]):
                dealer.keep(order, row.answer)
                self._fill(row, "distractors", {"choices": tuple(order)}, ["choices"])
            else:
                waiting.append((row, wrong))
        for row, wrong in sorted(waiting, key=lambda pair: self._context.rank(pair[0].id)):
            choices = dealer.deal(row.answer, wrong, count, self._context.random(row.id))
            self._fill(row, "distractors", {"choices": choices}, ["choices"])

    def add_sub_category(self, taxonomy: Taxonomy) -> None:
        drafts = self._draft(
            _SUB_CATEGORY,
            lambda row: (
                _SUB_CATEGORY not in row.labels
                and bool(taxonomy.candidates(_SUB_CATEGORY, row.labels))
            ),
            lambda row: prompts.sub_category(row, taxonomy.candidates(_SUB_CATEGORY, row.labels)),
        )
        for row, draft in drafts:
            labels = taxonomy.completed(row.labels | {_SUB_CATEGORY: draft.sub_category})
            new = [facet for facet in labels if facet not in row.labels]
            self._fill(row, _SUB_CATEGORY, {"labels": labels}, new)

    def add_rubrics(self) -> None:
        drafts = self._draft(
            "rubrics",
            lambda row: (
                row.rubrics is None and bool(row.thinking or (self._is_estimate and row.rationale))
            ),
            prompts.rubrics,
        )
        for row, draft in drafts:
            points = tuple(ScoringPoint(**point.model_dump()) for point in draft.rubrics)
            self._fill(row, "rubrics", {"rubrics": points}, ["rubrics"])

    def can_be_asked(self, row: QuestionRow) -> bool:
        """Whether the row states its kind, has options, or in a dry run would get them."""
        return bool(row.answer_kind or row.choices) or self._is_estimate

    def assignments(self, row: QuestionRow) -> tuple[Assignment, ...]:
        return self.drafter.assignment(row.id), _Dealt(choices=row.choices or ())

    def _draft(
        self,
        step: str,
        needs_it: Callable[[QuestionRow], bool],
        request_for: Callable[[QuestionRow], DraftRequest[DraftT]],
    ) -> list[tuple[QuestionRow, DraftT]]:
        wanted = {id_: request_for(row) for id_, row in self.rows.items() if needs_it(row)}
        drafts = self.drafter.draft(step, wanted, self._model)
        return [(self.rows[id_], drafts[id_]) for id_ in wanted if id_ in drafts]

    def _fill(
        self, row: QuestionRow, step: str, values: dict[str, Any], names: Iterable[str]
    ) -> None:
        marks = dict.fromkeys(names, self.drafter.authors(row.id)[step])
        self.rows[row.id] = replace(row, **values, drafted=row.drafted | marks)

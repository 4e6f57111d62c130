"""Which items a run asks, by which protocol, and what is wrong with them."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from pydantic import JsonValue

from earmark.benchmark.answer_values import check_value
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Item
from earmark.benchmark.selection import filter_items, proportional
from earmark.benchmark.variants import scored_items, variation_of
from earmark.benchmark.withholding import own_ids
from earmark.core.errors import InputError, counted
from earmark.evaluate.asking.open_protocol import without_options
from earmark.evaluate.asking.prompt_file import CHANGED_PROMPT, PromptFile
from earmark.evaluate.asking.protocol import Protocol, load_protocol
from earmark.evaluate.asking.routing import with_open_questions

#: The option that every protocol takes. Its value "open" leaves out the items' options.
ANSWERS = "answers"


@dataclass(frozen=True)
class Scope:
    #: Its benchmark has only the items that are asked.
    protocol: Protocol
    #: All items, in the form in which they would be asked. Worked examples come from here.
    whole: Benchmark
    #: The options that differ from their defaults, as the run's header stores them.
    options: dict[str, JsonValue]
    notes: tuple[str, ...]


def scope_of(
    benchmark: Benchmark,
    *,
    options: Mapping[str, JsonValue],
    split: str | None = None,
    filters: Mapping[str, Sequence[str]] | None = None,
    limit: int | None = None,
    prompt: PromptFile | None = None,
    sampled_before: Collection[str] = (),
) -> Scope:
    """`sampled_before` has the ids that the limit gave in an earlier run, and must give again."""
    # A stored benchmark showed its notes when it was built or imported.
    notes = [] if benchmark.header.tools else list(map(_as_sentence, benchmark.header.notes))
    options = dict(options)
    if (answers := options.pop(ANSWERS, None)) not in (None, "open"):
        raise InputError(f"--option {ANSWERS}={answers} is unknown. Write {ANSWERS}=open.")
    chosen = benchmark.only_split(split)
    if prompt:
        notes.append(CHANGED_PROMPT)
    if prompt and prompt.examples:
        chosen = _without_split(chosen, benchmark.only_split(prompt.examples.split))
        notes.append(f"The split '{prompt.examples.split}' gave the examples, and is not scored.")
    protocol = load_protocol(_filtered(chosen, filters), options)
    asked = _limited(protocol.benchmark, limit, sampled_before)
    if (filters or limit) and len(asked) < len(chosen):
        notes.append(f"This run covers only {len(asked):,} of {counted(len(chosen), 'item')}.")
    if not asked.items:
        raise InputError(f"{benchmark.name} has no items.")
    notes += _faults(asked)
    if prompt:
        prompt.check_tags(chosen)
    if answers:
        asked, open_notes = without_options(asked)
        benchmark = without_options(benchmark)[0]
        notes += open_notes
    if asked is not protocol.benchmark:
        protocol = load_protocol(asked, options)
    recorded = protocol.options.model_dump(mode="json", exclude_defaults=True)
    protocol = with_open_questions(protocol)
    return Scope(protocol, benchmark, recorded | ({ANSWERS: answers} if answers else {}), (*notes,))


def missing_audio_notes(benchmark: Benchmark) -> Iterator[str]:
    if silent := [item.id for item in benchmark if not item.audio]:
        yield (
            f"The model got only text for {len(silent):,} of {counted(len(benchmark), 'item')}, "
            f"such as '{silent[0]}', because no audio is listed for them."
        )


def _without_split(chosen: Benchmark, examples: Benchmark) -> Benchmark:
    split = examples.items[0].split
    if not (items := tuple(item for item in chosen if item.split != split)):
        raise InputError(
            f"The prompt takes its examples from the split '{split}', so that split cannot be "
            "scored too. Take the examples from another split."
        )
    return replace(chosen, items=items)


def _filtered(benchmark: Benchmark, filters: Mapping[str, Sequence[str]] | None) -> Benchmark:
    if not filters:
        return benchmark
    try:
        items = filter_items(benchmark.items, filters)
    except InputError as error:
        raise InputError(f"{benchmark.name}: {error}") from error
    if not items:
        raise InputError(f"No item of {benchmark.name} matches all the filters. Remove one.")
    return replace(benchmark, items=tuple(items))


def _limited(benchmark: Benchmark, limit: int | None, sampled_before: Collection[str]) -> Benchmark:
    """The limit counts the items that are scored. Each of them brings its variants along."""
    if limit is None or limit >= len(scored := scored_items(benchmark.items)):
        return benchmark
    own = own_ids(sampled_before, scored)
    ids = {own.get(id_, id_) for id_ in sampled_before}
    chosen = [item for item in scored if item.id in ids] or proportional(scored, limit)
    ids, identities = {item.id for item in chosen}, set(map(id, chosen))

    def is_asked(item: Item) -> bool:
        variation = variation_of(item)
        return id(item) in identities or (variation is not None and variation.original in ids)

    return replace(benchmark, items=tuple(filter(is_asked, benchmark)))


def _faults(benchmark: Benchmark) -> Iterator[str]:
    """A few faults only get a note, because published benchmarks have them too."""
    for item in benchmark:
        try:
            check_value(item)
        except ValueError as error:
            raise InputError(f"{benchmark.name}, item {item.id}: {error}.") from None
    answered = [item for item in benchmark if item.kind == "choice" and item.answer is not None]
    unmatched = [
        item for item in answered if (item.answer or "").strip() not in map(str.strip, item.choices)
    ]
    if unmatched:
        found = (
            f"The answer is not among the options in {len(unmatched):,} of "
            f"{counted(len(answered), 'item')}, such as '{unmatched[0].answer:.60}' in "
            f"'{unmatched[0].id}'."
        )
        if len(unmatched) > max(1, len(answered) / 2):
            raise InputError(
                f"{benchmark.name}: {found} Correct the answers. For a table, name their column "
                "with --option answer=COLUMN, or, if they are indexes, give the first one with "
                "--option first_index=0 or first_index=1."
            )
        yield f"{found} No option is right there, so these count as wrong. `earmark qa` lists them."
    if empty := [item.id for item in benchmark if not (item.question.strip() or item.turns)]:
        yield f"The question is empty in {counted(len(empty), 'item')}, such as '{empty[0]}'."
    if repeated := [id_ for id_, count in Counter(i.id for i in benchmark).items() if count > 1]:
        found = (
            f"Several items share an id: {counted(len(repeated), 'id')}, such as '{repeated[0]}'."
        )
        if benchmark.header.protocol == "standard":
            raise InputError(
                f"{benchmark.name}: {found} Give each item its own id. For a table, you can name "
                "another column with --option id=COLUMN, or join two with id={task}-{id}."
            )
        yield f"{found} A prediction for such an id is used for each of its items."


def _as_sentence(note: str) -> str:
    """A layout's note is a clause. It may start with a file's name, which keeps its case."""
    starts_with_a_word = note.partition(" ")[0].isalpha()
    text = note[0].upper() + note[1:] if starts_with_a_word else note
    return text if text.endswith(".") else f"{text}."

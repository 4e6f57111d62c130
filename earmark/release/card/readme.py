"""The dataset card: `README.md`, whose front matter also tells `datasets` where the splits are."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import yaml

from earmark.annotation.workflow.status import ReviewStatus
from earmark.benchmark.item import Item
from earmark.core.digests import digest_of
from earmark.core.errors import counted
from earmark.corpora.credits import Credit
from earmark.release.card.about import About, method_credit
from earmark.release.card.changelog import Changelog
from earmark.release.card.licences import licence_fields
from earmark.release.folder import ReleasedFile, ReleaseHeader
from earmark.release.preview import PREVIEW
from earmark.release.shards import ShardColumn, loadable_name

_MOST_CHANGES_LISTED = 500
_MARKUP = re.compile(r"[\\`*\[\]<>|&~]|(?<!\w)_|_(?!\w)|^[#+-]")


@dataclass(frozen=True)
class Facts:
    """All that the card and the Croissant metadata tell."""

    header: ReleaseHeader
    about: About
    #: As released.
    items: Sequence[Item]
    #: For each field and model, how many items it drafted, withheld ones included.
    drafts: Counter[tuple[str, str]]
    columns: Sequence[ShardColumn]
    credits: Sequence[Credit]
    review: ReviewStatus
    changes: Changelog | None = None
    #: The splits that are too large for the Hub's viewer.
    previewed_splits: Sequence[str] = ()

    @property
    def name(self) -> str:
        return self.header.benchmark.name

    @property
    def splits(self) -> list[str]:
        return sorted({item.split for item in self.items})

    @property
    def loadable_splits(self) -> list[str]:
        return list(map(loadable_name, self.splits))

    @property
    def summary(self) -> str:
        tasks = counted(len({item.task for item in self.items}), "task")
        return f"An audio benchmark of {counted(len(self.items), 'item')} in {tasks}."


def card_text(facts: Facts, shards: Mapping[str, ReleasedFile]) -> str:
    sections = (
        _opening,
        _changes,
        _counts,
        _loading,
        _sources,
        _drafts,
        _review,
        _checks,
        _citations,
    )
    blocks = [_front_matter(facts, shards), *(block for each in sections for block in each(facts))]
    return "\n\n".join(blocks)


def _front_matter(facts: Facts, shards: Mapping[str, ReleasedFile]) -> str:
    # `datasets` caches by the folder's name and this config, and would otherwise serve the rows of
    # an earlier release that lay in a folder of the same name.
    content = f"Content {digest_of([file.sha256 for file in shards.values()])[:16]}"
    configs = [_config("default", content, "data", facts.splits)]
    if facts.previewed_splits:
        configs[0]["default"] = True
        configs.append(_config(PREVIEW, content, PREVIEW, facts.previewed_splits))
    metadata = {
        "pretty_name": facts.name,
        **licence_fields(facts.about.licence),
        "tags": ["audio", "benchmark", "earmark"],
        "configs": configs,
    }
    return f"---\n{yaml.safe_dump(metadata, sort_keys=False, allow_unicode=True)}---"


def _config(name: str, description: str, folder: str, splits: Sequence[str]) -> dict[str, object]:
    names = map(loadable_name, splits)
    files = [{"split": split, "path": f"{folder}/{split}-*.parquet"} for split in names]
    return {"config_name": name, "description": description, "data_files": files}


def _opening(facts: Facts) -> Iterator[str]:
    header, about = facts.header, facts.about
    yield f"# {plain(facts.name)} {header.version}"
    if header.forced:
        yield f"> **Released with `--force`**, although {plain(' and '.join(header.forced))}."
    yield about.description or facts.summary
    if facts.previewed_splits:
        yield (
            f"The clips are too long for the Hub's viewer. To listen there, choose the subset "
            f"`{PREVIEW}`, which repeats a few items of each task. Do not evaluate on it."
        )
    by = f" by {plain(', '.join(about.authors))}" if about.authors else ""
    page = f" Its home page is {about.homepage}." if about.homepage else ""
    yield f"Released on {header.date}{by}, with Earmark {header.benchmark.tools['earmark']}.{page}"


def _changes(facts: Facts) -> Iterator[str]:
    if (changes := facts.changes) is None:
        return
    entries = [*changes.changed, *changes.removed]
    yield f"## Changes since {plain(changes.previous_version)}"
    yield (
        f"Items: {changes.added:,} added, {len(changes.removed):,} removed, "
        f"{len(changes.changed):,} changed."
    )
    if entries:
        yield _table(["Item", "Change", "Reason"], entries[:_MOST_CHANGES_LISTED])
    if len(entries) > _MOST_CHANGES_LISTED:
        yield f"These are the first {_MOST_CHANGES_LISTED}. `earmark diff` lists all of them."


def _counts(facts: Facts) -> Iterator[str]:
    members = defaultdict(list)
    for item in facts.items:
        members[item.split, item.task].append(item)
    rows = [[*key, *_sizes(members[key])] for key in sorted(members)]
    total = [["all", "all", *_sizes(facts.items)]] if len(rows) > 1 else []
    yield "## Contents"
    yield _table(["Split", "Task", "Items", "Clips", "Minutes"], rows + total)
    for parent in facts.header.benchmark.parents:
        origin = " ".join(filter(None, [parent.name, parent.version]))
        how = f" ({parent.selection})" if parent.selection else ""
        yield plain(f"It has {counted(parent.items, 'item')} from {origin}{how}.")
    for split, name in zip(facts.splits, facts.loadable_splits, strict=True):
        if split != name:
            yield f"In `datasets`, the split {plain(split)} is called `{name}`."
    if len(facts.splits) > 1:
        yield "No group (a speaker, a location, a passage) is in two splits."
    if withheld := facts.header.withheld:
        yield (
            f"The answers of {plain(' and '.join(withheld))} are withheld, with the reasoning, "
            "rubrics, tags, groups, sources and original ids. `earmark eval` saves a model's "
            "replies to those items without scoring them: send its run folder to the maintainers."
        )
    if notes := facts.header.benchmark.notes:
        yield "The build noted:"
        yield "\n".join(f"- {plain(note)}" for note in notes)


def _sizes(items: Sequence[Item]) -> list[str]:
    durations_s = {clip.path: clip.duration_s or 0 for item in items for clip in item.audio}
    return [f"{len(items):,}", f"{len(durations_s):,}", f"{sum(durations_s.values()) / 60:,.1f}"]


def _loading(facts: Facts) -> Iterator[str]:
    yield "## Use"
    yield "`RELEASE` is this folder, or `hf://OWNER/NAME@VERSION`."
    if facts.header.metadata_only:
        yield "It holds the items, but not their audio. Saved replies can be scored without audio."
        yield "    earmark verify RELEASE\n    earmark score RELEASE PREDICTIONS -o RUN"
    elif facts.header.recipes_only:
        yield "It holds no audio, but the recipes that render it from your copies of the sources."
        yield (
            "    earmark rebuild RELEASE --from CORPUS_FOLDER -o BENCH\n"
            "    earmark verify BENCH\n"
            "    earmark eval BENCH --model SPEC -o RUN"
        )
    else:
        yield "    earmark verify RELEASE\n    earmark eval RELEASE --model SPEC -o RUN"
        yield (
            "With `datasets`, read the bytes, because its own decoder needs torchcodec and may "
            "mix the channels down:"
        )
        yield (
            "```python\nimport io\n\nimport datasets\nimport soundfile\n\n"
            f'rows = datasets.load_dataset("FOLDER_OR_REPO", split="{facts.loadable_splits[-1]}")\n'
            'rows = rows.cast_column("audio", datasets.List(datasets.Audio(decode=False)))\n'
            'clip = rows.select_columns("audio")[0]["audio"][0]\n'
            'samples, rate_hz = soundfile.read(io.BytesIO(clip["bytes"]))\n```'
        )
    yield _table(["Column", "Meaning"], ([column.name, column.meaning] for column in facts.columns))


def _sources(facts: Facts) -> Iterator[str]:
    yield "## Sources and licences"
    yield f"This release's licence: {plain(facts.about.licence or 'not stated')}."
    if facts.credits:
        yield "Its sources keep their own terms."
        rows = ([credit.title, credit.licence, credit.url or ""] for credit in facts.credits)
        yield _table(["Source", "Terms", "Address"], rows)
    elif facts.header.benchmark.manifest:
        yield "It draws on no corpus."


def _drafts(facts: Facts) -> Iterator[str]:
    yield "## Drafted by a model"
    rows = [[field, model, f"{count:,}"] for (field, model), count in sorted(facts.drafts.items())]
    yield _table(["Field", "Model", "Items"], rows) if rows else "No field is marked as drafted."


def _review(facts: Facts) -> Iterator[str]:
    review = facts.review
    yield "## Review"
    if not review.policy.required:
        yield "This benchmark asks for no review (`review: none`)."
    yield from review.departures if review.policy.required else ()
    if not review.verdicts:
        approved = counted(review.counts["approved"], "item")
        yield (
            f"{approved} passed review in an earlier version or in a parent benchmark."
            if review.counts["approved"]
            else "No item has been reviewed in Earmark."
        )
        return
    states = ", ".join(f"{count:,} {state}" for state, count in review.counts.items() if count)
    yield (
        f"Items: {states}. Rejected items are not in this release, and "
        f"{review.corrected_items:,} were corrected. Of {counted(review.verdicts, 'verdict')}, "
        f"{review.scripted_verdicts:,} came from scripts rather than people."
    )
    yield _table(
        ["Stage", "Due", "Passed", "Rejected", "Verdicts", "Krippendorff's alpha"],
        ([s.name, s.due, s.passed, s.rejected, s.verdicts, s.alpha] for s in review.stages),
    )
    yield _table(
        ["Annotator", "Kind", "Verdicts", "Blind answers", "Share right"],
        (
            [a.pseudonym, "script" if a.scripted else "person", a.verdicts, a.answers, a.accuracy]
            for a in review.annotators
        ),
    )
    if base := review.baseline:
        yield (
            f"Blind answers ({base.listeners}) are right on {base.accuracy:.1%} of "
            f"{counted(base.items, 'item')} (95 % interval {base.low:.1%} to {base.high:.1%})."
        )


def _checks(facts: Facts) -> Iterator[str]:
    yield "## Automatic checks"
    rows = [
        [check, severity, count]
        for severity, counts in facts.header.findings.items()
        for check, count in counts.items()
    ]
    yield _table(["Check", "Severity", "Findings"], rows) if rows else "`earmark qa` found nothing."


def _citations(facts: Facts) -> Iterator[str]:
    methods = map(method_credit, facts.header.benchmark.parent_headers.values())
    credits = dict.fromkeys([*filter(None, methods), *facts.credits])
    cited = [f"- {plain(credit.citation)}" for credit in credits if credit.citation]
    if cited or facts.about.citation:
        yield "## Citations"
    if facts.about.citation:
        yield "\n".join(f"    {line}" for line in facts.about.citation.strip().splitlines())
    if cited:
        yield "It builds on:"
        yield "\n".join(cited)


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def cell(value: object) -> str:
        if isinstance(value, float):
            return f"{value:.2f}"
        return "" if value is None else plain(str(value))

    lines = [headings, ["---"] * len(headings), *([*map(cell, row)] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def plain(text: str) -> str:
    """Names and notes stay text, whatever Markdown would make of them."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))

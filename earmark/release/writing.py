"""Write a release: check the benchmark, then write the shards, the card and the header."""

import datetime
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from earmark.annotation.workflow.status import ReviewStatus, status_of
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.counting import counted_items
from earmark.benchmark.decisions.hand_edits import refuse_hand_edits
from earmark.benchmark.stored.header import tool_versions
from earmark.benchmark.stored.history import History
from earmark.core.digests import file_digest
from earmark.core.errors import EarmarkError, InputError, counted, listing
from earmark.core.parallel import Workers
from earmark.core.progress import progress
from earmark.core.storage.cache import Cache
from earmark.core.storage.files import write_json, write_text
from earmark.core.storage.folders import new_folder
from earmark.core.storage.jsonl import write_records
from earmark.qa.findings import QaReport
from earmark.release import gates
from earmark.release.card.about import About, credits_of
from earmark.release.card.changelog import Changelog, changes_since
from earmark.release.card.croissant import croissant_metadata
from earmark.release.card.readme import Facts, card_text
from earmark.release.contents import Contents, public_contents, recipes_of
from earmark.release.folder import (
    CARD,
    CROISSANT,
    GIT_ATTRIBUTES,
    HEADER,
    HISTORY,
    ITEMS,
    KEEP_LINE_ENDS,
    LOCK,
    RECIPES,
    Release,
    ReleasedFile,
    ReleaseHeader,
)
from earmark.release.history import public_history, write_history
from earmark.release.lock import Place
from earmark.release.preview import PREVIEW, preview_of
from earmark.release.privacy.leaks import check_no_leaks
from earmark.release.privacy.scrubbing import Scrubber
from earmark.release.privacy.untagging import without_tags
from earmark.release.shards import ShardWriter, columns_of, loadable_name

# We leave out the states, which name items, and the policy, which may name accounts.
_REVIEW_FIGURES = {
    *("is_met", "counts", "stages", "annotators", "baseline"),
    *("verdicts", "scripted_verdicts", "corrected_items"),
}


@dataclass(frozen=True)
class ReleaseOptions:
    version: str
    force: bool = False
    withhold: Sequence[str] = ()
    recipes_only: bool = False
    metadata_only: bool = False
    #: The version against which the card lists the changes.
    previous: Release | Benchmark | None = None
    shard_bytes: int = 500_000_000
    about: About = field(default_factory=About)
    jobs: int | None = None


@dataclass(frozen=True)
class ReleaseSummary:
    path: Path
    header: ReleaseHeader
    items: int
    notes: tuple[str, ...]

    @property
    def size_bytes(self) -> int:
        return sum(file.size_bytes for file in self.header.files.values())


def write_release(
    benchmark: Benchmark,
    history: History,
    path: Path,
    options: ReleaseOptions,
    check: Callable[[Benchmark], QaReport],
) -> ReleaseSummary:
    _check_request(benchmark, path, options)
    review = status_of(benchmark)
    kept = counted_items(benchmark)[0].items
    benchmark, scrubber = replace(benchmark, items=kept), Scrubber(benchmark, review.pseudonyms)
    gates.check_soundness(kept, options.withhold)
    recipes = recipes_of(benchmark)
    if options.recipes_only and any(c.recipe_sha256 not in recipes for i in kept for c in i.clips):
        raise InputError("--recipes-only needs a folder that `earmark build` wrote, with its plan.")
    with Cache() as cache, Workers(options.jobs) as workers, new_folder(path) as folder:
        contents = public_contents(
            benchmark,
            recipes,
            options.withhold,
            not options.metadata_only,
            scrubber,
            cache,
            workers,
        )
        header = _header(benchmark, options, check(benchmark), review, scrubber)
        compared = replace(benchmark, items=tuple(contents.items))
        if header.has_audio:  # The copies go beside the content, and are removed with the scratch.
            contents = without_tags(contents, folder.parent, workers)
        # The plan and the corrections would reveal withheld answers.
        if options.withhold:
            history = History()
        else:
            history = public_history(history, benchmark, contents.items, scrubber)
        facts = Facts(
            header=header,
            about=options.about,
            items=contents.items,
            drafts=Counter(
                (name, scrubber.text(model))
                for item in kept
                for name, model in (item.drafted or {}).items()
            ),
            columns=columns_of(contents.items, has_audio=header.has_audio),
            credits=credits_of(benchmark, recipes.values(), options.about),
            review=review,
            changes=_changes(options.previous, compared, scrubber, review),
        )
        write_history(folder / HISTORY, history)
        header = _write(folder, contents, facts, options, workers)
        check_no_leaks(folder, scrubber.local_folders, scrubber.removed.texts)
    return ReleaseSummary(path, header, len(kept), tuple(_notes(facts, contents)))


def _check_request(benchmark: Benchmark, path: Path, options: ReleaseOptions) -> None:
    gates.check_version(options.version)
    if held := Release.at(path):
        raise InputError(
            f"{path} holds version {held.header.version} of {held.header.benchmark.name}, and a "
            "release is never changed. Choose a new version and a new folder."
        )
    refuse_hand_edits(benchmark.root, benchmark.hand_edits)
    if options.metadata_only and options.recipes_only:
        raise InputError("Give either --metadata-only or --recipes-only, not both.")
    if isinstance(options.previous, Release):
        earlier = options.previous.header
        if earlier.benchmark.name != benchmark.name or earlier.version == options.version:
            raise InputError(
                f"--previous is version {earlier.version} of {earlier.benchmark.name}. Give an "
                f"earlier version of {benchmark.name}."
            )
    if options.shard_bytes < 1:
        raise InputError(f"a shard needs a size above 0, not {options.shard_bytes}.")
    if options.withhold and options.recipes_only:
        raise InputError(
            "a recipe reveals its item's answer, so --recipes-only cannot be used with --withhold."
        )
    if options.withhold and not all(c.sha256 for item in benchmark.items for c in item.audio):
        raise InputError(
            "replies to withheld items can be scored only by a benchmark folder that has all its "
            "audio. Make one with `earmark import`, and release that."
        )


def _header(
    benchmark: Benchmark,
    options: ReleaseOptions,
    qa: QaReport,
    review: ReviewStatus,
    scrubber: Scrubber,
) -> ReleaseHeader:
    objections = gates.objections(qa, review, benchmark.decisions.held)
    if objections and not options.force:
        raise EarmarkError(
            f"{listing(f'{benchmark.name} is not ready, so nothing was written', objections)}\n"
            "`earmark qa` and `earmark review status` show the details. --force releases it "
            "anyway, and the dataset card then says so."
        )
    public = scrubber.header(benchmark.header)
    public = public.replace(tools=tool_versions() | public.tools)
    if options.withhold:  # The answers could be rebuilt from the seed and corpora.
        public = public.replace(
            manifest=None, notes=(), parents=[p.replace(manifest=None) for p in public.parents]
        )
    return ReleaseHeader(
        version=options.version,
        date=datetime.datetime.now(datetime.UTC).date(),
        benchmark=public,
        about=options.about,
        recipes_only=options.recipes_only,
        metadata_only=options.metadata_only,
        withheld=tuple(sorted(set(options.withhold))),
        forced=tuple(objections),
        findings=gates.tally(qa),
        review=review.model_dump(mode="json", include=_REVIEW_FIGURES),
    )


def _changes(
    previous: Release | Benchmark | None,
    compared: Benchmark,
    scrubber: Scrubber,
    review: ReviewStatus,
) -> Changelog | None:
    if previous is None:
        return None
    if isinstance(previous, Release):
        before, version = previous.read(), previous.header.version
    else:
        before, version = previous, previous.name
    # A local path that only the old version shows is no change.
    items = map(Scrubber(before, review.pseudonyms).item, before.items)
    return changes_since(replace(before, items=tuple(items)), version, compared, scrubber.text)


def _write(
    folder: Path, contents: Contents, facts: Facts, options: ReleaseOptions, workers: Workers
) -> ReleaseHeader:
    files = contents.files if facts.header.has_audio else {}
    writer = ShardWriter(folder, facts.columns, files, options.shard_bytes)
    places: dict[str, Place] = {}
    previewed: list[str] = []
    with progress("Packing items", len(contents.items)) as advance:
        for split in facts.splits:
            members = [item for item in contents.items if item.split == split]
            places = writer.write(split, members, advance) | places
            if preview := preview_of(members, writer.size_bytes):
                replace(writer, subfolder=PREVIEW).write(split, preview, lambda: None)
                previewed.append(split)
    facts = replace(facts, previewed_splits=previewed)
    shards = _described(folder, sorted(folder.glob("data/*")))
    write_records(folder / ITEMS, contents.items)
    lock = contents.lock(places, workers)
    write_json(folder / LOCK, lock.model_dump(mode="json", exclude_none=True))
    if options.recipes_only:
        write_records(folder / RECIPES, contents.recipes.values())
    write_text(folder / CARD, card_text(facts, shards))
    write_json(folder / CROISSANT, croissant_metadata(facts, shards))
    paths = (*folder.iterdir(), *(folder / HISTORY).rglob("*"), *(folder / PREVIEW).glob("*"))
    others = _described(folder, sorted(filter(Path.is_file, paths)))
    header = facts.header.replace(files=others | shards).sealed()
    write_json(folder / HEADER, header.model_dump(mode="json"))
    write_text(folder / GIT_ATTRIBUTES, KEEP_LINE_ENDS)
    return header


def _described(folder: Path, paths: Sequence[Path]) -> dict[str, ReleasedFile]:
    with progress("Hashing files", len(paths)) as advance:
        described = {}
        for path in paths:
            file = ReleasedFile(sha256=file_digest(path), size_bytes=path.stat().st_size)
            described[path.relative_to(folder).as_posix()] = file
            advance()
    return described


def _notes(facts: Facts, contents: Contents) -> Iterator[str]:
    header = facts.header
    if header.forced:
        yield f"The release was forced, and its card says so: {'; '.join(header.forced)}."
    if rejected := facts.review.counts["rejected"]:
        yield f"{counted(rejected, 'item')} rejected in review stayed out of the release."
    if ids := contents.scrubbed:
        yield (
            "Local folders, private links or addresses were taken out of "
            f"{counted(len(ids), 'item')}, such as {ids[0]}; `earmark diff` shows the fields."
        )
    if contents.untagged:
        yield (
            f"Tags, pictures or video were taken out of {counted(len(contents.untagged), 'clip')}. "
            "The samples are the same."
        )
    for split in facts.splits:
        if (name := loadable_name(split)) != split:
            yield f"In `datasets`, the split '{split}' is called '{name}'."
    if header.withheld:
        yield (
            "Keep the benchmark folder. Only it can score replies to the withheld items, and "
            "this release has no history from which the benchmark could be continued."
        )
    if not facts.about.licence:
        yield "The card states no licence. Give one with --licence or --about."
    if header.has_audio and (closed := [c.title for c in facts.credits if not c.may_share]):
        yield (
            f"It holds audio that you may not be allowed to share ({'; '.join(closed)}). Check "
            "the terms before publishing, or release with --recipes-only."
        )

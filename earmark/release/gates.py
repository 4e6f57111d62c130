"""The conditions that a benchmark must meet before it is released."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from earmark.annotation.workflow.status import ReviewStatus
from earmark.benchmark.decisions.applying import HeldItem
from earmark.benchmark.item import Item
from earmark.core.errors import InputError, counted, listing, suggestion
from earmark.qa.findings import QaReport
from earmark.release.shards import loadable_name

_VERSION = re.compile(r"(?!.*\.\.)[0-9A-Za-z]([\w.+-]{0,62}[0-9A-Za-z])?", re.ASCII)


def check_version(version: str) -> None:
    if not _VERSION.fullmatch(version) or version == "main":
        raise InputError(
            f"'{version}' is not valid as a version and a Git tag. Use a form like 1.0.0."
        )


def check_soundness(items: Sequence[Item], withheld: Collection[str]) -> None:
    """Check for problems that would break the release itself. `--force` does not override them."""
    if not items:
        raise InputError(
            "there is nothing to release: every item is dropped, rejected or held back."
        )
    splits = {item.split for item in items}
    for split in set(withheld) - splits:
        raise InputError(f"there is no split '{split}' to withhold. {suggestion(split, splits)}")
    if problems := list(_faults(items)):
        raise InputError(listing("The benchmark cannot be released, even with --force", problems))


def _faults(items: Sequence[Item]) -> Iterator[str]:
    for id_, count in Counter(item.id for item in items).items():
        if count > 1:
            yield f"{count} items have the id '{id_}'; give each a different id"
    # Some file systems do not tell capitals from small letters.
    named = defaultdict(list)
    for split in sorted({item.split for item in items}):
        named[loadable_name(split).casefold()].append(split)
    for name, alike in named.items():
        if len(alike) > 1:
            yield (
                f"the splits {' and '.join(map(repr, alike))} would share the name '{name}' in "
                "`datasets`; rename one of them"
            )
    splits_of = defaultdict(set)
    for item in items:
        splits_of[item.group].add(item.split)
    for group, splits in splits_of.items():
        if len(splits) > 1:
            yield (
                f"the group '{group}' is in {' and '.join(sorted(splits))}; move all its items "
                "into one split"
            )


def objections(qa: QaReport, review: ReviewStatus, held: Sequence[HeldItem]) -> list[str]:
    """List the problems that `--force` can override. They go on the card, so they name no item."""
    found = []
    if errors := [finding.check for finding in qa.errors]:
        checks = ", ".join(sorted(set(errors)))
        found.append(f"QA has {counted(len(errors), 'open error')} ({checks})")
    if ids := {each.id for each in held}:
        found.append(f"it lacks {counted(len(ids), 'item')} held back by an unclear decision")
    if not review.is_met:
        found.append(
            f"the review policy is unmet, with {counted(review.counts['pending'], 'item')} pending"
        )
    return found


def tally(qa: QaReport) -> dict[str, dict[str, int]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for finding in qa.findings:
        counts[finding.severity][finding.check] += 1
    for finding in qa.waived:
        counts[f"waived {finding.severity}"][finding.check] += 1
    return {severity: dict(sorted(of.items())) for severity, of in sorted(counts.items())}

"""Random sequences of everything that a maintainer does, compared with a simple model.

The model knows each recording by its samples alone. Label Studio is a stand-in here, so that
thousands of steps stay quick. The test uses only the public functions.
"""

import csv
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow.parquet
import pytest
import soundfile
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import earmark
from tests.support.corpora import write_manifest
from tests.support.review import DONE, result

LABELS = ("bus", "park", "tram")
RATE_HZ, FRAMES = 8000, 800
ANY = st.integers(0, 99)


@dataclass
class Recording:
    number: int
    label: str
    name: str
    question: str
    is_in_source: bool = True
    #: The decisions in force, oldest first, as (id, field, value). A drop's field is "out".
    decisions: list = field(default_factory=list)
    is_withdrawn: bool = False
    #: The kinds of source edits since its first decision.
    edits: set = field(default_factory=set)

    @property
    def samples(self):
        noise = np.random.default_rng(self.number).integers(-3000, 3000, FRAMES, dtype=np.int16)
        return np.concatenate([[self.number], noise[1:]]).astype(np.int16)

    @property
    def decided(self):
        return {name: value for _, name, value in self.decisions}

    @property
    def is_out(self):
        return self.is_withdrawn or "out" in self.decided

    @property
    def may_be_held(self):
        """Only a change of what was corrected, or of name and wording at once, is unclear."""
        return bool(
            self.edits & self.decided.keys()
            or (self.decisions and {"place", "question"} <= self.edits)
        )


class Maintainer(RuleBasedStateMachine):
    """`is_built` chooses between a manifest with a folder corpus, and a table without ids."""

    def __init__(self, studio, is_built):
        super().__init__()
        self.studio, self.is_built = studio, is_built
        self.root = Path(tempfile.mkdtemp())
        self.bench, self.made = self.root / "bench", 0
        self.template = "Where is this?"
        self.recordings = []
        #: Texts that somebody typed or that a row had, which must vanish once no item has them.
        self.private_texts = set()
        self.source_has_changed = False
        self.older_copy = None

    def teardown(self):
        shutil.rmtree(self.root)

    @initialize()
    def start(self):
        for number in range(6):
            self.add(LABELS[number % 3], number)
        self.update(replan=False)
        self.older_copy = earmark.select_items(self.bench, self.root / "older").root

    # Edits of the source.

    @rule(label=st.sampled_from(LABELS), place=ANY)
    def insert(self, label, place):
        self.add(label, place)

    @rule(which=ANY)
    def rename(self, which):
        recording = self.edited(which, "place")
        recording.name = self.new_name()

    @rule(which=ANY, label=st.sampled_from(LABELS))
    def relabel(self, which, label):
        if self.has_spare(recording := self.pick(which)):
            self.edited(which, "answer", "place").label = label
            assert recording.label == label

    @rule(which=ANY)
    def reword(self, which):
        if self.is_built:
            self.template = f"Where is this, version {self.new_name()}?"
            for index in range(len(self.recordings)):
                self.edited(index, "question")
        else:
            self.edited(which, "question").question = self.private_text()

    @rule(which=ANY)
    def remove_or_put_back(self, which):
        if not (recording := self.pick(which)).is_in_source or self.has_spare(recording):
            recording.is_in_source = not recording.is_in_source
            self.move_all()

    @rule(replan=st.booleans())
    def update(self, replan):
        self.write_source()
        if self.is_built:
            earmark.build_benchmark(self.source, self.bench, jobs=1, replan=replan)
        else:
            earmark.import_benchmark(self.source, self.bench)
        (self.bench / "review.yaml").write_text("stages: [{name: correction, queue: correct}]\n")
        self.source_has_changed = False
        self.check_nothing_is_lost(self.bench)

    # Decisions. They are made on the folder as it is, even if its source has changed since.

    @rule(which=ANY, name=st.sampled_from(["answer", "question", "out"]))
    def fix(self, which, name):
        if not (chosen := self.live(which)):
            return
        recording, item = chosen
        if name == "out":
            value, summary = True, earmark.fix_item(self.bench, item.id, drop=True)
        else:
            other = next(choice for choice in item.choices if choice != item.answer)
            value = other if name == "answer" else self.private_text()
            summary = earmark.fix_item(self.bench, item.id, {name: value})
        recording.decisions.append((summary.corrections[0].id, name, value))

    @rule(which=ANY)
    def withdraw(self, which):
        if (chosen := self.live(which)) and self.has_spare(chosen[0]):
            recording, (clip,) = chosen[0], chosen[1].audio
            earmark.withdraw_recording(self.bench, clip.published_path or clip.sources[0])
            recording.is_withdrawn = True

    @rule(which=ANY, rejects=st.booleans())
    def review(self, which, rejects):
        if not (chosen := self.live(which)):
            return
        (recording, item), (annotator,) = chosen, self.studio.team(1)
        self.studio.stored.clear()
        earmark.push_review(self.bench, filters={"id": item.id})
        if not self.studio.stored:  # it was reviewed before
            return
        known = {each.id for each in earmark.list_corrections(self.bench)}
        question = item.question if rejects else self.private_text()
        page = result(
            decision="Beyond repair" if rejects else DONE,
            question=question,
            answer=item.answer,
            wrong="\n".join(choice for choice in item.choices if choice != item.answer),
        )
        annotator.annotate(min(self.studio.stored), page)
        earmark.pull_review(self.bench)
        new = [each.id for each in earmark.list_corrections(self.bench) if each.id not in known]
        # Review takes its own rejections back, so the maintainer does not undo one here.
        recording.decisions.append(
            (None, "out", True) if rejects else (new[0], "question", question)
        )

    @rule(which=ANY)
    def undo(self, which):
        decided = [each for each in self.recordings if each.decisions and each.decisions[-1][0]]
        if decided:
            recording = decided[which % len(decided)]
            earmark.undo_correction(self.bench, recording.decisions.pop()[0])

    @rule()
    def confirm(self):
        if any(each.state == "unclear" for each in earmark.list_corrections(self.bench)):
            earmark.confirm_correction(self.bench, "all")
            assert "unclear" not in {each.state for each in earmark.list_corrections(self.bench)}

    # Other benchmarks and releases.

    @precondition(lambda self: self.live(0))
    @rule(limit=st.integers(1, 9))
    def select(self, limit):
        self.check(earmark.select_items(self.bench, self.root / "selection", limit=limit).root)

    @precondition(lambda self: self.live(0))
    @rule()
    def merge_with_an_older_copy(self):
        live = {item.id: item.digest for item in earmark.open_benchmark(self.bench)}
        ids = [
            item.id
            for item in earmark.open_benchmark(self.older_copy)
            if (recording := self.heard_in(self.older_copy, item)).is_out
            and not recording.edits
            and item.id not in live
        ]
        if ids:
            older = earmark.select_items(self.older_copy, self.root / self.new_name(), ids=ids)
            self.check(
                earmark.merge_benchmarks([older, self.bench], self.root / self.new_name()).root
            )

    @precondition(lambda self: self.live(0))
    @rule(which=ANY, drops=st.booleans())
    def vary_and_fix_there(self, which, drops):
        folder, (_, item) = self.root / self.new_name(), self.live(which)
        earmark.vary_benchmark(self.bench, folder, {"snr_db": [20]}, force=True, jobs=1)
        self.check(folder)
        earmark.fix_item(folder, item.id, {} if drops else {"question": "And now?"}, drop=drops)
        items = {each.id: each for each in self.counted(folder)}
        questions = [each.question for each in items.values() if each.id.startswith(f"{item.id}--")]
        assert questions == ([] if drops else ["And now?"])

    @precondition(lambda self: self.live(0))
    @rule()
    def release_and_continue(self):
        release, theirs = self.root / self.new_name(), self.root / self.new_name()
        earmark.release_benchmark(self.bench, "1", release, force=True, jobs=1)
        self.check(release)
        self.check_bytes(release)
        if self.is_built and not self.source_has_changed:
            earmark.build_benchmark(self.source, theirs, from_release=release, jobs=1)
        else:
            earmark.import_benchmark(release, theirs)
        self.check(theirs)
        ours = {(item.id, item.digest) for item in earmark.open_benchmark(release)}
        assert {(item.id, item.digest) for item in self.counted(theirs)} == ours

    # What must always be true.

    @invariant()
    def every_decision_holds(self):
        self.check(self.bench)
        on_disk = {int(soundfile.read(p, dtype="int16")[0][0]) for p in self.bench.glob("audio/*")}
        assert not on_disk & {each.number for each in self.recordings if each.is_withdrawn}

    def check(self, benchmark):
        items = {item.id: item for item in self.counted(benchmark)}
        for item in items.values():
            recording = self.heard_in(benchmark, items[item.tags.get("original", item.id)])
            assert not recording.is_out, f"{item.id} is back"
            for name, value in recording.decided.items():
                assert getattr(item, name) == value, f"the {name} of {item.id} has reverted"
            assert item.tags["scene"] == item.answer

    def check_nothing_is_lost(self, benchmark):
        live = {self.heard_in(benchmark, item).number: item for item in self.counted(benchmark)}
        for each in (each for each in self.recordings if each.is_in_source and not each.is_out):
            assert each.number in live or each.may_be_held, f"{each} is missing"
            if each.number in live and "answer" not in each.decided:
                assert live[each.number].answer == each.label, "it has another item's correction"

    def check_bytes(self, release):
        tables = (pyarrow.parquet.read_table(path) for path in release.glob("data/*"))
        rows = [row for table in tables for row in table.to_pylist()]
        clips = [clip.pop("bytes") for row in rows for clip in row["audio"]]
        files = [path.read_bytes() for path in release.rglob("*") if path.is_file()]
        content = b"".join([*files, *clips, str(rows).encode()])
        shown = {item.question for item in earmark.open_benchmark(release)}
        assert not [text for text in self.private_texts - shown if text.encode() in content]
        for each in (each for each in self.recordings if each.is_out):
            assert each.samples[:64].tobytes() not in content
            assert each.name.encode() not in content

    # The world around the model.

    def counted(self, benchmark):
        states = earmark.review_status(benchmark).states
        return [item for item in earmark.open_benchmark(benchmark) if states[item.id] != "rejected"]

    def heard_in(self, benchmark, item):
        path = earmark.open_benchmark(benchmark).audio_path(item.audio[0])
        number = soundfile.read(path, dtype="int16")[0][0]
        return next(each for each in self.recordings if each.number == number)

    def live(self, which):
        if items := self.counted(self.bench):
            return self.heard_in(self.bench, item := items[which % len(items)]), item
        return None

    def pick(self, which):
        return self.recordings[which % len(self.recordings)]

    def has_spare(self, recording):
        """Every label keeps a recording, so that the options stay the same."""
        usable = (r for r in self.recordings if r.is_in_source and not r.is_withdrawn)
        return any(r.label == recording.label and r is not recording for r in usable)

    def edited(self, which, *kinds):
        self.source_has_changed = True
        (recording := self.pick(which)).edits.update(kinds)
        return recording

    def move_all(self):
        self.source_has_changed = True
        for index in range(0 if self.is_built else len(self.recordings)):
            self.edited(index, "place")

    def add(self, label, place):
        new = Recording(len(self.recordings) + 1, label, self.new_name(), self.private_text())
        self.recordings.insert(place % (len(self.recordings) + 1), new)
        self.move_all()

    def new_name(self):
        self.made += 1
        return f"name{self.made:03}x"

    def private_text(self):
        self.private_texts.add(text := f"Who lives at {self.new_name().upper()} Elm Street?")
        return text

    def write_source(self):
        shutil.rmtree(self.root / "scenes", ignore_errors=True)
        rows = [("audio", "question", "choices", "answer", "scene")]
        for each in (each for each in self.recordings if each.is_in_source):
            path = Path("scenes", each.label, f"{each.name}.wav")
            (self.root / path.parent).mkdir(parents=True, exist_ok=True)
            soundfile.write(self.root / path, each.samples, RATE_HZ)
            rows.append((path, each.question, "|".join(LABELS), each.label, each.label))
        if self.is_built:
            task = {"corpus": "folder", "path": "scenes", "min_s": 0.1, "max_s": 0.1}
            task |= {"rate_hz": RATE_HZ, "balance": "none", "question": self.template}
            task |= {"loudness_lufs": None}  # the first sample says which recording is heard
            self.source = write_manifest(self.root, {"asc": task})
        else:
            self.source = self.root / "questions.csv"
            with self.source.open("w", newline="") as file:
                csv.writer(file).writerows(rows)


@pytest.mark.slow
@pytest.mark.parametrize("is_built", [True, False], ids=["built", "imported"])
def test_every_decision_holds_or_its_item_is_held_back(fake, is_built):
    run_state_machine_as_test(
        seed(2026)(lambda: Maintainer(fake, is_built)),
        settings=settings(
            max_examples=20,
            stateful_step_count=30,
            deadline=None,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )

"""Finding suites, and what a benchmark gets from the suites that its builder borrows from."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pytest

import earmark
from earmark import plugin
from earmark.core.plugins import loaded, plugin_names
from tests.support import mmar
from tests.support.corpora import build, write_manifest

_MMAR = plugin.load_builder("mmar")


class MoreClips(_MMAR.tasks["clips"]):
    pass


class Repeats(plugin.Task):
    """Asks the same question twice about the same tone."""

    def plan(self, context):
        tone = plugin.Tone(rate_hz=8000, frames=800, frequency_hz=440, peak_dbfs=-12)
        for id_ in ("first", "second"):
            yield plugin.PlannedItem(
                id=id_,
                task=context.task,
                question="Is it high?",
                choices=("Yes", "No"),
                answer="No",
                audio=[plugin.ClipPlan(recipe=tone)],
                group=id_,
            )


_STARBENCH = plugin.load_builder("starbench")
WITH_MMARS_PROTOCOL = plugin.Builder({**_MMAR.tasks}, _MMAR.template, _MMAR.protocol)
WITH_MMARS_TASK = plugin.Builder({"clips": MoreClips}, _MMAR.template)
SUITE_WITH_OWN_STAGES = plugin.Suite(
    builder=WITH_MMARS_PROTOCOL, review_stages=[plugin.Stage(name="own")]
)
STANDALONE = plugin.Builder({"range_x": Repeats}, "")
BESIDE_STARBENCH = replace(_STARBENCH, tasks={**_STARBENCH.tasks, "range_x": Repeats})
EMPTY = plugin.Suite()


@pytest.mark.parametrize("name", plugin_names("suites"))
def test_every_address_in_a_suite_leads_to_a_part(name):
    parts = vars(plugin.load_suite(name)).values()
    flat = [
        each for part in parts for each in (part.values() if isinstance(part, Mapping) else [part])
    ]
    addresses = [each for each in flat if isinstance(each, str)]
    assert addresses
    assert all(loaded(address) is not None for address in addresses)


def test_shared_code_names_no_benchmark():
    """Help texts and comments may give one as an example, and three functions keep their place."""
    package, name = Path(earmark.__file__).parent, r"\b(?:audiomarathon|mmar|starbench|mmae)\b"
    shared = [
        path for path in package.rglob("*.py") if "suites" not in path.relative_to(package).parts
    ]
    used_as_code = rf"""(?:==|!=|\bin|\[|get\(|import) *\(?["']?{name}|["']{name}["']:"""
    assert [path.name for path in shared if re.search(used_as_code, path.read_text())] == []


@pytest.mark.parametrize(
    ("group", "name", "stages"),
    [
        ("builders", "WITH_MMARS_PROTOCOL", ["correction", "inspection"]),
        ("builders", "WITH_MMARS_TASK", ["correction", "inspection"]),
        ("suites", "SUITE_WITH_OWN_STAGES", ["own"]),
    ],
)
def test_a_derived_builder_keeps_the_review_stages(register, tmp_path, group, name, stages):
    register(**{group: {"derived": f"{__name__}:{name}"}})
    manifest = mmar.write_project(tmp_path, [mmar.sheet_row()])
    manifest.write_text(manifest.read_text().replace("builder: mmar", "builder: derived"))
    benchmark = build(manifest)
    assert benchmark.header.manifest["builder"] == "derived"
    assert [stage.name for stage in earmark.review_status(benchmark).stages] == stages
    assert benchmark.suite.clip_limits_s == (None, 30)


@pytest.mark.parametrize("builder", ["STANDALONE", "BESIDE_STARBENCH"])
def test_a_task_named_like_a_hearing_test_keeps_its_warnings(register, tmp_path, builder):
    register(builders={"mine": f"{__name__}:{builder}"})
    benchmark = build(write_manifest(tmp_path, {"range_x": {}}, builder="mine"))
    (finding,) = earmark.check_benchmark(benchmark, only=["duplicate-question"]).findings
    assert finding.items == ("first", "second")


def test_every_part_is_optional(register, cli):
    register(suites={"empty": f"{__name__}:EMPTY"})
    assert cli("--help").status == 0
    assert "unknown builder 'empty'" in cli("init", "empty").err


@pytest.mark.parametrize(
    ("address", "cause"),
    [("no_such_module:SUITE", "no_such_module"), (f"{__name__}:STANDALONE", "must name a Suite")],
)
def test_a_broken_suite_stops_only_its_own_work(register, cli, tmp_path, address, cause):
    register(suites={"broken": address})
    other = cli("init", "mmar", "-o", tmp_path / "mmar.yaml")
    assert (other.status, cause in other.err) == (0, True)
    own = cli("init", "broken", "-o", tmp_path / "broken.yaml")
    assert (own.status, cause in own.err) == (2, True)


def test_details_that_do_not_fit_their_record_name_the_item():
    class Counted(plugin.Details):
        count: int
        unit: str = "beats"

    item = plugin.Item(id="q1", task="t", question="?", group="g", details=Counted(count=3))
    assert (item.details, Counted.of(item).unit) == ({"count": 3}, "beats")
    with pytest.raises(earmark.InputError, match=r"details of q1 .* count"):
        Counted.of(item.replace(details={"count": "many"}))

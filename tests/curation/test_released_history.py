"""A release holds nothing that was taken out, and can still be continued."""

import pytest

import earmark
from earmark.api.demo import installed_demos
from earmark.tables.sheet_writing import write_sheet
from tests.support import mmar
from tests.support.corpora import build, digests, label_manifest
from tests.support.curation import answers, item_of
from tests.support.releases import all_bytes, released

ADDRESS = "Who lives at 12 Elm Street (jane.roe@example.com)?"
TOKEN = "hf_" + "FAKE" * 7


def text_of(release):
    import pyarrow.parquet

    rows = [pyarrow.parquet.read_table(path).to_pylist() for path in release.glob("data/*")]
    return all_bytes(release).decode(errors="replace") + str(rows)


def test_dropped_and_replaced_texts_are_in_no_file(tmp_path):
    rows = [
        mmar.sheet_row("jane-roe", question=ADDRESS, choices=["Jane", "Ann"], answer="Jane"),
        mmar.sheet_row("b", question=f"What is in {TOKEN}?", timestamp="0:04,0:06"),
        mmar.sheet_row("c", choices=["Up", "Down", "Mr Doe"], timestamp="0:06,0:08"),
    ]
    manifest = mmar.write_project(tmp_path, rows)
    bench = build(manifest).root
    earmark.fix_item(bench, "jane-roe", drop=True, reason=f"It asked '{ADDRESS}'")
    earmark.fix_item(bench, "b", {"question": "Is it Mrs Poe?"})
    earmark.fix_item(bench, "b", {"question": "What is heard first?"})
    earmark.fix_item(bench, "c", {"choices": '["Up", "Down"]'})
    (slip,) = earmark.fix_item(bench, "c", {"tag:owner": "Moe"}, reason="Ask Zoe.").corrections
    earmark.undo_correction(bench, slip.id)
    release = released(bench, tmp_path / "v1")
    text = text_of(release)
    secrets = ("Elm", "jane", "Jane", '"Ann"', "FAKE", "Mr Doe", "Mrs Poe", '"Moe"', "Ask Zoe")
    assert [secret for secret in secrets if secret in text] == []
    theirs = build(manifest, "theirs", from_release=release)
    assert digests(theirs) == digests(earmark.open_benchmark(bench))
    text = text_of(released(theirs.root, tmp_path / "v2"))
    assert [secret for secret in secrets if secret in text] == []


def test_the_card_quotes_no_text_that_a_correction_removed(published, imported, tmp_path):
    earmark.fix_item(imported, "a", {"question": ADDRESS, "tag:speaker": "Jane"})
    v1 = released(imported, tmp_path / "v1", "1")
    earmark.fix_item(imported, "a", {"question": "Who?", "answer": "Down", "speaker": ""})
    v2 = released(imported, tmp_path / "v2", "2", previous=v1)
    assert [secret for secret in ("Elm", "Jane") if secret in text_of(v2)] == []
    assert '"Up" → "Down"' in (v2 / "README.md").read_text()


def test_a_tag_that_repeats_a_removed_text_is_hidden(imported, tmp_path, cli):
    secret = "Is this Jane Roe of Elm Street?"
    earmark.fix_item(imported, "a", {"question": secret, "tag:first_wording": secret})
    earmark.fix_item(imported, "a", {"question": "Who is it?"})
    release = released(imported, tmp_path / "v1")
    assert "Elm" not in text_of(release)
    assert "0 added, 0 removed, 0 changed" in cli("diff", release, imported).out


def test_items_beyond_the_limit_are_not_in_the_plan(tmp_path):
    bench = build(label_manifest(tmp_path), limit=2)
    plan = (released(bench.root, tmp_path / "v1") / "history/plan.jsonl").read_text()
    assert len(plan.splitlines()) == 2 < len((bench.root / "plan.jsonl").read_text().splitlines())


def test_drafts_are_continued_without_the_model_and_without_their_removed_text(tmp_path, serve):
    endpoint = serve(mmar.scripted_drafts)
    rows = [mmar.sheet_row(id_, rationale="It rises.", question=f"{id_}?") for id_ in "ab"]
    draft = {"model": "openai:m", "base_urls": [endpoint.url]}
    bench = build(mmar.write_project(tmp_path, rows, draft=draft)).root
    (correction,) = earmark.fix_item(bench, "a", {"thinking": "It rises."}).corrections
    earmark.fix_item(bench, "b", drop=True)
    release = released(bench, tmp_path / "v1")
    assert "Drafted thinking" not in text_of(release)

    endpoint.requests.clear()
    theirs = build(tmp_path / "m.yaml", "theirs", from_release=release)
    assert (digests(theirs), endpoint.requests) == (digests(earmark.open_benchmark(bench)), [])
    with pytest.raises(earmark.InputError, match="left out"):
        earmark.undo_correction(theirs.root, correction.id)
    assert item_of(theirs.root, "a").thinking == "It rises."


def test_an_undoing_reaches_a_folder_that_continues_an_earlier_version(imported, tmp_path):
    (correction,) = earmark.fix_item(imported, "a", {"answer": "Down"}).corrections
    (drop,) = earmark.fix_item(imported, "b", drop=True).corrections
    theirs = earmark.import_benchmark(released(imported, tmp_path / "v1", "1"), tmp_path / "theirs")
    for each in (correction, drop):
        earmark.undo_correction(imported, each.id)
    again = earmark.import_benchmark(released(imported, tmp_path / "v2", "2"), theirs.root)
    assert answers(again) == dict.fromkeys("abcd", "Up")


@pytest.mark.slow
@pytest.mark.parametrize("suite", ["audiomarathon", "mmae", "mmar", "starbench"])
def test_each_suite_is_continued_with_a_drop_and_a_correction_in_every_task(tmp_path, suite):
    demo, manifest = installed_demos()[suite], tmp_path / "demo.yaml"
    manifest.write_text(demo.manifest)
    if demo.write_sources:
        demo.write_sources(tmp_path)
    bench = build(manifest)
    first, last = ({item.task: item for item in order} for order in (bench.items[::-1], bench))
    rows = [{"id": item.id, "thinking": "It is plain to hear."} for item in last.values()]
    rows += [{"id": item.id, "drop": "yes"} for item in first.values() if item != last[item.task]]
    write_sheet(tmp_path / "errata.jsonl", rows)
    earmark.fix_benchmark(bench, tmp_path / "errata.jsonl")
    release = released(bench.root, tmp_path / "v1", metadata_only=True)
    assert [
        row["id"] for row in rows if "drop" in row and f'"{row["id"]}"' in text_of(release)
    ] == []
    theirs = build(manifest, "theirs", from_release=release)
    assert (digests(theirs), theirs.decisions.held) == (digests(build(manifest)), [])

"""What the Hub would refuse, or could not show, is settled before a release is sealed."""

import pytest
from huggingface_hub import metadata_load

import earmark
from earmark.formats.hub import HubAddress
from earmark.release.card.licences import HUB_LICENCES, settled_licence
from earmark.release.preview import preview_of
from tests.support.listeners import beeps_and_hisses


@pytest.fixture(scope="module")
def sounds(tmp_path_factory):
    return beeps_and_hisses(tmp_path_factory.mktemp("sounds"))


def released(sounds, folder, **keywords):
    return earmark.release_benchmark(sounds.root, "1", folder, force=True, jobs=1, **keywords).path


@pytest.mark.parametrize(
    ("given", "identifier"),
    [
        ("CC BY 4.0", "cc-by-4.0"),
        ("CC-BY-NC-SA-4.0", "cc-by-nc-sa-4.0"),
        ("Creative Commons Attribution-NonCommercial 4.0 International", "cc-by-nc-4.0"),
        ("CC0", "cc0-1.0"),
        ("MIT License", "mit"),
        ("Apache License, Version 2.0", "apache-2.0"),
        ("GPLv3", "gpl-3.0"),
        ("ODbL-1.0", "odbl"),
    ],
)
def test_a_licence_as_people_write_it(given, identifier):
    assert settled_licence(given) == identifier


def test_every_identifier_stays_itself():
    assert {name for name in HUB_LICENCES if settled_licence(name) != name} == set()


@pytest.mark.parametrize("given", ["CC BY", "CC BY-NC 4.0, research only", "Our terms"])
def test_a_licence_is_never_guessed(given):
    with pytest.raises(earmark.InputError, match="'other: NAME'"):
        settled_licence(given)


@pytest.mark.slow
def test_the_card_gets_what_the_hub_accepts(sounds, tmp_path):
    with pytest.raises(earmark.InputError, match="Did you mean cc-by-"):
        released(sounds, tmp_path / "a", licence="CC BY 5.0")
    assert not (tmp_path / "a").exists()
    card = metadata_load(released(sounds, tmp_path / "a", licence="CC BY 4.0") / "README.md")
    assert (card["license"], len(card["configs"])) == ("cc-by-4.0", 1)
    card = metadata_load(released(sounds, tmp_path / "b", licence="other: Lab Terms") / "README.md")
    assert (card["license"], card["license_name"]) == ("other", "lab-terms")


@pytest.mark.slow
def test_an_earlier_releases_licence_makes_no_empty_repository(sounds, tmp_path, hub, monkeypatch):
    monkeypatch.setattr("earmark.api.releasing.settled_licence", str)
    with pytest.raises(earmark.InputError, match="nothing was sent"):
        earmark.publish_release(released(sounds, tmp_path / "a", licence="CC BY 4.0"), "lab/sounds")
    assert not hub.repos


def test_the_preview_of_long_clips_is_small_and_has_every_task(sounds):
    item = sounds.items[0]
    items = [item.replace(id=str(n), task=f"task {n // 200}") for n in range(600)]
    assert preview_of(items, lambda _: 2_000_000) == []
    preview = preview_of(items, lambda each: 2_000_000 if int(each.id) < 400 else 9_600_000)
    assert ({each.task for each in preview}, len(preview)) == ({"task 0", "task 1", "task 2"}, 13)


@pytest.mark.slow
def test_a_release_with_a_preview_loads_verifies_and_is_published(
    sounds, tmp_path, hub, monkeypatch
):
    datasets = pytest.importorskip("datasets")
    monkeypatch.setattr("earmark.release.preview._PAGE_LIMIT_BYTES", 100_000)
    monkeypatch.setattr("earmark.release.preview._PREVIEW_BYTES", 50_000)
    folder, options = released(sounds, tmp_path / "v1"), {"cache_dir": tmp_path / "datasets"}
    whole = datasets.load_dataset(str(folder), split="test", **options)
    preview = datasets.load_dataset(str(folder), "preview", split="test", **options)
    assert (len(whole), len(preview), preview.features) == (12, 3, whole.features)
    earmark.publish_release(folder, "lab/sounds")
    assert len(earmark.open_benchmark("hf://lab/sounds@1")) == 12
    (shard,) = folder.glob("preview/*")
    shard.write_bytes(b"")
    assert [d.name for d in earmark.verify_benchmark(folder).differences] == [
        f"preview/{shard.name}"
    ]


@pytest.mark.parametrize(
    ("ending", "revision", "within"),
    [
        ("refs/convert/parquet", "refs/convert/parquet", ""),
        ("refs/convert/parquet/default/test", "refs/convert/parquet", "default/test"),
        ("refs%2Fconvert%2Fparquet/default", "refs/convert/parquet", "default"),
        ("refs/pr/12/data", "refs/pr/12", "data"),
        ("refs/tags/v1", "refs/tags/v1", ""),
        ("v1/data", "v1", "data"),
    ],
)
def test_a_revision_may_have_slashes(ending, revision, within):
    assert HubAddress.parse(f"hf://lab/set@{ending}") == ("lab/set", revision, within)

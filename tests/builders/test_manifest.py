import pytest

from earmark.builders.manifest import read_manifest
from earmark.core.plugins import plugin_names

HEAD = "name: x\nbuilder: audiomarathon\n"
TASK = "tasks:\n  mc: {corpus: folder, path: music}\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "sead: 1\n" + TASK, "line 3: sead: unknown setting 'sead'. Did you mean 'seed'?"),
        (HEAD + TASK.replace("corpus", "corpos"), "line 4: tasks.mc.corpos: unknown setting"),
        (HEAD + TASK.replace("folder", "foldr"), "unknown corpus 'foldr'. Did you mean 'folder'?"),
        (HEAD + TASK.replace("mc", "ASR"), "unknown task 'ASR'. Did you mean 'asr'?"),
        (HEAD.replace("audiomarathon", "marathon") + TASK, "Did you mean 'audiomarathon'?"),
        (HEAD + "tasks:\n  mc: {corpus: folder}\n", "tasks.mc.path: this setting is required"),
        (HEAD + TASK.replace("}", ", min_s: 400}"), "min_s (400) is above max_s (300)"),
        (HEAD + TASK.replace("}", ", options: 1}"), "give a number from 2 to 26"),
        (HEAD + "seed: soon\n" + TASK, "line 3: seed: input should be a valid integer"),
        (HEAD + "splits: {dev: 0.5, test: 0.9}\n" + TASK, "add up to 1.4"),
        (HEAD + "tasks: [mc]\n", "list the tasks by name"),
        (HEAD + TASK + "  mc: {corpus: table, path: a}\n", "line 5: tasks.mc is already set"),
        (HEAD + "tasks:\n\tmc: 1\n", "line 4: not valid YAML"),
        ("", "not a manifest"),
    ],
)
def test_a_wrong_manifest_names_the_file_the_key_and_the_remedy(tmp_path, cli, text, message):
    (tmp_path / "wrong.yaml").write_text(text)
    finished = cli("build", tmp_path / "wrong.yaml", "-o", tmp_path / "bench")
    assert finished.status == 2
    assert "wrong.yaml" in finished.err
    assert message in finished.err
    assert not (tmp_path / "bench").exists()


def test_paths_are_relative_to_the_manifest_whatever_its_encoding(tmp_path):
    (tmp_path / "a.yaml").write_text(HEAD + TASK, encoding="utf-16", newline="\r\n")
    assert read_manifest(tmp_path / "a.yaml").tasks["mc"].path == tmp_path / "music"


@pytest.mark.parametrize("builder", plugin_names("builders"))
def test_init_writes_a_valid_manifest_and_never_overwrites(tmp_path, cli, builder):
    path = tmp_path / "mine.yaml"
    assert cli("init", builder, "-o", path).status == 0
    assert read_manifest(path).builder == builder
    path.write_text("edited")
    assert cli("init", builder, "-o", path).status == 2
    assert path.read_text() == "edited"

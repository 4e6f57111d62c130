"""The pages and the notebook for people who bring their own model and questions."""

import json
from pathlib import Path

import pytest

import earmark
from tests.support.listeners import beeps_and_hisses
from tests.support.manual import ROOT, block_in
from tests.support.question_tables import tone_rows, write_csv, write_tone

pytestmark = pytest.mark.slow


def test_the_notebook_runs_in_a_real_kernel(tmp_path, monkeypatch):
    import nbformat
    from nbclient import NotebookClient

    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    notebook = nbformat.read(ROOT / "examples/evaluate.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    scores, benchmark, mistakes, controls, comparison = (
        output.data["text/html"] for output in outputs if output.output_type == "execute_result"
    )
    assert "0.833333" in scores
    assert benchmark.count("<audio ") == 3
    assert mistakes.count("<td>wrong</td>") == 2
    assert "control=silence" in controls
    assert "always-low" in comparison


def test_python(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_csv(Path("questions.csv"), tone_rows(tmp_path))
    exec(block_in("docs/researcher/python.md", "python"), {})
    assert earmark.open_run("runs/mine").scores.metric("accuracy").value == 0.5


def test_tables(follow, tmp_path):
    Path("questions.csv").write_text(block_in("docs/researcher/tables.md", "csv"))
    write_tone(tmp_path / "low.wav", 200)
    write_tone(tmp_path / "high.wav", 2000)
    follow("docs/researcher/tables.md")
    assert earmark.open_run("runs/a").to_pandas()["outcome"].tolist() == ["wrong", "correct"]


def test_mmau(follow):
    row = {"id": "a", "audio_id": "a.wav", "question": "Who?", "choices": ["Man", "Child"]}
    row |= {"answer": "Man", "sub-category": "Sources", "difficulty": "easy"}
    Path("mmau-test-mini.json").write_text(json.dumps([row]))
    Path("predictions.jsonl").write_text(json.dumps({"id": "a", "model_output": "A man."}))
    follow("docs/benchmarks/mmau.md")
    assert earmark.open_run("runs/a").scores.metric("accuracy", "official").value == 1


def test_the_prompt_file_of_the_manual(tmp_path):
    (prompt := tmp_path / "prompt.yaml").write_text(
        block_in("docs/researcher/evaluating.md", "yaml")
    )
    table = write_csv(tmp_path / "questions.csv", tone_rows(tmp_path))
    run = earmark.evaluate_model(table, "first", tmp_path / "run", prompt=prompt, embed_minutes=0)
    assert (run.header.prompt.examples.count, run.scores.metric("accuracy").n) == (2, 6)


def test_comparing(follow, tmp_path):
    follow("docs/researcher/comparing.md", {"BENCH": beeps_and_hisses(tmp_path).root})
    table = Path("table.tex").read_text()
    assert [table.count(text) for text in ("\nFirst option &", "\nRandom &", "spread")] == [1, 1, 1]

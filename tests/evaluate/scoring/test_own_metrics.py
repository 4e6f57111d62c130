import pytest

import earmark
from earmark import plugin


@plugin.metric(lower_is_better=True, unit="letters")
def extra_letters(reply, item):
    """How much longer the reply is than the answer."""
    return 10 * abs(len(reply) - len(item.answer))


def test_a_lower_figure_ranks_first_and_is_not_shown_in_percent(ask, tmp_path):
    runs = [
        ask(lambda _, text=text: text, name=name, metrics=[extra_letters])
        for name, text in {"long": "Low, or so", "short": "Low"}.items()
    ]
    assert runs[0].scores.metric("extra_letters").value == 65
    page = runs[0].report_path.read_text()
    assert "65.0<small> letters</small>" in page
    assert "than the answer. Lower is better." in page
    comparison = earmark.compare_runs(runs, metric="extra_letters", outputs=[tmp_path / "t.tex"])
    assert [(each.score.value, each.rank) for each in comparison.standings] == [(5, 1), (65, 2)]
    assert comparison.pairs[0].difference.value == pytest.approx(60)
    assert r"\textbf{5.00}" in (tmp_path / "t.tex").read_text()
    assert [each.metric for each in earmark.compare_runs(runs).columns] == ["extra_letters"]


def test_a_request_without_a_number_is_left_out_and_counted(tones, tmp_path):
    def first_letter(reply, item):
        return None if item.id == "q0" else reply[0] == item.answer[0]

    replies = {f"q{number}": "Low" for number in range(5)}
    run = earmark.score_predictions(tones, replies, tmp_path / "run", metrics=first_letter)
    found = run.scores.metric("first_letter")
    assert (found.value, found.n) == (0.5, 4)
    assert any("no number for 4 requests" in note for note in run.header.notes)


def test_scoring_a_run_again_runs_none_of_its_code(ask, tones, tmp_path):
    again = earmark.score_predictions(tones, ask(metrics=extra_letters), tmp_path / "again")
    assert [metric.name for metric in again.scores.overall] == ["accuracy"]
    assert "The earlier run also had extra_letters." in " ".join(again.header.notes)


def test_one_name_for_two_functions_is_not_compared(ask):
    runs = []
    for number, body in enumerate(("1", "2")):
        exec(f"def size(reply, item): return {body}", names := {})
        runs.append(ask("first", name=f"run-{number}", metrics=[names["size"]]))
    with pytest.raises(earmark.InputError, match="different functions"):
        earmark.compare_runs(runs, metric="size")
    assert earmark.compare_runs(runs).columns == ()


@pytest.mark.parametrize(
    ("code", "name", "message"),
    [
        ("def m(reply, item):\n    return float(reply)", "m", "own.py, line 2: ValueError"),
        ("def m(reply, item): return float('nan')", "m", "returned nan"),
        ("def m(reply, item): return reply", "m", "which is no number"),
        ("def m(reply): return 1", "m", "takes two arguments"),
        ("def mine(reply, item): return 1", "mien", "Did you mean 'mine'"),
        ("def wer(reply, item): return 1", "wer", "Rename your function"),
        ("m = lambda reply, item: 1", "m", "Write it with `def`"),
        ("import nowhere", "m", "own.py, line 1: ModuleNotFoundError"),
        ("def m(:", "m", "SyntaxError"),
        ("", "", "Write it as FILE.py:NAME"),
    ],
)
def test_a_slip_is_explained(cli, tones, tmp_path, code, name, message):
    (file := tmp_path / "own.py").write_text(code)
    finished = cli(
        "eval", tones, "--model", "first", "--metric", f"{file}:{name}", "-o", tmp_path / "r"
    )
    assert (finished.status, message in finished.err) == (2, True), finished.err

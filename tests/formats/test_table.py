import json

import pytest

import earmark
from tests.support.qa import melody, save

MMAU_ROW = {
    "id": "3fe64f3d",
    "audio_id": "./test-mini-audios/3fe64f3d.wav",
    "question": "Who is speaking? ",
    "choices": ["Man", "Woman ", ""],
    "answer": "Woman",
    "task": "sound",
    "split": "test-mini",
    "difficulty": "medium",
}


def opened(tmp_path, text, name="questions.csv", **options):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return earmark.open_benchmark(tmp_path / name, options=options)


def test_mmaus_layout_opens_with_its_faults_and_survives_an_export(tmp_path):
    save(tmp_path / MMAU_ROW["audio_id"], melody(0, 0.5))
    benchmark = opened(tmp_path, json.dumps([MMAU_ROW]), "mmau.json")
    (item,) = benchmark.items
    assert (item.question, item.choices) == ("Who is speaking? ", ("Man", "Woman ", ""))
    assert (item.answer, item.task, item.tags) == ("Woman ", "sound", {"difficulty": "medium"})
    earmark.export_benchmark(benchmark, "table", tmp_path / "out")
    again = earmark.open_benchmark(tmp_path / "out/questions.json")
    assert again.items[0].digest == item.digest
    assert again.audio_path(again.items[0].audio[0]).is_file()


@pytest.mark.parametrize(
    ("text", "options", "answer"),
    [
        ("Question,A,B,C,Answer\nWhat?,Rain,Wind,,(b)", {}, "Wind"),
        ("question;option 1;option 2;answer\nWhat?;Rain;Wind;2", {"first_index": 1}, "Wind"),
        ("question,choices,answer\nWhat?,Rain|Wind,Hail", {}, "Hail"),
        ("question,choices\nWhat?,\"['Rain', 'Wind']\"", {}, None),
        (
            "Frage,x,y,gold\nWhat?,Rain,Wind,Wind",
            {"question": "Frage", "choices": "x,y", "answer": "gold"},
            "Wind",
        ),
    ],
)
def test_columns_are_found_or_mapped(tmp_path, text, options, answer):
    (item,) = opened(tmp_path, text, **options).items
    assert (item.id, item.question, item.choices) == ("row-2", "What?", ("Rain", "Wind"))
    assert item.answer == answer


def test_a_note_is_not_taken_for_an_options_letter(tmp_path):
    assert opened(tmp_path, "question,choices,answer\nWhich note?,G|A|C,B").items[0].answer == "B"


def test_a_path_outside_is_noted_and_one_inside_is_followed(tmp_path):
    rows = f"question,choices,audio\nA?,x|y,{tmp_path}/clips/a.wav\nB?,x|y,../b.wav"
    benchmark = opened(tmp_path, rows)
    assert [item.audio[0].path for item in benchmark.items] == ["clips/a.wav", "audio/b.wav"]
    assert "../b.wav" in benchmark.header.notes[-1]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("frage,choices\nx,y", {}, "--option question=COLUMN"),
        ("question,possible\nx,y", {}, "--option choices=COLUMN"),
        ("question,choices,gold\nx,y,z", {"answer": "gould"}, "Did you mean 'gold'"),
        ("question,choices\nx,[oops\ny,[too", {}, "(?s)row 2: .*row 3: "),
    ],
)
def test_a_table_that_cannot_be_read_says_why(tmp_path, text, options, message):
    with pytest.raises(earmark.InputError, match=message):
        opened(tmp_path, text, **options)


def test_options_are_split_at_commas_only_if_the_answer_confirms_it(tmp_path):
    benchmark = opened(tmp_path, 'question,choices,answer\nWhich?,"oboe, harp, tuba",harp\n')
    assert benchmark.items[0].choices == ("oboe", "harp", "tuba")
    assert "split at commas" in " ".join(benchmark.header.notes)
    with pytest.raises(earmark.InputError, match=r"row 2: it is unclear where the options"):
        opened(tmp_path, 'question,choices,answer\nWhich?,"oboe, harp, tuba",B\n')


@pytest.mark.parametrize("layout", [{}, {"audio_path": "a.wav", "modality": "sound"}])
@pytest.mark.parametrize(
    ("answer", "choices"), [(2.0, ["2.0", "2.5"]), (0.5, ["0.50", "5"]), (False, ["false", "true"])]
)
def test_a_json_answer_matches_the_option_of_the_same_value(tmp_path, layout, answer, choices):
    row = {"id": "a", "question": "Which?", "choices": choices, "answer": answer, **layout}
    assert opened(tmp_path, json.dumps([row]), "a.json").items[0].answer == choices[0]

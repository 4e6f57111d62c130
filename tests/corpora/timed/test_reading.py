import json
import math

import pytest

from earmark import InputError
from earmark.corpora.corpus import TEXT, LabelSettings, read_corpus
from earmark.tables import rows
from tests.support.needs import shared_data
from tests.support.timed_labels import FORMATS, random_labels, write_audio, write_corpus


def read(folder, **settings):
    found = read_corpus("timed", folder, "label", labels=LabelSettings(**settings))
    return {recording.name: recording for recording in found}


def talk_with(folder, files, **settings):
    write_audio(folder / "talk.wav", 1)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return read(folder, **settings)["talk.wav"]


def labels_of(recording):
    return sorted({(*mark.times_s, mark.label) for mark in recording.marks})


@pytest.mark.parametrize("format_", FORMATS)
def test_every_format_gives_the_labels_that_were_saved(tmp_path, format_):
    labels = {"a": random_labels(1, 100), "b-c": random_labels(2, 100)}
    found = read(write_corpus(tmp_path, labels, 100, format_))
    assert {name: labels_of(each) for name, each in found.items()} == {
        f"{name}.wav": own for name, own in labels.items()
    }
    assert not any(each.fault for each in found.values())


@pytest.mark.parametrize(
    "text",
    [
        "1,5\t2,25\tdog barks\r\n\\\t100.0\t900.0\r\n",
        "\ufeff1.5 2.25 dog  barks\n\n",
        "0:01.5\t0:02.25\tdog barks\n",
        "audio/talk.wav\thome\t1.5\t2.25\tdog barks\tmixture\n",
        "start\tend\tlabel\n1.5\t2.25\tdog barks\n",
        "Labels of May\nonset;offset;event_label\n1,5;2,25;dog barks\n",
        "# Saved in May\nfilename\tonset\toffset\tlabel\ntalk.wav\t1.5\t2.25\tdog barks\u200b\n",
        '"1.5"\t"2.25"\t"dog barks"\n',
        "start_ms,end_ms,label\n1500,2250,dog barks\n",
        "Selection\tBegin Time (s)\tEnd Time (s)\tBegin File\tFile Offset (s)\tSpecies\n"
        "1\t61.5\t62.25\ttalk.wav\t1.5\tdog barks\n",
    ],
)
def test_text_files_as_people_save_them(tmp_path, text):
    assert labels_of(talk_with(tmp_path, {"talk.txt": text})) == [(1.5, 2.25, "dog barks")]


def test_subtitles_have_speakers_sounds_and_text(tmp_path):
    text = (
        "WEBVTT\n\nNOTE 1 --> 2\n\nintro\n00:01.000 --> 00:02.000 line:0\n<v Anna Li>Tea &amp;\n"
        "<i>cake?</i>\n\nnext\n00:03.000 --> 00:04.000\nBOB: Yes, please. [laughter]\n\n"
        "00:05.000 --> 00:06.000\nAnd so it went on.\n"
    )
    marks = talk_with(tmp_path, {"talk.vtt": text}).marks
    assert [(m.label, m.text, m.is_speaker, m.line) for m in marks] == [
        ("Anna Li", "Tea & cake?", True, 6),
        ("BOB", "Yes, please.", True, 11),
        ("laughter", "", False, 11),
        ("speech", "And so it went on.", False, 14),
    ]


def test_real_textgrids_have_their_words_on_a_tier():
    found = read(shared_data("timed/praat"))
    words = [mark for mark in found["mary.wav"].marks if mark.tier == "word"]
    assert [mark.text for mark in words] == ["mary", "rolled", "the", "barrel"]
    assert words[0].times_s == (0.315, 0.676)
    assert "BOBBY RIPPED THE LEDGER" in [mark.text for mark in found["bobby.wav"].marks]


RTTM = "SPEAKER talk 1 5 1 <NA> <NA> anna <NA> <NA>\n"
CUT = {"start": 4, "duration": 6, "recording": {"id": "r1", "sources": []}}
CUT["recording"]["sources"] = [{"type": "file", "source": "/elsewhere/talk.wav"}]
CUT["supervisions"] = [{"recording_id": "r1", "start": 1, "duration": 1, "speaker": "anna"}]
NEMO = {"audio_filepath": "talk.wav", "offset": 4, "duration": 6, "rttm_filepath": "/x/t.rttm"}
GRID = (
    'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n20\n<exists>\n1\n"IntervalTier"\n'
    '"speaker"\n4\n10\n3\n4\n5\n""\n5\n6\n"anna"\n6\n1e+1\n""'
)


@pytest.mark.parametrize(
    "files",
    [
        {"t.rttm": RTTM, "t.uem": "talk 1 4 7\ntalk 1 7 10\nother 1 0 9\n"},
        {"t.rttm": RTTM, "t.json": json.dumps(NEMO)},
        {"cuts.jsonl": json.dumps(CUT)},
        {"talk.TextGrid": GRID},
    ],
)
def test_formats_that_say_what_was_labelled(tmp_path, files):
    talk = talk_with(tmp_path, files)
    assert [(*mark[:3], mark.is_speaker) for mark in talk.marks] == [("anna", 5, 6, True)]
    assert talk.timing.unlabelled == ((0, 4), (10, math.inf))


def test_an_empty_label_marks_its_stretch_as_unknown(tmp_path):
    talk = talk_with(tmp_path, {"talk.txt": "1\t2\tdog\n3\t4\t\n5\t6\t?\n"})
    assert (labels_of(talk), talk.timing.unlabelled) == ([(1, 2, "dog")], ((3, 4), (5, 6)))


def test_recordings_that_share_a_speaker_share_a_group_unless_the_id_is_local(tmp_path):
    speakers = {"a": "FEE041", "b": "FEE041", "c": "spk00", "d": "spk00"}
    found = read(write_corpus(tmp_path, {k: [(0, 1, v)] for k, v in speakers.items()}, 1))
    assert [each.group for each in found.values()] == ["a.wav", "a.wav", "c.wav", "d.wav"]
    assert all(each.marks[0].is_speaker for each in found.values())


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("talk.txt", "1\t2\tdog\n3\tfour\tcat\n", "line 2: expected a start, an end and a label"),
        ("talk.txt", "1\t2\tdog\n#REF!\t4\tcat\n", "line 2: expected a start"),
        ("t.rttm", RTTM + "SPEAKER talk 1 5\n", "line 2: expected a line such as"),
        ("t.rttm", RTTM.replace(" 5 ", " nan "), "line 1: 'nan' is not a time"),
        ("talk.srt", "1\n00:00:01,000 --> soon\nHi\n", "line 2: expected times such as"),
        ("talk.TextGrid", GRID[:-20], "line 8: the tier 'speaker' does not have the 3 entries"),
        ("talk.TextGrid", "hello", "line 1: this is not a complete TextGrid"),
        ("t.tsv", "filename\tonset\toffset\tlabel\ntalk\t1\t\tdog\n", "row 2: the label needs a"),
        ("t.jsonl", '{"recording_id": "talk", "start": 1}', "line 1: a field is missing"),
    ],
)
def test_a_damaged_file_stops_the_reading_with_its_line(tmp_path, name, text, message):
    with pytest.raises(InputError, match=f"(?s){name} has 1 problem.*{message}"):
        talk_with(tmp_path, {name: text})


def test_a_large_table_is_read_in_parts_with_the_right_row_numbers(tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "_CHARACTERS_IN_A_PART", 50)
    labels = [(n, n + 0.5, "dog") for n in range(40)]
    talk = read(write_corpus(tmp_path, {"talk": labels}, 1, "dcase"))["talk.wav"]
    assert (labels_of(talk), [mark.line for mark in talk.marks]) == (labels, list(range(2, 42)))


def test_a_label_file_is_not_given_to_another_take(tmp_path):
    write_audio(tmp_path / "talk.wav", 1)
    (tmp_path / "talk_2.txt").write_text("0\t1\tdog\n")
    assert [each.marks for each in read(tmp_path).values()] == [(), ()]


def test_other_files_in_the_folder_stop_nothing(tmp_path):
    others = {"talk.txt": "", "classes.json": '["dog"]', "people.csv": "speaker,age\nanna,30\n"}
    assert labels_of(talk_with(tmp_path, others | {"t.rttm": RTTM})) == [(5, 6, "anna")]


def test_an_unknown_tier_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"no tier 'speakers'\. Did you mean 'speaker'"):
        talk_with(tmp_path, {"talk.TextGrid": GRID}, tier="speakers")


@pytest.mark.parametrize("text", ["0.0\t1.5\tdog\n", "WEBVTT\n\n00:01.000 --> 00:02.000\nHi", RTTM])
def test_a_label_file_is_never_a_transcript(tmp_path, text):
    write_audio(tmp_path / "talk.wav", 1)
    (tmp_path / "talk.txt").write_text(text)
    (talk,) = read_corpus("folder", tmp_path, TEXT)
    assert talk.text is None
    assert "talk.txt holds timed labels" in talk.fault


def test_a_transcript_may_begin_with_numbers(tmp_path):
    write_audio(tmp_path / "talk.wav", 1)
    (tmp_path / "talk.txt").write_text("1 2 3 testing")
    assert read_corpus("folder", tmp_path, TEXT)[0].text == "1 2 3 testing"

from tests.support.qa import found, item


def test_a_sentence_or_a_speaker_in_two_splits(tmp_path):
    rows = [
        ("a", "The ferry leaves at dawn.", "s1", "train"),
        ("b", "the ferry leaves at dawn", "s2", "test"),
        ("c", "turn it off", "s3", "train"),
        ("d", "a grey wall stood there", "s3", "test"),
        ("e", "turn it off", "s4", "test"),
    ]
    items = [
        item(id_, choices=(), answer=text, tags={"speaker_id": speaker}, split=split)
        for id_, text, speaker, split in rows
    ]
    assert {each.items for each in found("splits", tmp_path, items)} == {("a", "b"), ("c", "d")}


def test_an_exact_copy_of_a_trial_of_a_hearing_test(tmp_path):
    trials = [
        item(id_, "tone.wav", task="sensitivity_pitch", tags={"level": level})
        for id_, level in (("a", 1), ("b", 2), ("copy", 1))
    ]
    findings = found("duplicate-question", tmp_path, trials, {"protocol": "starbench"})
    assert [each.items for each in findings] == [("a", "copy")]

import random
from pathlib import Path

import pytest

import earmark
from earmark import InputError
from earmark.language.wording import Phrasebook, Wording
from tests.support.corpora import build, write_manifest
from tests.support.timed_labels import random_labels, write_corpus

FOLDERS = sorted(path.parent for path in Path(earmark.__file__).parent.glob("suites/**/en.yaml"))
TASK = {"corpus": "timed", "path": "sounds", "lengths_s": [20], "depths": 2, "repeats": 3}
TASK |= {"evidence_s": 1, "rate_hz": 1000}


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.parent.name)
def test_every_shipped_language_has_every_phrase_with_its_fields(folder):
    book = Phrasebook(folder)
    assert book.languages["zh"].keys() == book.languages["en"].keys()
    for phrase, templates in book.languages["zh"].items():
        book.check(phrase, templates)


def test_a_name_with_braces_stays_text_and_a_template_is_drawn_with_one_number():
    wording = Wording(Phrasebook(FOLDERS[0]), phrases={"ask": ("{{a}} {label}", "b {label}")})
    assert wording.say("ask", label="{x}") == "{a} {x}"
    generator, twin = random.Random(1), random.Random(1)
    assert len({wording.say("ask", generator, label="") for _ in range(20)}) == 2
    assert generator.random() == [twin.random() for _ in range(21)][-1]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"question": "When?"}, r"line \d+: tasks.needle.question: 'When\?' lacks \{label\}"),
        ({"question": "{lable}?"}, r"unknown field \{lable\}; use only \{label\}"),
        ({"question": "{label.__class__}"}, "unknown field"),
        ({"question": "{label"}, "a brace without its partner"),
        ({"phrases": {"betwen": "x"}}, "Did you mean 'between'"),
        ({"names": "absent.yaml"}, "absent.yaml does not exist"),
        ({"names": {"dog": "x", "bell": "x"}}, "'bell' and 'dog' are both called 'x'"),
        ({"language": "fr"}, "no wording in the language 'fr' for the phrase 'between'"),
    ],
)
def test_faulty_wording_is_refused(tmp_path, settings, message):
    write_corpus(tmp_path / "sounds", {"a": random_labels(0, 200)}, 200)
    with pytest.raises(InputError, match=message):
        build(write_manifest(tmp_path, {"needle": TASK | settings}))


def test_own_wording_changes_no_clip_and_the_witness_still_checks_it(tmp_path):
    labels = {f"r{n}": random_labels(n, 400, ("chien", "chat", "pluie", "vent")) for n in range(5)}
    write_corpus(tmp_path / "sounds", labels, 400)
    plain = build(write_manifest(tmp_path, dict.fromkeys(("needle", "count", "order"), TASK)))
    (tmp_path / "names.yaml").write_text(
        "Chien: 狗叫\nchat: 猫叫\npluie: 雨声\nvent: 风声", "utf-8"
    )
    task = TASK | {"language": "zh", "names": "names.yaml"}
    french = TASK | {"question": ["Quand entend-on « {label} » ?", "{label} : quand ?"]}
    worded = build(write_manifest(tmp_path, {"needle": french, "count": task, "order": task}))
    assert [item.audio for item in worded] == [item.audio for item in plain]
    assert {item.question[:6] == "Quand " for item in worded if item.task == "needle"} == {0, 1}
    texts = "".join(i.question + "".join(i.choices) for i in worded if i.task != "needle")
    assert "狗叫" in texts
    assert not any(letter.isascii() and letter.isalpha() for letter in texts)
    report = earmark.check_benchmark(worded, only="signal-witness", jobs=1)
    assert not report.findings
    assert ["18 of 18" in check.remark for check in report.checks if check.ran] == [True]

import pytest

from earmark.core.word_accuracy import word_accuracy


@pytest.mark.parametrize(
    ("reference", "hypothesis", "expected"),
    [
        ("TWENTY ONE", "21", 1),
        ("TWENTY ONE", "twenty-one", 1),
        ("DON'T", "Don’t!", 1),
        ("MISTER GREY'S COLOUR", "Mr. Grey's color", 1),
        ("press one two three", "Press 1, 2, 3.", 1),
        ("the ferry left early", "the ferry left", 0.75),
        ("the ferry (they say) left", "the ferry left", 0.6),
        ("the ferry left", "[Music] the ferry left", 1),
        ("今天下雨", "今天下雪", 0.75),
        ("two words", "a runaway reply of many more words", 0),
        ("two words", "", 0),
    ],
)
def test_word_accuracy(reference, hypothesis, expected):
    assert word_accuracy(reference, hypothesis) == pytest.approx(expected)

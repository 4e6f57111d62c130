import base64
import gzip
import json
import random
from pathlib import Path

from earmark.report.blocks import Card, Player
from earmark.report.page_data import PageData


def card(number, question, **fields):
    players = [Player("clip", Path(f"{number % 3}.wav"))]
    return Card(f"q{number}", "wrong", question, players=players, **fields)


def test_a_small_page_holds_plain_json_that_cannot_end_its_script():
    data = PageData([card(0, "</script>"), card(1, "Why?", needs_attention=True)])
    media_type, [text] = data.finished(["first", "second"])
    assert (media_type, "</" in text) == ("application/json", False)
    assert json.loads(text)["cards"][0]["question"] == "</script>"
    assert data.urgent_clips == [Path("1.wav")]


def test_the_pieces_of_a_large_page_join_into_all_its_cards():
    questions = [random.Random(number).randbytes(3000).hex() for number in range(1000)]
    data = PageData(map(card, range(1000), questions))
    media_type, pieces = data.finished(map(str, data.clip_numbers))
    pieces = list(pieces)
    content = json.loads(gzip.decompress(base64.b64decode("".join(pieces), validate=True)))
    assert (media_type, len(pieces) > 1) == ("application/gzip", True)
    assert [each["question"] for each in content["cards"]] == questions
    assert content["clips"] == ["0.wav", "1.wav", "2.wav"]

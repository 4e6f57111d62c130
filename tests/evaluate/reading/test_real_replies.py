"""The strict reader on 200 public replies to MMAU, which a model labelled."""

import json
import random

from earmark.evaluate.reading.strict_reader import parse_choice
from tests.support import needs
from tests.support.cli import read_jsonl

#: One character for each reply: the index of a plain choice, a letter from "a" on for a choice that
#: is only implied, or "-" for no choice.
LABELS = (
    "0000c000000301-b3310321301022-01-3-10010000a100-22"
    "10021200231012202220-223033120112031-1101020202100"
    "02000000210001002203021332122203003b100011012232--"
    "211-0313211020321-2-101311-12300201111000123a1-221"
)


def sampled_replies():
    rows = json.loads(needs.shared_data("mmau/mmau-test-mini.json").read_bytes())
    items = {row["id"]: row for row in rows}
    short = read_jsonl(needs.shared_data("mmau/qwen2-audio-instruct.jsonl"))
    long = read_jsonl(needs.shared_data("mmau/audio-reasoner-older-mmau.jsonl"))
    replies = [(items[row["id"]], row["model_output"]) for row in short]
    replies += [(row, row["model_prediction"]) for row in long]
    return [replies[index] for index in sorted(random.Random(20).sample(range(len(replies)), 200))]


def test_few_real_replies_are_misread_or_left_unread():
    misread = unread = 0
    for (item, reply), label in zip(sampled_replies(), LABELS, strict=True):
        if (index := parse_choice(reply, item["choices"], item["question"])) is None:
            unread += label.isdigit()
        else:
            misread += label not in (str(index), "abcde"[index])
    plain = sum(map(str.isdigit, LABELS))
    print(f"{misread} misread; {unread} of {plain} plain choices unread")
    assert misread <= 1
    assert unread <= 0.03 * plain

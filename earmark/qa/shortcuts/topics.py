"""What an item is about. A property of the audio is not a fault if the question asks about it."""

import re

from earmark.benchmark.item import Clip, Item


def _topic(beginnings: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{beginnings})", re.IGNORECASE)


LEVEL = _topic("loud|quiet|volume|audiogram|distance|far away|farther|音量|响度")
LENGTH = _topic("duration|how long|longer|shorter|时长")
TIMING = _topic(r"when\b|what time|half|onset|silen|pause|begin|start|何时|开始")
FORMAT = _topic(r"sampl(?:e|ing) rate|stereo|mono\b|channels|codec|采样率|声道")
DAMAGE = _topic(
    "clipping|clipped|declip|distort|overdriv|quality|bandwidth|muffled|sampl(?:e|ing) rate"
    "|dc offset|失真|音质"
)
NOISE = _topic("noise|noisy|silen|audiogram|噪")
SPACE = _topic(
    "distance|azimuth|elevation|direction|reverb|echo|room|indoor|outdoor|how far|closer|nearer"
    "|距离|混响|方向"
)
SPECTRUM = _topic("audiogram|pitch|frequenc|elevation|timbre|treble|音高|频率")


def is_about(item: Item, topic: re.Pattern[str]) -> bool:
    return bool(topic.search(item.task) or topic.search(item.question))


def is_synthesised(clip: Clip) -> bool:
    """Whether a builder made it from no recording at all."""
    return clip.recipe_sha256 is not None and not clip.sources

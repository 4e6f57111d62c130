"""Write tables and a manifest for real speech and real sounds that Debian packages.

apt-get install asterisk-core-sounds-en asterisk-core-sounds-en-g722 sonic-pi-samples
python examples/debian_recordings.py debian
"""

import csv
import gzip
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

PROMPTS = Path("/usr/share/asterisk/sounds/en_US_f_Allison")
TRANSCRIPTS = Path("/usr/share/doc/asterisk-core-sounds-en/core-sounds-en.txt.gz")
SAMPLES = Path("/usr/share/sonic-pi/samples")

LABEL_BY_PREFIX = {
    "ambi": "ambient drones",
    "bass": "synthesiser bass",
    "drum": "a drum kit",
    "guit": "a guitar",
    "tabla": "tabla",
}
MANIFEST = """\
name: debian-recordings
builder: audiomarathon
seed: 7
tasks:
  asr: {corpus: table, path: speech.csv, order: random}
  # These samples are few and short, and some families are much louder than others.
  sed: {corpus: table, path: sounds.csv, min_s: 10, max_s: 30, loudness_lufs: -30}
"""


def spoken_prompts() -> Iterator[tuple[Path, str]]:
    """Telephone prompts, without the beeps and the lines whose text holds a stage direction."""
    for line in gzip.decompress(TRANSCRIPTS.read_bytes()).decode().splitlines():
        name, _, text = line.partition(": ")
        path = PROMPTS / f"{name}.g722"
        if text and path.is_file() and not re.search(r"[\[(<]", text):
            yield path, text


def labelled_samples() -> Iterator[tuple[Path, str]]:
    """Sonic Pi names each sample after its family.

    A drum's soft sample is nearly a copy of its hard one, so it is left out.
    """
    for prefix, label in LABEL_BY_PREFIX.items():
        for path in sorted(SAMPLES.glob(f"{prefix}_*.flac")):
            if not path.match("drum_*_soft.flac"):
                yield path, label


def write_table(path: Path, column: str, rows: Iterable[tuple[Path, str]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("path", column), *rows])


def write_example(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    write_table(folder / "speech.csv", "text", spoken_prompts())
    write_table(folder / "sounds.csv", "label", labelled_samples())
    manifest = folder / "manifest.yaml"
    manifest.write_text(MANIFEST, encoding="utf-8")
    return manifest


if __name__ == "__main__":
    print(write_example(Path(sys.argv[1] if len(sys.argv) > 1 else "debian")))

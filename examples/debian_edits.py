"""Write tables and a manifest for editing items made of sounds that Debian packages.

apt-get install asterisk-core-sounds-en asterisk-core-sounds-en-g722 sonic-pi-samples
apt-get install timgm6mb-soundfont
python examples/debian_edits.py edits
"""

import csv
import runpy
import sys
from pathlib import Path

PROMPTS = Path("/usr/share/asterisk/sounds/en_US_f_Allison")
SAMPLES = Path("/usr/share/sonic-pi/samples")

# loop_amen.flac is left out, because it is the start of loop_amen_full.flac.
DRUM_LOOPS = "loop_[ab]*[lt].flac"

# Each label with its modality, its folder and its files. No sound fits two of the labels.
STEMS = [
    ("bell", "sound", SAMPLES, "perc_bell*.flac"),
    ("door", "sound", SAMPLES, "perc_door.flac"),
    ("cash register", "sound", SAMPLES, "perc_till.flac"),
    ("hum", "sound", SAMPLES, "ambi_*_hum.flac"),
    ("printer", "sound", SAMPLES, "loop_3d_printer.flac"),
    ("record crackle", "sound", SAMPLES, "vinyl_hiss.flac"),
    ("guitar", "music", SAMPLES, "guit_*.flac"),
    ("drum kit", "music", SAMPLES, DRUM_LOOPS),
    ("tabla", "music", SAMPLES, "loop_tabla.flac"),
    ("choir", "music", SAMPLES, "ambi_choir.flac"),
    ("spoken announcement", "speech", PROMPTS, "conf-*.g722"),
    ("single spoken digit", "speech", PROMPTS, "digits/[1-9].g722"),
]
# Debian has no multitrack song, so recorded music is mixed from loops.
INSTRUMENTS = [
    ("drum kit", SAMPLES, DRUM_LOOPS),
    ("guitar", SAMPLES, "guit_*.flac"),
    ("bass", SAMPLES, "bass_[tw]*_c.flac"),
    ("choir", SAMPLES, "ambi_choir.flac"),
    ("piano", SAMPLES, "ambi_piano.flac"),
]
MANIFEST = """\
name: debian-edits
builder: mmae
seed: 7
tasks:
  procedural: {corpus: table, path: stems.csv, items: 48}
  music: {soundfont: /usr/share/sounds/sf2/TimGM6mb.sf2, items: 20}
  loops: {type: music, corpus: table, path: instruments.csv, items: 12}
  speech: {corpus: table, path: speech.csv, items: 21}
"""


def write_example(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "stems.csv").open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(("path", "label", "modality"))
        for label, modality, parent, pattern in STEMS:
            table.writerows((path, label, modality) for path in sorted(parent.glob(pattern)))
    with (folder / "instruments.csv").open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(("path", "label"))
        for label, parent, pattern in INSTRUMENTS:
            table.writerows((path, label) for path in sorted(parent.glob(pattern)))
    recordings = runpy.run_path(str(Path(__file__).with_name("debian_recordings.py")))
    recordings["write_table"](folder / "speech.csv", "text", recordings["spoken_prompts"]())
    manifest = folder / "manifest.yaml"
    manifest.write_text(MANIFEST, encoding="utf-8")
    return manifest


if __name__ == "__main__":
    print(write_example(Path(sys.argv[1] if len(sys.argv) > 1 else "edits")))

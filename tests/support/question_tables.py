"""A researcher's own table of questions, with a low or a high tone for each."""

import csv

import numpy as np
import soundfile

from tests.support.media import sine, strongest_frequency_hz

RATE_HZ = 8000


def write_tone(path, frequency_hz):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, sine(frequency_hz, 0.2, RATE_HZ), RATE_HZ)
    return path


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, dict.fromkeys(name for row in rows for name in row))
        writer.writeheader()
        writer.writerows(rows)
    return path


def tone_rows(folder, count=8):
    """The last two rows are the split `dev`."""
    rows = []
    for number in range(count):
        answer = ("Low", "High")[number % 2]
        write_tone(folder / f"clips/{number}.wav", (200, 2000)[number % 2] + 10 * number)
        split = "dev" if number >= count - 2 else "test"
        question = {"question": "Is the tone low or high?", "choices": "Low|High", "answer": answer}
        rows.append(
            {"id": f"q{number}", "audio": f"clips/{number}.wav", **question, "split": split}
        )
    return rows


def hear_pitch(prompt):
    samples, rate_hz = prompt.audio[-1].read()
    return "High" if strongest_frequency_hz(np.ravel(samples), rate_hz) > 1000 else "Low"


def hear_pitches(prompts):
    return list(map(hear_pitch, prompts))

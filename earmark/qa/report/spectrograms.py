"""Small spectrograms of the audio that QA findings refer to."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from earmark.audio.decode import decode
from earmark.audio.samples import as_float, to_frames
from earmark.core.digests import digest_of
from earmark.qa.audio import BenchmarkAudio
from earmark.qa.files import AudioFile
from earmark.qa.findings import Moment
from earmark.report.blocks import Figure
from earmark.report.plots import plot

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LONGEST_S = 30
_LEAD_S = 2
_COLUMNS = 400
_WINDOW_FRAMES = 256
_RANGE_DB = 80
_SHADES = 12  # few colours keep the picture small


def spectrograms(files: Mapping[Moment, AudioFile], audio: BenchmarkAudio) -> dict[Moment, Figure]:
    keys = {m: digest_of([file.sha256, m.start_s, m.end_s]) for m, file in files.items()}
    jobs = {key: (files[moment], moment) for moment, key in keys.items()}
    drawn = dict(audio.computed("spectrograms/1", _draw, jobs, "Drawing spectrograms"))
    return {
        moment: Figure(drawn[key], f"Spectrogram of {moment.path.name}")
        for moment, key in keys.items()
        if isinstance(drawn[key], str)
    }


def _draw(job: tuple[AudioFile, Moment]) -> str:
    from matplotlib import colormaps

    file, moment = job
    rate_hz, _, frames = file.shape
    start = min(to_frames(max(0, moment.start_s - _LEAD_S), rate_hz), frames - 1)
    is_a_point = moment.start_s > 0 and moment.end_s is None
    end_s = moment.start_s if is_a_point else moment.end_s or _LONGEST_S
    end = min(frames, to_frames(end_s + _LEAD_S, rate_hz), start + _LONGEST_S * rate_hz)
    wave = np.concatenate([as_float(block)[:, 0] for block in decode(file.path, start, end)])
    # The windows cover every sample, so that a click cannot fall between two columns. NumPy does
    # this in two lines, whereas scipy.signal and librosa are slow to import in every worker.
    hop = _WINDOW_FRAMES // 2
    per_column = -(-len(wave) // (hop * _COLUMNS))
    columns = -(-len(wave) // (hop * per_column))
    wave = np.pad(wave, (0, columns * per_column * hop + hop - len(wave)), "reflect")
    windows = np.lib.stride_tricks.sliding_window_view(wave, _WINDOW_FRAMES)[::hop]
    power = np.abs(np.fft.rfft(windows * np.hanning(_WINDOW_FRAMES))) ** 2
    levels_db = 10 * np.log10(power.reshape(columns, per_column, -1).mean(axis=1).T + 1e-16)
    top_db = max(levels_db.max(), -_RANGE_DB)

    def draw(axes: "Axes") -> None:
        axes.imshow(
            levels_db,
            cmap=colormaps["magma"].resampled(_SHADES),
            vmin=top_db - _RANGE_DB,
            vmax=top_db,
            origin="lower",
            aspect="auto",
            interpolation="nearest",
            extent=(start / rate_hz, end / rate_hz, 0, rate_hz / 2000),
        )
        for time_s in filter(None, (moment.start_s, moment.end_s)):
            if time_s < end / rate_hz:
                axes.plot(time_s, rate_hz / 2000, "v", color="tab:cyan", clip_on=False)
        axes.set(xlabel="s", ylabel="kHz", ylim=(0, rate_hz / 2000))
        axes.grid(visible=False)

    return plot(draw, "", (4.8, 1.8), "png").source

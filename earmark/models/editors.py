"""Models that reply with audio: three baselines, and any program with a command line."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from abc import abstractmethod
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from earmark.audio.decode import AUDIO_SUFFIXES, read_samples
from earmark.audio.errors import UnreadableAudio
from earmark.audio.render import render
from earmark.audio.samples import Block, Shape, as_float, encode
from earmark.audio.synthesis import Noise as NoiseRecipe
from earmark.audio.wav import wav_header
from earmark.core.digests import file_digest, seeded_random
from earmark.core.errors import InputError
from earmark.core.storage.cache import Cache
from earmark.core.storage.files import copy_file
from earmark.models.model import BlockingModel, ModelSettings, RequestError
from earmark.models.prompt import AudioPart, Prompt, Reply

_NOISE_DBFS = -26
_MAX_CHANNELS = 8
_PLACEHOLDER = re.compile(r"\{(input\d*|output|instruction)\}")
_INSTRUCTION_ALONE = re.compile(r"(?:-{0,2}[\w.-]+=)?\{instruction\}")
_SHELLS = {"sh", "bash", "dash", "zsh", "ksh", "fish", "cmd", "powershell", "pwsh"}
_SHELL_COMMAND_FLAG = re.compile(r"[-/](?:\w*c|command)", re.IGNORECASE)
_LAST_CHARACTERS_SHOWN = 300


class Editor(BlockingModel):
    """Applies an item's turns in order. Each turn's output is the next turn's first clip."""

    GIVES_TEXT = False
    GIVES_AUDIO = True

    @abstractmethod
    def edit(self, turn: Prompt, output: Path) -> None:
        """Write the edited clip. `turn` has the input clips, followed by one instruction."""

    def compute(self, prompt: Prompt) -> Reply:
        with tempfile.TemporaryDirectory(prefix="earmark-") as scratch:
            edited: list[Path] = []
            for number, (clips, instruction) in enumerate(_turns(prompt), 1):
                others = [clip for clip in clips if not edited or clip != prompt.audio[0].path]
                folder = Path(scratch, f"turn{number}")
                edited = [self._take_turn([*edited, *others], instruction, folder)]
            sha256 = file_digest(edited[0])
            kept = Cache().path("edits", sha256, ".wav")
            copy_file(edited[0], kept)
        return Reply(audio=str(kept), audio_sha256=sha256)

    def _take_turn(self, clips: list[Path], instruction: str, folder: Path) -> Path:
        if not clips:
            raise RequestError("the item has no clip to edit")
        # The editor gets copies, so that it cannot change the benchmark or learn anything from a
        # file name.
        copies = [folder / f"input{n}{clip.suffix}" for n, clip in enumerate(clips, 1)]
        for clip, copy in zip(clips, copies, strict=True):
            if not clip.is_file():
                raise UnreadableAudio(clip, "it does not exist")
            copy_file(clip, copy)
        heard = [AudioPart(copy, file_digest(copy)) for copy in copies]
        self.edit(Prompt((*heard, instruction), is_edit=True), output := folder / "output.wav")
        try:
            read_samples(output)
        except UnreadableAudio as error:
            raise RequestError(f"the editor's output is unusable: {error.reason}") from error
        return output


class IdentityEditor(Editor):
    """Returns the first clip as it is."""

    IS_FREE = True

    def edit(self, turn: Prompt, output: Path) -> None:
        shutil.copyfile(turn.audio[0].path, output)


class TargetEditor(IdentityEditor):
    """Returns the target clip. This shows the best score that a judge will give."""

    HEARS_TARGET = True


class NoiseEditor(Editor):
    """Returns white noise as long as the first clip."""

    IS_FREE = True

    def edit(self, turn: Prompt, output: Path) -> None:
        clip = turn.audio[0]
        seed = seeded_random(self.settings.seed, clip.digest).getrandbits(32)
        render(NoiseRecipe(rms_dbfs=_NOISE_DBFS, seed=seed, **clip.shape._asdict()), output)


class CommandEditor(Editor):
    """`command:PROGRAM {input} {output} {instruction}`. No shell is involved."""

    ARGUMENT = "LINE"

    def __init__(self, spec: str, settings: ModelSettings) -> None:
        super().__init__(spec, settings)
        try:
            self._words = shlex.split(self.argument)
        except ValueError as error:
            raise InputError(f"{spec} cannot be split into words: {error}.") from error
        if not any("{output}" in word for word in self._words):
            raise InputError(
                f"{spec} must contain {{output}}, which stands for the WAV file that the program "
                "must write."
            )
        for before, word in zip(["", *self._words], self._words, strict=False):
            is_code = Path(self._words[0]).stem in _SHELLS and _SHELL_COMMAND_FLAG.fullmatch(before)
            if "{instruction}" in word and (is_code or not _INSTRUCTION_ALONE.fullmatch(word)):
                raise InputError(
                    f"In {spec}, the instruction could be run as code. Make {{instruction}} an "
                    "argument of its own, or read the variable EARMARK_INSTRUCTION."
                )

    def identity(self) -> list[object]:
        """If the program or a script in its command line changes, stored edits are not reused."""
        files = [shutil.which(self._words[0]) or "", *self._words[1:]]
        scripts = (Path(file) for file in files if os.path.isfile(file))  # noqa: PTH113
        with Cache() as cache:
            return [*super().identity(), list(map(cache.file_digest, scripts))]

    def check_ready(self) -> None:
        if shutil.which(self._words[0]) is None:
            raise InputError(
                f"'{self._words[0]}' is not a program that can be run. Correct {self.spec}."
            )

    def edit(self, turn: Prompt, output: Path) -> None:
        log = output.with_name("log.txt")
        try:
            with log.open("wb") as printed:
                status = subprocess.run(
                    list(self._arguments(turn, output)),
                    stdin=subprocess.DEVNULL,
                    stdout=printed,
                    stderr=printed,
                    env=os.environ | {"EARMARK_INSTRUCTION": turn.text},
                    timeout=self.settings.timeout_s,
                    check=False,
                ).returncode
        except subprocess.TimeoutExpired:
            raise RequestError(
                f"the command took over {self.settings.timeout_s:g} s; see --timeout"
            ) from None
        except (OSError, ValueError) as error:
            raise RequestError(f"the command could not start: {error}") from error
        if status:
            end_of_log = " ".join(log.read_text(errors="replace").split())[-_LAST_CHARACTERS_SHOWN:]
            raise RequestError(f"the command ended with status {status}: {end_of_log}")

    def _arguments(self, turn: Prompt, output: Path) -> Iterator[str]:
        inputs = [str(part.path) for part in turn.audio]
        values = {f"input{number}": path for number, path in enumerate(inputs, 1)}
        # With a leading space, a text that begins with a dash is not read as a flag.
        instruction = f" {turn.text}" if turn.text.startswith("-") else turn.text
        values |= {"input": inputs[0], "output": str(output), "instruction": instruction}
        for word in self._words:
            if word == "{inputs}":
                yield from inputs
            else:
                yield _PLACEHOLDER.sub(lambda match: values.get(match[1], ""), word)


def write_audio(audio: object, path: Path, rate_hz: int) -> None:
    """Save what a Python editor returned. Samples without a rate are assumed to have `rate_hz`."""
    if isinstance(audio, AudioPart):
        audio = audio.path
    if isinstance(audio, str | os.PathLike):
        if Path(audio).suffix.lower() not in AUDIO_SUFFIXES or not os.path.isfile(audio):  # noqa: PTH113
            raise RequestError(
                f"the editor returned {str(audio)[:80]!r}, which is not an audio file"
            )
        shutil.copyfile(audio, path)
    elif isinstance(audio, bytes):
        path.write_bytes(audio)
    else:
        if isinstance(audio, tuple) and len(audio) == 2:
            audio, rate_hz = audio[::-1] if isinstance(audio[0], int) else audio
        samples = _as_block(audio)
        if not isinstance(rate_hz, int | float | np.integer) or not 1 <= rate_hz < 1e6:
            raise RequestError(f"the editor returned {rate_hz!r:.40} as the rate in hertz")
        header = wav_header(Shape(int(rate_hz), samples.shape[1], len(samples)), "float32")
        path.write_bytes(header + encode(samples, "float32")[0])


def _as_block(audio: object) -> Block:
    """Return the shape (frames, channels). librosa and torch put the channels first."""
    try:
        samples = np.atleast_2d(np.squeeze(np.asarray(audio)))
    except (TypeError, ValueError, RuntimeError) as error:
        raise RequestError(
            f"the editor's samples cannot be converted to an array: {error}"
        ) from error
    if samples.ndim == 2 and samples.shape[0] < samples.shape[1]:
        samples = samples.T
    is_audio = samples.dtype.kind == "f" or samples.dtype in (np.int16, np.int32)
    if not is_audio or samples.ndim != 2 or not 0 < samples.shape[1] <= _MAX_CHANNELS:
        raise RequestError(
            f"the editor returned {type(audio).__name__}; return (samples, rate), or a file's path"
        )
    return as_float(samples)


def _turns(prompt: Prompt) -> Iterator[tuple[list[Path], str]]:
    clips: list[Path] = []
    for part in prompt.parts:
        if isinstance(part, AudioPart):
            clips.append(part.path)
        else:
            yield clips, part
            clips = []

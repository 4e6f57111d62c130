"""The judge's prompt: Earmark's own, or one from a file."""

from pathlib import Path

from earmark.core.digests import digest_of, file_digest
from earmark.core.errors import InputError
from earmark.core.records import Settings
from earmark.core.text import read_text
from earmark.core.yaml_files import YamlFile

_SYSTEM = (
    "You are a careful listener who answers questions about audio clips. Each clip follows its "
    "label: <audio input1>, <audio input2> and so on are originals, and <audio output> is an "
    "edited version. Times in brackets pick a stretch of a clip: <audio output[1.5s:3s]> runs from "
    "1.5 s to 3 s, a blank stands for the clip's start or end, and a negative time counts back "
    "from the end. Go only by what you hear, and make nothing up. Say so if something cannot be "
    "heard or you are unsure. Name the sounds and times that decide the matter, write down speech "
    "where that helps, and be brief."
)
_PREAMBLE = (
    "Listen, think the question through, and then pick exactly one of the choices. Reply with "
    'nothing but a JSON object with two keys: first "reason", your grounds in a few sentences, and '
    'then "choice", the capital letter of your choice.'
)


class JudgePrompt(Settings):
    system: str = _SYSTEM
    #: The text that comes before the question.
    preamble: str = _PREAMBLE


def read_judge_prompt(path: Path | None) -> tuple[JudgePrompt, str]:
    """Return the prompt and its SHA-256, which is that of the file or of Earmark's own texts.

    A YAML or JSON file holds `system` and `preamble`. Any other file is the preamble.
    """
    if path is None:
        return JudgePrompt(), digest_of(JudgePrompt().model_dump())
    if not (text := read_text(path).strip()):
        raise InputError(f"{path} is empty. Put the judge's prompt in it.")
    is_mapping = path.suffix.lower() in (".yaml", ".yml", ".json")
    judge_prompt = (
        YamlFile.read(path).validated(JudgePrompt) if is_mapping else JudgePrompt(preamble=text)
    )
    return judge_prompt, file_digest(path)

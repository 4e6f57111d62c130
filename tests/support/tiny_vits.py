"""Write an untrained VITS with two speakers to a folder. It runs where Coqui is installed."""

import json
import sys
from pathlib import Path

import torch
from TTS.tts.configs.vits_config import VitsConfig
from TTS.tts.models.vits import Vits, VitsArgs

folder = Path(sys.argv[1])
folder.mkdir()
(folder / "speakers.json").write_text(json.dumps({"ana": 0, "ben": 1}))
torch.manual_seed(0)
sizes = VitsArgs(
    hidden_channels=16,
    hidden_channels_ffn_text_encoder=16,
    num_layers_text_encoder=1,
    num_layers_posterior_encoder=1,
    num_layers_flow=1,
    upsample_initial_channel_decoder=32,
    init_discriminator=False,
    use_speaker_embedding=True,
    speakers_file=str(folder / "speakers.json"),
    length_scale=4,
)
config = VitsConfig(model_args=sizes, use_phonemes=False, text_cleaner="basic_cleaners")
network = Vits.init_from_config(config)
torch.save({"model": network.state_dict()}, folder / "model.pth")
network.config.save_json(str(folder / "config.json"))

"""One read of a WAV file with several channels gives both its digest and what a downmix needs."""

import numpy as np
import pytest
import soundfile

from earmark.audio.sources import whole_file
from earmark.core.digests import file_digest


@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24", "PCM_32"])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_digest_covers_what_follows_the_samples(tmp_path, subtype, sign):
    left = np.random.default_rng(0).normal(0, 0.01, 200_001)
    soundfile.write(path := tmp_path / "a.wav", np.c_[left, sign * left], 48000, subtype)
    path.write_bytes(path.read_bytes() + b"LIST\4\0\0\0INFO")
    span = whole_file(path)
    assert (span.digest, span.frames) == (file_digest(path, "blake3"), len(left))
    assert span.cancels == (sign == -1)

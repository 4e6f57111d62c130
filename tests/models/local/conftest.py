import pytest

from tests.support import tiny_models


@pytest.fixture(scope="session")
def qwen2_audio(tmp_path_factory):
    pytest.importorskip("torch", reason="needs torch: make test installs it")
    return tiny_models.write_qwen2_audio(tmp_path_factory.mktemp("qwen2-audio"))


@pytest.fixture(scope="session")
def qwen_omni(tmp_path_factory):
    pytest.importorskip("torch", reason="needs torch: make test installs it")
    return tiny_models.write_qwen_omni(tmp_path_factory.mktemp("qwen-omni"))


@pytest.fixture(params=["qwen2_audio", "qwen_omni"])
def folder(request):
    return request.getfixturevalue(request.param)

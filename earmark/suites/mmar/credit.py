"""The paper to cite, and the terms of the published items."""

from earmark.corpora.credits import Credit

CREDIT = Credit(
    title="MMAR",
    licence="see its page; the audio comes from online videos",
    url="https://huggingface.co/datasets/BoJack/MMAR",
    citation="MMAR. arXiv:2505.13032.",
)

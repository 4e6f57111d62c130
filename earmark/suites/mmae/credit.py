"""The paper to cite, and the terms of the published items."""

from earmark.corpora.credits import Credit

CREDIT = Credit(
    title="MMAE",
    licence="metadata MIT; the audio comes from online videos",
    url="https://huggingface.co/datasets/BoJack/MMAE",
    citation="MMAE. arXiv:2606.07229.",
)

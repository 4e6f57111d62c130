"""The paper to cite, and the terms of the published items."""

from earmark.corpora.credits import Credit

CREDIT = Credit(
    title="STAR-Bench",
    licence="CC BY-NC 4.0, research only",
    may_share=True,
    url="https://huggingface.co/datasets/internlm/STAR-Bench",
    citation="STAR-Bench. arXiv:2510.24693.",
)

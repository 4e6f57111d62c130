"""The paper to cite, and the terms of the published items."""

from earmark.corpora.credits import Credit

CREDIT = Credit(
    title="AudioMarathon",
    licence="CC BY-NC 4.0",
    may_share=True,
    url="https://huggingface.co/datasets/Hezep/AudioMarathon",
    citation="AudioMarathon. arXiv:2510.07293.",
)

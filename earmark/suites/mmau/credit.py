"""The paper to cite, and the terms of the published items."""

from earmark.corpora.credits import Credit

CREDIT = Credit(
    title="MMAU",
    licence="Apache-2.0 for the metadata; the audio comes from other data sets",
    url="https://github.com/Sakshi113/MMAU",
    citation="MMAU. arXiv:2410.19168.",
)

"""The extra fields of MMAR's items."""

from earmark.benchmark.details import VideoDetails


class ClipDetails(VideoDetails):
    #: How the answer follows, in the words of the question's author.
    rationale: str | None = None

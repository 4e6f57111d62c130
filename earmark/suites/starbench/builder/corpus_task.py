"""What the two reasoning tasks share: a corpus, simulated items, or both."""

from typing import ClassVar, Self

from pydantic import model_validator

from earmark.builders.builder import ItemCount, Task
from earmark.core.records import ManifestPath
from earmark.corpora.corpus import CorpusName


class ReasoningCorpusTask(Task):
    SIMULATED_BY_DEFAULT: ClassVar[int]

    #: The kind of corpus.
    corpus: CorpusName | None = None
    #: Where the corpus is.
    path: ManifestPath | None = None
    #: How many items to simulate. The default is none, unless the task has no other input.
    simulated: ItemCount | None = None

    @model_validator(mode="after")
    def _corpus_has_a_path(self) -> Self:
        if (self.corpus is None) != (self.path is None):
            raise ValueError("`corpus` and `path` go together; give both or neither")
        return self

    def simulated_count(self, has_input: bool) -> int:
        if self.simulated is not None:
            return self.simulated
        return 0 if has_input else self.SIMULATED_BY_DEFAULT

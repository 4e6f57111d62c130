"""Can a model count how often a sound is played?"""

from earmark import plugin


def read_takes(root, annotation):
    for path in plugin.audio_files(root):
        label = path.stem.rpartition("_")[0]
        yield plugin.Recording(path, plugin.name_within(root, path), label=label)


TAKES = plugin.Corpus(
    read_takes,
    layout="audio files named <label>_<take>.wav",
    credit=plugin.Credit(title="Synthetic takes", licence="CC0", may_share=True),
)


class Count(plugin.Task):
    corpus: plugin.CorpusName
    path: plugin.ManifestPath
    most: int = 4

    def plan(self, context):
        counts, dealer = [str(n) for n in range(1, self.most + 1)], plugin.OptionDealer()
        for piece in plugin.corpus_pieces(self.corpus, self.path, "sound", {}, context):
            draw, label = context.random(piece.key), piece.recording.label
            answer = draw.choice(counts)
            recipe = plugin.Join(parts=[piece.span] * int(answer))
            yield plugin.PlannedItem(
                id=plugin.item_id(context.task, piece.key),
                task=context.task,
                question=f"How many times is the {label} heard?",
                choices=dealer.deal(answer, [n for n in counts if n != answer], 4, draw),
                answer=answer,
                audio=[plugin.ClipPlan(recipe=recipe, sources=[piece.key])],
                tags={"sound": label},
                group=piece.key,
            )


BUILDER = plugin.Builder(
    tasks={"count": Count},
    template="name: repeats\nbuilder: repeats\ntasks:\n  count: {corpus: takes, path: takes}\n",
)


class QuestionMark(plugin.Check):
    """Questions that do not end in a question mark."""

    def faults(self, item):
        if item.choices and not item.question.rstrip().endswith("?"):
            yield "The question does not end in a question mark. Reword it."

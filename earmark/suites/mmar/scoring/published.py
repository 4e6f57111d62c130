"""The results published for MMAR."""

from earmark.evaluate.scoring.published_results import PublishedMeasure, PublishedResults

PUBLISHED = PublishedResults(
    description=(
        "The published figures are for MMAR's 1,000 items, with the authors' own prompts. "
        "A run on other items is not comparable."
    ),
    measures=[PublishedMeasure("Accuracy (official)", "accuracy")],
    percent={
        "Gemini 2.5 Pro": (74.7,),
        "GPT-4o Audio": (63.5,),
        "Qwen2.5-Omni (10.7B)": (56.7,),
        "A caption, then DeepSeek-R1": (55.5,),
        "Qwen2-Audio-Instruct": (30.0,),
        "Random choice": (29.3,),
    },
    items=1000,
)

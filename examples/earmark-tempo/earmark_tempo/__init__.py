"""A small benchmark that asks for the tempo of a click track."""

from earmark import MetricDescription, Suite

SUITE = Suite(
    builder="earmark_tempo.builder:BUILDER",
    audio_steps={"click-track": "earmark_tempo.click_track:ClickTrack"},
    protocol="earmark_tempo.scoring:TempoProtocol",
    metrics={
        "octave_accuracy": MetricDescription(
            "Octave accuracy",
            "The share of replies that give the right tempo, or half or twice that tempo.",
        )
    },
    layout="earmark_tempo.layout:TempoLayout",
    review_stages="earmark_tempo.review:STAGES",
    checks={"too-few-beats": "earmark_tempo.review:TooFewBeats"},
    witness="earmark_tempo.listening:WITNESS",
    demo="earmark_tempo.builder:DEMO",
)

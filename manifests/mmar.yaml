# MMAR's 1,000 items, rebuilt from the videos that its metadata links to.
# Put MMAR-meta.jsonl (github.com/ddlBoJack/MMAR) beside this file, or name a sheet of your own.
#   earmark build mmar.yaml -o mmar --dry-run
name: mmar
builder: mmar
seed: 7                       # decides the answer's position among options that a model drafts

tasks:
  clips:
    sheet: MMAR-meta.jsonl    # CSV, xlsx, JSON or JSON Lines, with url, timestamp, question, answer
    gap_s: 0                  # silence between joined spans
    trim_overruns: false      # true shortens a span that ends after its video; false refuses the row
    # rate_hz: 16000          # by default a clip keeps its video's rate and channels
    # channels: 1

    fetch:
      pause_s: 5              # time between downloads, because sites block fast clients
      # rate_limit: 2MB       # per second, for all downloads together
      # cookies: cookies.txt  # for videos that need a sign-in

    # draft:                  # a model that writes the thinking, cues, options, sub-category
    #   model: openai:NAME    # and rubrics where a row has none
    #   base_urls: [http://127.0.0.1:8000/v1]
    # caption:                # an audio model and a recogniser tell it what is in each clip
    #   model: openai:NAME
    #   base_urls: [http://127.0.0.1:8001/v1]
    # recogniser: whisper:openai/whisper-small
    # guesser:                # wrong options are drafted again while this model finds the answer
    #   model: openai:NAME    # without the audio
    #   base_urls: [http://127.0.0.1:8000/v1]

    # taxonomy:               # add labels, or new kinds of label
    #   sub-category:
    #     Animal Behaviour:
    #       within: {category: Perception Layer}
    #       about: What an animal is doing, judged by its calls.

    targets:                  # how many items you want; these are the published counts.
                              # `modality: 50` would ask for 50 of each modality.
      modality:
        sound: 165
        music: 206
        speech: 294
        mix-sound-music: 11
        mix-sound-speech: 218
        mix-music-speech: 82
        mix-sound-music-speech: 24
      category: {Signal Layer: 43, Perception Layer: 404, Semantic Layer: 412, Cultural Layer: 141}
      sub-category:
        Acoustic Quality Analysis: 18
        Anomaly Detection: 17
        Audio Difference Analysis: 8
        Spatial Analysis: 15
        Temporal Analysis: 28
        Correlation Analysis: 50
        Counting and Statistics: 99
        Music Theory: 63
        Environmental Perception and Reasoning: 149
        Content Analysis: 304
        Emotion and Intention: 60
        Speaker Analysis: 48
        Culture of Speaker: 52
        Imagination: 10
        Aesthetic Evaluation: 8
        Professional Knowledge and Reasoning: 71

# The names are MMAR's; the descriptions are Earmark's. A manifest's `taxonomy` adds to this.
modality:
  sound: {about: Sounds that are neither speech nor music.}
  music: {about: Music alone.}
  speech: {about: Speech alone.}
  mix-sound-music: {about: The answer needs both music and other sounds.}
  mix-sound-speech: {about: The answer needs both speech and other sounds.}
  mix-music-speech: {about: The answer needs both music and speech.}
  mix-sound-music-speech: {about: "The answer needs speech, music and other sounds."}

category:
  Signal Layer: {about: Reasoning from physical properties of the signal.}
  Perception Layer: {about: "Reasoning from what is heard, where and when."}
  Semantic Layer: {about: Reasoning from what is said and meant.}
  Cultural Layer: {about: Reasoning that needs knowledge of a culture or a craft.}

sub-category:
  Acoustic Quality Analysis:
    within: {category: Signal Layer}
    about: What pitch, timbre, level or reverberation reveal about a source or a recording.
  Anomaly Detection:
    within: {category: Signal Layer}
    about: Noticing a fault, an edit or a sound that cannot be natural.
  Audio Difference Analysis:
    within: {category: Signal Layer}
    about: Comparing the acoustic properties of two or more passages.
  Spatial Analysis:
    within: {category: Perception Layer}
    about: The direction, distance or movement of a source.
  Temporal Analysis:
    within: {category: Perception Layer}
    about: The order, timing, speed or length of events.
  Correlation Analysis:
    within: {category: Perception Layer}
    about: How one sound causes, answers or resembles another.
  Counting and Statistics:
    within: {category: Perception Layer}
    about: Counting events, voices or instruments, or calculating with such counts.
  Music Theory:
    within: {category: Perception Layer}
    suits: {modality: [music, mix-sound-music, mix-music-speech, mix-sound-music-speech]}
    about: Key, harmony, rhythm, melody or form.
  Environmental Perception and Reasoning:
    within: {category: Perception Layer}
    about: Inferring the place, the activity or what happened.
  Content Analysis:
    within: {category: Semantic Layer}
    about: Drawing a conclusion from the words or the story.
  Emotion and Intention:
    within: {category: Semantic Layer}
    about: What someone feels or wants, which may be the opposite of what they say.
  Speaker Analysis:
    within: {category: Semantic Layer}
    suits: &with-speech
      modality: [speech, mix-sound-speech, mix-music-speech, mix-sound-music-speech]
    about: Who is speaking, in what role, and how the speakers are related.
  Culture of Speaker:
    within: {category: Cultural Layer}
    suits: *with-speech
    about: What an accent, a dialect or a custom tells about a speaker's background.
  Imagination:
    within: {category: Cultural Layer}
    about: What a sound imitates or evokes.
  Aesthetic Evaluation:
    within: {category: Cultural Layer}
    about: Judging the skill or taste of a performance.
  Professional Knowledge and Reasoning:
    within: {category: Cultural Layer}
    about: Applying expert knowledge, such as of music history, medicine or engines.

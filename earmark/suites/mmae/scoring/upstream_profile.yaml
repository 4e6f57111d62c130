# MMAE's own scorer sends each clip as an `audio_url` part, and does not stream.
audio_part: url
takes_float: true    # Its judge is served by vLLM.

# MMAE's own scorer sends each clip as an `audio_url` part, and does not stream.
audio_part: url

# The names are MMAE's; the descriptions are Earmark's. A manifest's `taxonomy` adds to this.
modality:
  sound: {about: Sounds that are neither speech nor music.}
  music: {about: Music alone.}
  speech: {about: Speech alone.}
  sound-music: {about: Music among other sounds.}
  sound-speech: {about: Speech among other sounds.}
  music-speech: {about: Speech or singing with music.}
  sound-music-speech: {about: "Speech, music and other sounds."}

complexity:
  single: {about: One action on one target.}
  multi-part: {about: One instruction that touches several targets.}
  multi-instruction: {about: Several unrelated requests in one message.}
  multi-audio: {about: A request that needs two or more clips.}
  multi-round: {about: "Several turns, each building on the last. Write each on its own line."}
  multi-hop: {about: The target is not named and must be worked out first.}

granularity:
  local: {about: The edit concerns one stretch or one element.}
  global: {about: The edit concerns the whole clip.}

# An operation's name begins with its granularity, because `alteration` exists under both.
operation:
  local addition: {within: {granularity: local}, about: Something new is put in.}
  local removal: {within: {granularity: local}, about: Something is taken out.}
  local replacement: {within: {granularity: local}, about: One thing takes another's place.}
  local extraction: {within: {granularity: local}, about: One thing is kept and the rest removed.}
  local alteration:
    within: {granularity: local}
    about: One element changes in level, pitch, speed or manner.
  global background change:
    within: {granularity: global}
    about: What lies behind the main content changes throughout.
  global foreground change:
    within: {granularity: global}
    about: The main content changes throughout, and its background stays.
  global alteration:
    within: {granularity: global}
    about: The whole clip changes in level, pitch, speed or style.

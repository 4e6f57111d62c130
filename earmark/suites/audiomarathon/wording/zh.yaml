needle:
  - “{label}”在这段录音中出现了一次。它出现在什么时候？
  - 这段录音中，“{label}”在什么时候出现？
  - 请在各种声音中留意“{label}”。它在录音的哪一部分？
  - 什么时候能听到“{label}”？
between: 第 {start} 秒到第 {end} 秒之间

count:
  - 这段录音中有几段“{label}”？停顿达到 {pause} 秒就算一段结束。
  - 请数出“{label}”出现了几段。间隔不足 {pause} 秒的算同一段。
  - “{label}”出现在几个彼此相隔至少 {pause} 秒的片段里？
  - 这段录音中，“{label}”出现在几个明显分开的片段里？
one_stretch: 1 段
stretches: "{number} 段"

order:
  - 以下每种声音在录音中各出现一次：{labels}。它们的先后顺序是什么？
  - 请按出现的先后排列这些声音：{labels}。
  - 请留意{labels}。它们依次是什么顺序？
  - 从先到后，这些声音的顺序是什么：{labels}？
quoted: “{label}”
list: "{first}、{second}"
then: "{first}，然后是{second}"

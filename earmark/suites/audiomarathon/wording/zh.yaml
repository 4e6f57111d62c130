needle: 这段录音中有一段是“{label}”。它出现在什么时候？
between: 第 {start} 秒到第 {end} 秒之间

count: 这段录音中有几段是“{label}”？一旦换成另一种声音，就算一段结束。
one_stretch: 1 段
stretches: "{number} 段"

order: 以下每种声音各占录音中的一段：{labels}。它们的先后顺序是什么？
quoted: “{label}”
list: "{first}、{second}"
then: "{first}，然后是{second}"

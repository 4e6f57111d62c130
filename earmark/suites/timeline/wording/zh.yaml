presence:
  - 这段录音中能听到“{label}”吗？
  - 这段录音里是否出现过“{label}”？
when:
  - “{label}”只出现在这段录音的一个时间段里。是哪个时间段？
  - 这段录音中，“{label}”从什么时候持续到什么时候？
count:
  - “{label}”在这段录音中出现了几次？间隔不到 {gap} 秒的算作一次。
  - 这段录音里能听到几次“{label}”？停顿至少 {gap} 秒之后才算新的一次。
duration:
  - “{label}”在这段录音中一共持续了多长时间？
  - 把能听到“{label}”的时间加起来，一共有多长？
order:
  - 以下声音第一次出现的先后顺序是什么：{labels}？
  - 这段录音中有{labels}这几种声音。它们最早出现的顺序是怎样的？
next:
  - “{label}”只出现在一个时间段里。在它之后，最先响起的是什么声音？
  - “{label}”结束之后，接下来开始的是什么声音？
longest:
  - 哪种声音的总时长最长？
  - 这段录音中，哪种声音占的时间最多？
overlap:
  - 哪种声音曾与“{label}”同时出现？
  - “{label}”在某个时刻与另一种声音重叠。那是什么声音？

presence_of_speaker:
  - 在第 {start} 秒到第 {end} 秒之间，{label}说过话吗？
  - 第 {start} 秒到第 {end} 秒之间，能听到{label}的声音吗？
when_of_speaker:
  - "{label}的第一次发言是从什么时候到什么时候？此人停顿至少 {gap} 秒，就算一次发言结束。"
last_turn:
  - "{label}的最后一次发言是从什么时候到什么时候？此人停顿至少 {gap} 秒，就算一次发言结束。"
count_of_speaker:
  - "{label}一共发言几次？此人停顿至少 {gap} 秒，就算一次发言结束。"
duration_of_speaker:
  - "{label}一共说了多长时间？"
  - "{label}说话的总时长是多少？"
order_of_speakers:
  - 以下几个人在录音中说完各自最后一句话的先后顺序是什么：{labels}？
next_speaker:
  - "{label}第一次发言结束后，接下来说话的是谁？"
next_after_a_moment:
  - "{label}说完这一段之后，接下来说话的是谁？"
longest_speaker:
  - 谁说话的总时间最长？
  - 这段录音中，谁说得最久？
overlap_of_speaker:
  - 有没有别人曾与{label}同时说话？
speakers:
  - 这段录音中有几个人说话？
  - 这段录音里能听到几个不同的说话人？

first_speaker: 第一个开口的人
second_speaker: 第二个开口的人
third_speaker: 第三个开口的人
fourth_speaker: 第四个开口的人
speaker_at: 第 {time} 秒时正在说话的人
earlier_speaker: 此前说过话的人
new_speaker: 此前没有说过话的人

affirm: 是
deny: 否
from_to: 从第 {start} 秒到第 {end} 秒
about_seconds: 大约 {number} 秒
quoted: “{label}”
list: "{first}、{second}"
then: "{first}，然后是{second}"

say_yes_or_no: "{question}请回答“是”或“否”。"
list_them_all: "{question}如果不止一种，请全部列出。"
give_the_number: "{question}请按各人第一次开口的顺序从 1 开始编号，并给出编号。"
give_the_numbers: "{question}请按各人第一次开口的顺序从 1 开始编号，并依次给出编号。"

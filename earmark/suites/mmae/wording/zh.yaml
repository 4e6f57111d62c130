# The phrases of en.yaml in Chinese.

and: "{first}和{second}"
two_requests: "{first}{second}"
also: ["另外，{request}", "然后{request}", "接着{request}", "此外，{request}"]
now: ["现在{request}", "接下来，{request}", "好的。现在{request}", "还有一件事：{request}"]
in_the_first_clip: ["在第一段音频中，{request}", "请编辑第一段音频：{request}"]
quoted: “{text}”
first: 第一
second: 第二
third: 第三
last: 最后一

sound: “{label}”的声音
sound_at: 从第 {start} 秒开始的“{label}”的声音
event_at: 从第 {start} 秒开始的声音
sound_in: "{clip} 中的那个声音"
background: 背景声
background_named: 背景里“{label}”的声音
foreground: 除{sound}以外的所有声音
whole_clip: [整段音频, 整个录音]
new_sound: 一小段“{label}”的声音
copy_of: "{sound}的副本"
second_clip: 第二段音频里的声音
like_the_second_clip: [与第二段音频同类的声音, 听起来像第二段音频的声音, 第二段音频所示的那种声音]
noise: 持续的嘶嘶声
beep: 哔声
what_was_added: [你刚加入的声音, 新加的声音]
what_is_left: [剩下的声音, 保留下来的声音]
the_same_sound: [同一个声音, 你刚改过的声音]
the_same_sounds: [同样的那些声音, 你刚改过的那些声音]
clue_order: ["前景中{ordinal}个响起的声音", "背景之上{ordinal}个出现的声音"]
clue_after: 在{sound}响起之后紧接着出现的那个声音
clue_before: 在{sound}响起之前最后出现的那个声音
clue_loudest: [前景中最响的声音, 音量最突出的声音]
clue_softest: [前景中最轻的声音, 前景里最微弱的声音]
clue_longest: [前景中最长的声音, 前景里持续最久的声音]
clue_shortest: [前景中最短的声音, 前景里最短促的声音]
clue_repeated: [播放了两次的声音, 前景中先后出现两次的声音]
clue_left: [左边的声音, 从左侧传来的声音]
clue_right: [右边的声音, 从右侧传来的声音]
label_alarm: 警报器
label_applause: 鼓掌
label_telephone: 电话铃
label_engine: 发动机

remove: ["去掉{sound}。", "删除{sound}。", "把{sound}清除掉。", "把{sound}完全静音。", "把{sound}从录音中抹掉。"]
extract: ["只保留{sound}，时间位置不变。", "分离出{sound}，其余全部静音。", "提取{sound}，不要改变时间位置。", "除了{sound}，全部静音。", "单独留下{sound}，音频长度不变。"]
add_sound: ["在第 {start} 秒加入{sound}。", "混入{sound}，从第 {start} 秒开始。", "在第 {start} 秒处叠加{sound}。", "从第 {start} 秒起添上{sound}，原有声音不变。"]
add_clip: ["在第 {start} 秒加入{sound}。", "混入{sound}，从第 {start} 秒开始。", "从第 {start} 秒起叠加{sound}。"]
add_copy: ["在第 {start} 秒把{sound}再放一次，原来的保留。", "复制{sound}，让副本从第 {start} 秒开始。", "把{sound}复制一份放到第 {start} 秒。", "让{sound}在第 {start} 秒再响一次。"]
replace: ["把{sound}换成{new}。", "用{new}替换{sound}，开始时间不变。", "在{sound}的位置改放{new}。", "去掉{sound}，在原处改用{new}。"]
replace_each: ["把{sound}分别换成{new}。", "凡是{sound}出现的地方，都改放{new}。", "去掉{sound}，每处都改用{new}。"]
replace_background: ["把{sound}换成第二段音频。", "用第二段音频作背景，取代{sound}。", "用第二段音频替换{sound}，前景保持不变。"]
louder: ["把{sound}调响 {amount} 分贝。", "将{sound}提高 {amount} 分贝。", "给{sound}增加约 {amount} 分贝的增益。", "把{sound}的音量加大 {amount} 分贝。"]
softer: ["把{sound}调轻 {amount} 分贝。", "将{sound}降低 {amount} 分贝。", "把{sound}衰减约 {amount} 分贝。", "把{sound}的音量减小 {amount} 分贝。"]
higher: ["把{sound}的音高升高 {amount} 个半音，速度不变。", "将{sound}向上移 {amount} 个半音。", "让{sound}高 {amount} 个半音，时间不变。", "给{sound}升调 {amount} 个半音。"]
lower: ["把{sound}的音高降低 {amount} 个半音，速度不变。", "将{sound}向下移 {amount} 个半音。", "让{sound}低 {amount} 个半音，时间不变。", "给{sound}降调 {amount} 个半音。"]
faster: ["把{sound}加速到 {amount} 倍，音高不变。", "以 {amount} 倍速播放{sound}，不要变调。", "让{sound}快到原来的 {amount} 倍，保持音高。"]
slower: ["把{sound}减速到 {amount} 倍，音高不变。", "以 {amount} 倍速慢放{sound}，不要变调。", "把{sound}拉长，速度变为原来的 {amount} 倍，保持音高。"]
reverberate: ["给{sound}加上混响，衰减时间约 {amount} 秒。", "把{sound}放进一个回声约 {amount} 秒的房间。", "让{sound}带上大约 {amount} 秒的混响。"]
dry: ["去掉{sound}的混响。", "把{sound}变成没有房间回声的干声。", "消除{sound}上的房间混响。"]
low_pass: ["切掉{sound}在 {amount} 赫兹以上的部分，让它发闷。", "对{sound}做 {amount} 赫兹的低通滤波。", "让{sound}更暗，不留 {amount} 赫兹以上的成分。"]
high_pass: ["切掉{sound}在 {amount} 赫兹以下的部分，让它变薄。", "对{sound}做 {amount} 赫兹的高通滤波。", "去掉{sound}低于 {amount} 赫兹的低频。"]
fade_in: ["让{sound}在前 {amount} 秒淡入。", "让{sound}在开头 {amount} 秒内从无到有。", "给{sound}加一个 {amount} 秒的淡入。"]
fade_out: ["让{sound}在最后 {amount} 秒淡出。", "让{sound}在结尾 {amount} 秒内渐渐消失。", "给{sound}加一个 {amount} 秒的淡出。"]
later: ["把{sound}推迟 {amount} 秒。", "将{sound}往后移 {amount} 秒。", "让{sound}晚 {amount} 秒开始。"]
earlier: ["把{sound}提前 {amount} 秒。", "将{sound}往前移 {amount} 秒。", "让{sound}早 {amount} 秒开始。"]
to_the_left: ["把{sound}移到左边。", "将{sound}的声像调到左侧。", "让{sound}从左边传来。"]
to_the_right: ["把{sound}移到右边。", "将{sound}的声像调到右侧。", "让{sound}从右边传来。"]
to_the_centre: ["把{sound}移到中间。", "将{sound}的声像调到正中。", "让{sound}位于两个音箱的正中间。"]
add_noise: ["加入持续的粉红噪声，比整段音频低约 {amount} 分贝。", "让录音带上底噪：粉红噪声，比整体电平低 {amount} 分贝。", "在所有声音下面铺一层粉红噪声，比原音频轻约 {amount} 分贝。"]
denoise: ["去掉持续的嘶嘶声，但保留{sound}。", "给录音降噪，不要丢掉{sound}。", "清除一直存在的底噪，{sound}和其他声音都不要动。"]

instrument: "{label}"
the_music: 音乐
section: 第 {start} 秒到第 {end} 秒这一段
bar: 第 {bar} 小节（{start} 秒到 {end} 秒）
bars: 第 {first} 到第 {last} 小节（{start} 秒到 {end} 秒）
up: 向上
down: 向下
one_semitone: 一个半音
semitones: " {amount} 个半音"
key_major: "{root} 大调"
key_minor: "{root} 小调"
chord_major: "{root} 大三和弦"
chord_minor: "{root} 小三和弦"
chord_seventh: "{root} 属七和弦"
remove_instrument: ["从音乐中去掉{sound}。", "把{sound}静音，保留其他乐器。", "做一个没有{sound}的版本。", "把{sound}从混音里拿掉。"]
isolate_instrument: ["只保留{sound}。", "让{sound}独奏，时间不变。", "从混音中提取{sound}。", "除了{sound}，其他乐器全部静音。"]
remove_resting_instrument: ["有一件乐器在{span}没有演奏。把它从整首曲子中去掉。", "找出在{span}休止的乐器，并将它全程静音。", "去掉在{span}不发声的那件乐器。", "{span}少了哪件乐器？把它从其余部分也去掉。"]
repeat_section: ["把{span}连续播放两遍。", "将{span}重复一次，然后照常继续。", "让{span}多循环一次。", "把{span}加倍，使曲子变长。"]
cut_section: ["剪掉{span}，并把前后接上。", "省去{span}，缩短曲子。", "跳过{span}，不要留下空白。", "删除{span}，让曲子变短。"]
swap_sections: ["把{first}和{second}对调。", "让{first}与{second}互换位置。", "交换{first}和{second}。", "在{first}的位置播放{second}，反之亦然。"]
change_chord: ["把{span}的 {old} 和弦改成 {new}。", "在{span}，用 {new} 代替 {old}。", "让所有乐器把{span}的 {old} 变成 {new}。", "将{span}的和声从 {old} 改为 {new}。"]
change_key: ["把调从 {old}{direction}改到 {new}。", "将曲子从 {old}{direction}移到 {new}。", "这段是 {old}。请{direction}移调到 {new}。"]
transpose: ["把曲子{direction}移调{amount}。", "将调{direction}移{amount}，速度不变。", "演奏同样的音乐，但整体{direction}移{amount}。"]
raise_tempo: ["把速度从 {old} BPM 提高到 {new} BPM。", "将曲子从 {old} BPM 加快到 {new} BPM，调不变。", "现在是 {old} BPM。请加快到 {new}。"]
lower_tempo: ["把速度从 {old} BPM 降低到 {new} BPM。", "将曲子从 {old} BPM 放慢到 {new} BPM，调不变。", "现在是 {old} BPM。请放慢到 {new}。"]
change_instrument: ["把{old}换成{new}，音符不变。", "将{old}的声部交给{new}。", "让{new}来演奏现在{old}演奏的内容。", "重新配器，用{new}代替{old}。"]
label_piano: 钢琴
label_electric_piano: 电钢琴
label_harpsichord: 羽管键琴
label_bells: 钟琴
label_marimba: 马林巴
label_harp: 竖琴
label_organ: 风琴
label_accordion: 手风琴
label_harmonica: 口琴
label_guitar: 吉他
label_bass: 贝斯
label_strings: 弦乐
label_drums: 鼓
label_choir: 合唱
label_brass: 铜管
label_saxophone: 萨克斯
label_oboe: 双簧管
label_bassoon: 大管
label_clarinet: 单簧管
label_flute: 长笛
label_synthesiser: 合成器

word_before: 紧挨在{words}前面的那个词
word_after_the_new_one: 插入的词后面的那个词
delete_word: ["删掉{words}这个词。", "把{words}从语音中剪掉。", "去掉{words}一词，并把前后接上。", "让它听起来就像没说过{words}一样。"]
delete_words: ["删掉{words}这两个词。", "把{words}从语音中剪掉。", "去掉{words}两个词，并把前后接上。"]
insert_word: ["用同样的声音在{following}前插入{new}。", "让说话人在{following}之前说出{new}。", "在{following}前面加上{new}。"]
replace_word: ["用同样的声音把{old}换成{new}。", "让说话人说{new}，而不是{old}。", "将{old}改为{new}。", "把{old}更正为{new}。"]
change_voice: [把第一段音频的嗓音换成第二段的，内容不变。, 让第二段音频的说话人说出第一段的内容。, 将第一段音频转换成第二段里的嗓音。]
censor_word: ["用哔声屏蔽{words}这个词。", "把{words}消音成哔声。", "用标准的消音提示音盖住{words}。", "用等长的哔声遮住{words}一词。"]
censor_words: ["用哔声屏蔽{words}这两个词。", "把{words}都消音成哔声。", "分别用标准的消音提示音盖住{words}。"]
delete_sentence: ["剪掉{words}这句话。", "去掉说{words}的部分，并把前后接上。", "把{words}剪辑掉。"]
delete_nth_sentence: ["剪掉{ordinal}句话。", "去掉{ordinal}句，并把前后接上。", "把{ordinal}个句子剪辑掉。"]
delete_speaker: ["剪掉{ordinal}位说话人说的所有内容。", "去掉{ordinal}个开口的人，并把前后接上。", "把{ordinal}个出现的嗓音剪掉，其余保留。"]
swap_phrases: ["把{first}和{second}对调。", "让{first}与{second}互换位置。", "在说{first}的地方放{second}，反之亦然。", "交换{first}和{second}这两个短语。"]
shorten_pauses: ["把语音中的停顿缩短到最多 {amount} 秒。", "让说话更紧凑，词与词之间的停顿不超过 {amount} 秒。", "把短语之间较长的空隙都剪到 {amount} 秒。", "将短语之间的静音减到 {amount} 秒，不要加快语速。"]
lengthen_pause: ["把{words}之后的停顿延长 {amount} 秒。", "给{words}后面的停顿加上 {amount} 秒。", "在{words}之后，让说话人多等 {amount} 秒。", "让{words}后的停顿再持续 {amount} 秒。"]

"yes": 是
"no": 否
in_clip: 在 {clip} 中
about_equal: 没有明显差别
fades_in: 开头淡入
fades_out: 结尾淡出
does_not_fade: 没有新加的淡入或淡出
music_of: "{clip} 的音乐"

is_heard:
  - 在 {output} 中能听到{sound}吗？
  - "{output} 里是否听得见{sound}？"
  - 请听 {output}。其中有{sound}吗？
  - 在 {output} 中，你能分辨出{sound}吗？
  - "{output} 是否包含{sound}？"
  - "{sound}是 {output} 中的声音之一吗？"
  - 播放 {output} 时，{sound}在吗？
  - 听者会在 {output} 中注意到{sound}吗？
  - "{sound}是否出现在 {output} 中？"
is_said:
  - "{output} 中说了{words}吗？"
  - 在 {output} 中能听到{words}吗？
  - 请听 {output}。有人说{words}吗？
  - "{output} 的语音是否包含{words}？"
  - "{output} 的转写里会有{words}吗？"
  - 在 {output} 中，你能听出{words}吗？
is_voice_heard:
  - 在 {input} 中说话的人，也在 {output} 中说话吗？
  - 在 {output} 中能听到 {input} 的嗓音吗？
  - 请听 {input} 的说话人。此人出现在 {output} 中吗？
  - "{output} 是否含有与 {input} 相同的嗓音？"
is_same:
  - 比较 {input} 和 {output}。两者中的{sound}一样吗？
  - "{sound}在 {output} 中听起来和在 {input} 中一样吗？"
  - "{input} 中的{sound}在 {output} 中是否没有改变？"
  - "{input} 和 {output} 是否都有{sound}，且没有明显差别？"
is_noisier:
  - 与 {input} 相比，{output} 是否因为多了嘶声或失真而音质变差？
  - "{output} 是否明显比 {input} 底噪更大或更失真？"
  - "{output} 是否有 {input} 所没有的底噪或杂音？"
is_as_clean:
  - "{output} 是否和 {input} 一样没有嘶声和失真？"
  - 比较 {input} 和 {output}。输出是否没有新增的嘶声和杂音？
  - 不算混响或滤波之类的效果，{output} 和 {input} 一样干净吗？
compare_level:
  - 比较 {input} 和 {output}。哪一段里{sound}更响？
  - "{sound}在 {input} 中更响，还是在 {output} 中更响？"
  - 请听 {input} 和 {output} 中的{sound}。哪里的音量更大？
compare_pitch:
  - 比较 {input} 和 {output}。哪一段里{sound}的音高更高？
  - "{sound}在 {input} 中音更高，还是在 {output} 中音更高？"
  - 请听 {input} 和 {output} 中的{sound}。哪里的调更高？
compare_speed:
  - 比较 {input} 和 {output}。哪一段里{sound}更快？
  - "{sound}在 {input} 中速度更快，还是在 {output} 中更快？"
  - 请听 {input} 和 {output} 中的{sound}。哪里的节奏更快？
compare_reverb:
  - 比较 {input} 和 {output}。哪一段里{sound}的混响更多？
  - "{sound}在 {input} 中回声更重，还是在 {output} 中更重？"
  - 请听 {input} 和 {output} 中的{sound}。哪里的房间显得更大？
compare_brightness:
  - 比较 {input} 和 {output}。哪一段里{sound}更明亮，即高频相对低频更多？
  - "{sound}在 {input} 中音色更薄更亮，还是在 {output} 中？"
compare_time:
  - 比较 {input} 和 {output}。哪一段里{sound}开始得更晚？
  - 在 {input} 和 {output} 中，哪一段要等更久才听到{sound}？
compare_side:
  - 比较 {input} 和 {output}。哪一段里{sound}更靠右？
  - "{sound}在 {input} 中更偏右，还是在 {output} 中更偏右？"
compare_fade:
  - 与 {input} 相比，{sound}在 {output} 中有什么变化？
  - 对照 {input}，哪一项描述符合 {output} 中的{sound}？
compare_length:
  - 比较 {input} 和 {output}。哪一段里音乐持续得更久？
  - 曲子在 {input} 中更长，还是在 {output} 中更长？
compare_pause:
  - 比较 {input} 和 {output}。哪一段里{words}之后的停顿更长？
  - 说完{words}后，说话人在 {input} 中等得更久，还是在 {output} 中？
  - 请听 {input} 和 {output} 中{words}后面的空隙。哪里更长？
which_sound:
  - 哪个声音在 {output} 中和在 {input} 中一样？
  - "{input} 和 {output} 共有且没有改变的是哪一项？"
  - 请听 {input} 和 {output}。哪个声音在两者中相同？
  - "{output} 以大致相同的音量保留了 {input} 中的哪个声音？"
  - 在 {output} 中能听到什么与 {input} 中一样的声音？
  - 比较 {input} 和 {output}。哪个声音保持原样？
which_background:
  - 哪个声音像在 {input} 中一样，持续出现在 {output} 的背景里？
  - "{input} 和 {output} 共有且没有改变的背景是什么？"
  - 请听其他声音背后的部分。{input} 和 {output} 中相同的是什么？
  - "{output} 以大致相同的音量保留了 {input} 的哪种背景？"
which_instrument:
  - 哪件乐器在 {output} 中和在 {input} 中一样地演奏？
  - "{input} 和 {output} 共有下列哪件乐器？"
  - 请听 {input} 和 {output}。哪件乐器在两者中相同？
  - "{output} 以大致相同的音量保留了 {input} 中的哪件乐器？"
which_chord: ["{output} 中演奏的是哪个和弦？", "请听 {output}。哪个和弦符合它的和声？", "{output} 的和声是什么？"]
which_section: ["{output} 中听到的是哪段音乐？", "{output} 与输入的哪一部分相符？", "请听 {output}。这一段出自哪里？", "{output} 中演奏的是哪个乐段？"]
which_words:
  - "{output} 中说了哪些词？"
  - 在 {output} 中能听到下列哪一项？
  - 请听 {output}。说话人说了什么？
  - 下列哪一项会出现在 {output} 的转写里？
  - "{output} 里讲的是什么？"
  - 哪种说法出现在 {output} 中？
  - 在 {output} 中，你能听出下列哪一项？
  - 哪句引文出自 {output}？
  - "{output} 的语音包含哪些词？"
  - 你听到 {output} 中有人说什么？
  - 下列哪一项是 {output} 所说内容的一部分？
  - 哪段文字与 {output} 中的语音相符？
which_first: ["在 {output} 中先说的是哪一项？", "{output} 中哪些词出现得更早？", "请听 {output}。两者中你先听到哪一个？"]

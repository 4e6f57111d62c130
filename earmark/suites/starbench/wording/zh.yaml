localisation:
  - "{sound}在哪里？"
  - "{sound}从哪个方向传来？"
  - 以你为参照，{sound}在什么方位？
  - 请留意{sound}。它的声源在哪里？
  - 要面向{sound}，你应该朝哪边？
left: 左边
ahead: 正前方
right: 右边

relation:
  - 哪一个更靠{side}：{first}还是{second}？
  - 在{first}和{second}之中，哪一个更偏{side}？
  - 比较{first}和{second}的方向。哪一个更靠{side}？
  - "{first}和{second}，哪一个来自更偏{side}的位置？"
left_side: 左
right_side: 右
same_direction: 两者方向相同

trajectory:
  - "{sound}是怎样移动的？"
  - "{sound}沿着怎样的路径移动？"
  - 请跟随{sound}。它的位置如何变化？
  - "{sound}的方向随时间有什么变化？"
left_to_right: 从左到右
right_to_left: 从右到左
still: 停在原处不动

sound: “{label}”的声音
nth_sound: "{ordinal}个响起的声音"
first: 第一
second: 第二
third: 第三
label_alarm: 警报器
label_applause: 鼓掌
label_telephone: 电话铃

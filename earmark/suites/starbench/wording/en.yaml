localisation:
  - Where is {sound}?
  - From which direction does {sound} come?
  - Relative to you, where is {sound} heard?
  - Listen for {sound}. Where is its source?
  - Which way would you turn to face {sound}?
left: To the left
ahead: Straight ahead
right: To the right

relation:
  - "Which is further to the {side}: {first} or {second}?"
  - Of {first} and {second}, which one lies more to the {side}?
  - Compare the directions of {first} and {second}. Which is further {side}?
  - Which comes from further to your {side}, {first} or {second}?
left_side: left
right_side: right
same_direction: Both are in the same direction

trajectory:
  - How does {sound} move?
  - Which path does {sound} take?
  - Follow {sound} while it plays. How does its position change?
  - What happens to the direction of {sound} over time?
left_to_right: From left to right
right_to_left: From right to left
still: It stays in one place

sound: the {label}
nth_sound: the sound that starts {ordinal}
first: first
second: second
third: third
label_alarm: alarm
label_applause: applause
label_telephone: telephone

# The questions about sounds. {label} is the sound's name, and {gap} is the setting gap_s.
presence:
  - Can you hear "{label}" at any point in this recording?
  - Does the sound "{label}" occur in this recording?
  - Is "{label}" heard anywhere in this recording?
when:
  - The sound "{label}" is heard in only one part of this recording. When is that?
  - From when to when can you hear "{label}" in this recording?
count:
  - How many times is "{label}" heard in this recording? Sounds that are less than {gap} s apart count as one.
  - How often does the sound "{label}" occur? Count it again only after a pause of at least {gap} s.
duration:
  - For how long is "{label}" heard in this recording, in total?
  - If you add up all the time in which "{label}" can be heard, how long is that?
order:
  - "In which order are these sounds first heard: {labels}?"
  - "This recording has the sounds {labels}. In which order does each of them first appear?"
next:
  - The sound "{label}" is heard in only one part of this recording. Which sound is the next to begin after it?
  - Which sound is the first to start after "{label}" has ended?
longest:
  - Which sound is heard for the longest time in total?
  - Which sound takes up the most time in this recording?
overlap:
  - Which sound is heard at the same time as "{label}"?
  - At some point, "{label}" overlaps with another sound. Which one?

# The questions about speakers. {label} is one of the speakers' names below.
presence_of_speaker:
  - Does {label} say anything between {start} s and {end} s?
  - Between {start} s and {end} s, can you hear {label}?
when_of_speaker:
  - When is the first turn of {label}? A turn ends when the person pauses for at least {gap} s.
  - Listen to {label}. When does their first turn start and end? It lasts until they pause for at least {gap} s.
last_turn:
  - When is the last turn of {label}? A turn ends when the person pauses for at least {gap} s.
count_of_speaker:
  - How many turns does {label} take? A turn ends when the person pauses for at least {gap} s.
  - How many separate times does {label} talk? Count again only after they have paused for at least {gap} s.
duration_of_speaker:
  - For how long does {label} talk in total?
  - What is the total speaking time of {label}?
order_of_speakers:
  - "In which order do these people say their last words in the recording: {labels}?"
  - "Note when each of these people is heard for the last time: {labels}. Put them in that order, from earliest to latest."
next_speaker:
  - Who speaks next after the first turn of {label}?
  - Who takes over when {label} has finished their first turn?
next_after_a_moment:
  - Who speaks next when {label} has finished that turn?
longest_speaker:
  - Who talks for the longest time in total?
  - Who has the most speaking time in this recording?
overlap_of_speaker:
  - Does anybody else ever talk at the same time as {label}?
  - Is there a moment at which {label} and another person talk at once?
speakers:
  - How many different people speak in this recording?
  - How many different voices can you hear in this recording?

# The names of speakers.
first_speaker: the person who speaks first
second_speaker: the second person to speak
third_speaker: the third person to speak
fourth_speaker: the fourth person to speak
speaker_at: the person speaking at {time} s
earlier_speaker: somebody who has spoken before
new_speaker: somebody who has not spoken before

# Options and lists.
affirm: "Yes"
deny: "No"
from_to: From {start} s to {end} s
about_seconds: About {number} s
quoted: '"{label}"'
list: "{first}, {second}"
then: "{first}, then {second}"

# What is added to a question that has no options.
say_yes_or_no: "{question} Answer yes or no."
list_them_all: "{question} If there are several, name them all."
give_the_number: "{question} Number the people from 1, in the order in which they are first heard, and give the number."
give_the_numbers: "{question} Number the people from 1, in the order in which they are first heard, and give their numbers."

# Instructions and rubrics. A phrase with several templates gets one of them at random.

# Joining
and: "{first} and {second}"
two_requests: "{first} {second}"
also: ["Also, {request}", "Then {request}", "After that, {request}", "In addition, {request}"]
now: ["Now {request}", "Next, {request}", "Good. Now {request}", "One more thing: {request}"]
in_the_first_clip: ["In the first clip, {request}", "Edit the first clip: {request}"]
quoted: '"{text}"'
first: first
second: second
third: third
last: last

# What a sound is called
sound: the {label}
sound_at: the {label} that starts at {start} s
event_at: the sound that starts at {start} s
sound_in: the sound heard in {clip}
background: the background sound
background_named: the {label} in the background
foreground: everything except {sound}
whole_clip: [the whole clip, the entire recording]
new_sound: a short "{label}" sound
copy_of: a copy of {sound}
second_clip: the sound from the second clip
like_the_second_clip:
  - the kind of sound heard in the second clip
  - whatever sounds like the second clip
  - the sound of which the second clip is another example
noise: a steady hiss
beep: a beep
what_was_added: [the sound that you added, the new sound]
what_is_left: [what is left, the remaining sound]
the_same_sound: [that same sound, the sound that you just changed]
the_same_sounds: [those same sounds, the sounds that you just changed]
clue_order:
  - the {ordinal} foreground sound
  - the {ordinal} sound that sets in over the background
clue_after: the next sound to start after {sound} has begun
clue_before: the last sound to start before {sound} begins
clue_loudest: [the loudest foreground sound, the sound that stands out most by its volume]
clue_softest: [the quietest foreground sound, the faintest of the sounds in the foreground]
clue_longest: [the longest foreground sound, the foreground sound that lasts longest]
clue_shortest: [the shortest foreground sound, the briefest of the sounds in the foreground]
clue_repeated: [the sound that is played twice, the foreground sound that occurs at two different times]
clue_left: [the sound on the left, the sound that comes from the left]
clue_right: [the sound on the right, the sound that comes from the right]
label_alarm: alarm
label_applause: applause
label_telephone: telephone
label_engine: engine

# Edits of sounds
remove:
  - Remove {sound}.
  - Take out {sound}.
  - Get rid of {sound}.
  - Completely mute {sound}.
  - Erase {sound} from the recording.
extract:
  - Keep only {sound}, with the same timing.
  - Isolate {sound} and silence everything else.
  - Extract {sound}, without moving anything in time.
  - Mute everything but {sound}.
  - Solo {sound} and keep the clip's length.
add_sound:
  - Add {sound} at {start} s.
  - Mix in {sound} that starts at {start} s.
  - At {start} s, put in {sound}, on top of what is there.
  - Overlay {sound}, beginning {start} s into the clip.
add_clip:
  - Add {sound} at {start} s.
  - Mix in {sound}, starting at {start} s.
  - Overlay {sound}, beginning {start} s in.
add_copy:
  - Play {sound} once more at {start} s, and keep the original.
  - Add a copy of {sound}. The copy should start at {start} s.
  - Duplicate {sound} and place the duplicate at {start} s.
  - Let {sound} be heard one more time, starting at {start} s.
replace:
  - Replace {sound} with {new}.
  - Swap {sound} for {new}, starting at the same time.
  - Put {new} in place of {sound}.
  - Take out {sound}, and use {new} there instead.
replace_each:
  - Replace {sound}, each time with {new}.
  - Put {new} wherever you hear {sound}, and take the old sounds out.
  - Take out {sound}, and use {new} in each place instead.
replace_background:
  - Replace {sound} with the second clip.
  - Use the second clip as the background, instead of {sound}.
  - Swap {sound} for the second clip, and keep the foreground.
louder:
  - Make {sound} {amount} dB louder.
  - Turn {sound} up by {amount} dB.
  - Boost {sound} by about {amount} dB.
  - Raise the volume of {sound} by {amount} dB.
softer:
  - Make {sound} {amount} dB quieter.
  - Turn {sound} down by {amount} dB.
  - Attenuate {sound} by about {amount} dB.
  - Lower the volume of {sound} by {amount} dB.
higher:
  - Raise the pitch of {sound} by {amount} semitones, keeping the speed.
  - Shift {sound} up by {amount} semitones.
  - Make {sound} {amount} semitones higher, with the same timing.
  - Pitch {sound} up by {amount} semitones.
lower:
  - Lower the pitch of {sound} by {amount} semitones, keeping the speed.
  - Shift {sound} down by {amount} semitones.
  - Make {sound} {amount} semitones deeper, with the same timing.
  - Pitch {sound} down by {amount} semitones.
faster:
  - Speed {sound} up to {amount} times its speed, keeping the pitch.
  - Play {sound} {amount} times as fast, without changing the pitch.
  - Make {sound} faster by a factor of {amount}, at the same pitch.
slower:
  - Slow {sound} down to {amount} times its speed, keeping the pitch.
  - Play {sound} at {amount} times the speed, without changing the pitch.
  - Stretch {sound} so that it runs at {amount} times its speed and the same pitch.
reverberate:
  - Add reverb to {sound}, with a decay time of about {amount} s.
  - Put {sound} in a room whose echo lasts about {amount} s.
  - Give {sound} a reverberation of roughly {amount} s.
dry:
  - Remove the reverb from {sound}.
  - Make {sound} dry, without the echo of the room.
  - Take the room's reverberation off {sound}.
low_pass:
  - Muffle {sound} by cutting everything above {amount} Hz.
  - Apply a low-pass filter at {amount} Hz to {sound}.
  - Make {sound} duller, with nothing above {amount} Hz.
high_pass:
  - Thin out {sound} by cutting everything below {amount} Hz.
  - Apply a high-pass filter at {amount} Hz to {sound}.
  - Take the low end off {sound}, below {amount} Hz.
fade_in:
  - Over the first {amount} s, fade in {sound}.
  - Let {sound} rise from silence during the first {amount} s.
  - Give {sound} a fade-in of {amount} s.
fade_out:
  - Over the last {amount} s, fade out {sound}.
  - Let {sound} die away during the last {amount} s.
  - Give {sound} a fade-out of {amount} s.
later:
  - Delay {sound} by {amount} s.
  - Move {sound} {amount} s later.
  - Let {sound} start {amount} s later.
earlier:
  - Bring {sound} forward by {amount} s.
  - Move {sound} {amount} s earlier.
  - Let {sound} start {amount} s sooner.
to_the_left: ["Move {sound} to the left.", "Pan {sound} to the left.", "Make {sound} come from the left."]
to_the_right: ["Move {sound} to the right.", "Pan {sound} to the right.", "Make {sound} come from the right."]
to_the_centre: ["Move {sound} to the centre.", "Pan {sound} to the middle.", "Centre {sound} between the speakers."]
add_noise:
  - Add steady pink noise about {amount} dB below the level of the clip.
  - Make the recording noisy, with pink noise {amount} dB under its overall level.
  - Lay a constant hiss of pink noise under everything, about {amount} dB quieter than the clip.
denoise:
  - Remove the steady hiss, but keep {sound}.
  - Denoise the recording without losing {sound}.
  - Clean up the constant noise, and leave {sound} and the other sounds alone.

# Music
instrument: the {label}
the_music: the music
section: the section from {start} s to {end} s
bar: bar {bar} ({start} s to {end} s)
bars: bars {first} to {last} ({start} s to {end} s)
up: up
down: down
one_semitone: a semitone
semitones: "{amount} semitones"
key_major: "{root} major"
key_minor: "{root} minor"
chord_major: "{root} major"
chord_minor: "{root} minor"
chord_seventh: "{root} seventh"
remove_instrument:
  - Remove {sound} from the music.
  - Mute {sound} and keep the other instruments.
  - Make a version of this piece without {sound}.
  - Drop {sound} from the mix.
isolate_instrument:
  - Keep only {sound}.
  - Solo {sound}, with the timing unchanged.
  - Extract {sound} from the mix.
  - Silence every instrument but {sound}.
remove_resting_instrument:
  - One instrument is silent in {span}. Remove it from the whole piece.
  - Find the instrument that rests during {span}, and mute it everywhere.
  - Take out the instrument that does not play in {span}.
  - Which instrument is missing from {span}? Remove it from the rest too.
repeat_section:
  - Play {span} twice in a row.
  - Repeat {span} once, and then go on as before.
  - Loop {span} one extra time.
  - Extend the piece by doubling {span}.
cut_section:
  - Cut {span} and close the gap.
  - Shorten the piece by leaving out {span}.
  - Skip {span}, without leaving a silence.
  - Delete {span}, so that the piece gets shorter.
swap_sections:
  - Swap {first} with {second}.
  - Let {first} and {second} change places.
  - Exchange {first} and {second}.
  - Play {second} in place of {first}, and the other way round.
change_chord:
  - Change the {old} chord in {span} to {new}.
  - In {span}, play {new} instead of {old}.
  - Turn the {old} of {span} into {new}, in all the instruments.
  - Reharmonise {span} from {old} to {new}.
change_key:
  - Change the key from {old} {direction} to {new}.
  - Take the piece {direction} from {old} to {new}.
  - This is in {old}. Transpose it {direction} to {new}.
transpose:
  - Transpose the piece {direction} by {amount}.
  - Move the key {direction} by {amount}, at the same tempo.
  - Play the same music, but {amount} further {direction}.
raise_tempo:
  - Raise the tempo from {old} to {new} BPM.
  - Speed the piece up from {old} BPM to {new} BPM, in the same key.
  - This is at {old} BPM. Play it faster, at {new}.
lower_tempo:
  - Lower the tempo from {old} to {new} BPM.
  - Slow the piece down from {old} BPM to {new} BPM, in the same key.
  - This is at {old} BPM. Play it more slowly, at {new}.
change_instrument:
  - Replace {old} with {new}, playing the same notes.
  - Give the part of {old} to {new}.
  - Let {new} play what {old} plays now.
  - Rearrange the piece with {new} instead of {old}.
label_piano: piano
label_electric_piano: electric piano
label_harpsichord: harpsichord
label_bells: glockenspiel
label_marimba: marimba
label_harp: harp
label_organ: organ
label_accordion: accordion
label_harmonica: harmonica
label_guitar: guitar
label_bass: bass
label_strings: string section
label_drums: drum kit
label_choir: choir
label_brass: brass section
label_saxophone: saxophone
label_oboe: oboe
label_bassoon: bassoon
label_clarinet: clarinet
label_flute: flute
label_synthesiser: synthesiser

# Speech
word_before: the word just before {words}
word_after_the_new_one: the word that follows the inserted one
delete_word:
  - Delete the word {words}.
  - Cut {words} out of the speech.
  - Remove the word {words} and close the gap.
  - Make it sound as if {words} had never been said.
delete_words:
  - Delete the words {words}.
  - Cut {words} out of the speech.
  - Remove the two words {words}, and close the gaps.
insert_word:
  - Insert the word {new} before {following}, in the same voice.
  - Have the speaker say {new} just before {following}.
  - Add {new} in front of {following}.
replace_word:
  - Replace {old} with {new}, in the same voice.
  - Have the speaker say {new} instead of {old}.
  - Change {old} to {new}.
  - Correct {old} to {new}.
change_voice:
  - Change the voice in the first clip to that of the second clip, and keep the words.
  - Make the speaker of the second clip say the words of the first.
  - Convert the first clip to the voice that is heard in the second.
censor_word:
  - Censor the word {words} with a beep.
  - Bleep out {words}.
  - Cover {words} with a standard censor tone.
  - Hide the word {words} behind a beep of the same length.
censor_words:
  - Censor the words {words} with a beep.
  - Bleep out both {words}.
  - Cover {words} with a standard censor tone each.
delete_sentence:
  - Cut the sentence {words}.
  - Remove the part where they say {words}, and close the gap.
  - Edit out {words}.
delete_nth_sentence:
  - Cut the {ordinal} sentence.
  - Remove the {ordinal} sentence, and close the gap.
  - Edit out the sentence that comes {ordinal}.
delete_speaker:
  - Cut everything that the {ordinal} speaker says.
  - Remove the person who speaks {ordinal}, and close the gaps.
  - Edit out the {ordinal} voice that is heard, and keep the rest.
swap_phrases:
  - Swap {first} and {second}.
  - Let {first} and {second} change places.
  - Put {second} where {first} is said, and the other way round.
  - Exchange the phrases {first} and {second}.
shorten_pauses:
  - Shorten the pauses in the speech to {amount} s at most.
  - Tighten the delivery, so that no pause between words is longer than {amount} s.
  - Trim every longer gap between phrases down to {amount} s.
  - Cut the silences between the phrases to {amount} s, without speeding up the words.
lengthen_pause:
  - Make the pause after {words} {amount} s longer.
  - Add {amount} s to the pause that follows {words}.
  - After {words}, let the speaker wait {amount} s longer.
  - Hold the pause after {words} for an extra {amount} s.

# Rubrics: their options
"yes": "Yes"
"no": "No"
in_clip: In {clip}
about_equal: There is no clear difference
fades_in: It fades in at the start
fades_out: It fades out at the end
does_not_fade: It has no added fade
music_of: The music of {clip}

# Rubrics: is something heard?
is_heard:
  - Can {sound} be heard in {output}?
  - Is {sound} audible in {output}?
  - Listen to {output}. Does it contain {sound}?
  - In {output}, can you make out {sound}?
  - Does {output} have {sound} in it?
  - Is {sound} among the sounds of {output}?
  - When {output} plays, is {sound} there?
  - Would a listener notice {sound} in {output}?
  - Is {sound} present in {output}?
is_said:
  - Is {words} said in {output}?
  - Can {words} be heard in {output}?
  - Listen to {output}. Does anyone say {words}?
  - Does the speech in {output} contain {words}?
  - Would a transcript of {output} include {words}?
  - In {output}, can you make out {words}?
is_voice_heard:
  - Does the person who speaks in {input} also speak in {output}?
  - Can the voice of {input} be heard in {output}?
  - Listen to the speaker in {input}. Is that speaker in {output}?
  - Does {output} contain the same voice as {input}?

# Rubrics: is something the same?
is_same:
  - Compare {input} and {output}. Is {sound} the same in both?
  - Does {sound} sound in {output} as it does in {input}?
  - Is {sound} of {input} unchanged in {output}?
  - Do {input} and {output} both have {sound}, with no clear difference?
is_noisier:
  - Compared with {input}, has {output} lost quality through added hiss or distortion?
  - Is {output} a clearly more hissy or distorted recording than {input}?
  - Does {output} have a noise floor or artefacts that {input} lacks?
is_as_clean:
  - Is {output} as free of hiss and distortion as {input}?
  - Compare {input} and {output}. Is the output free of new hiss and artefacts?
  - Apart from any effect such as reverb or a filter, is {output} as clean as {input}?

# Rubrics: which clip has more?
compare_level:
  - Compare {input} and {output}. In which is {sound} louder?
  - Where is {sound} louder, in {input} or in {output}?
  - Listen to {sound} in {input} and in {output}. Where is its volume higher?
compare_pitch:
  - Compare {input} and {output}. In which is {sound} higher in pitch?
  - Where does {sound} have the higher pitch, in {input} or in {output}?
  - Listen to {sound} in {input} and in {output}. Where is it pitched higher?
compare_speed:
  - Compare {input} and {output}. In which is {sound} faster?
  - Where does {sound} run at the higher speed, in {input} or in {output}?
  - Listen to {sound} in {input} and in {output}. Where is its pace quicker?
compare_reverb:
  - Compare {input} and {output}. In which does {sound} have more reverberation?
  - Where does {sound} echo more, in {input} or in {output}?
  - Listen to {sound} in {input} and in {output}. Where does the room seem larger?
compare_brightness:
  - Compare {input} and {output}. In which is {sound} brighter, with more treble for its bass?
  - Where does {sound} have the thinner, brighter tone, in {input} or in {output}?
compare_time:
  - Compare {input} and {output}. In which does {sound} start later?
  - Where is the wait for {sound} longer, in {input} or in {output}?
compare_side:
  - Compare {input} and {output}. In which is {sound} further to the right?
  - Where does {sound} lean more to the right, in {input} or in {output}?
compare_fade:
  - Compared with {input}, what does {sound} do in {output}?
  - Which description fits {sound} in {output}, next to {input}?
compare_length:
  - Compare {input} and {output}. In which does the music last longer?
  - Where is the piece longer, in {input} or in {output}?
compare_pause:
  - Compare {input} and {output}. In which is the pause after {words} longer?
  - Where does the speaker wait longer after {words}, in {input} or in {output}?
  - Listen to the gap that follows {words} in {input} and in {output}. Where is it longer?

# Rubrics: which description fits?
which_sound:
  - Which sound is heard in {output}, just as in {input}?
  - Which of these do {input} and {output} have in common, unchanged?
  - Listen to {input} and {output}. Which sound is the same in both?
  - Which of these sounds has {output} kept from {input}, at about the same level?
  - What can be heard in {output} that sounds as it does in {input}?
  - Compare {input} and {output}. Which sound has stayed as it was?
which_background:
  - Which sound goes on in the background of {output}, just as in {input}?
  - Which background do {input} and {output} share, unchanged?
  - Listen to what lies behind the other sounds. What is the same in {input} and {output}?
  - Which background has {output} kept from {input}, at about the same level?
which_instrument:
  - Which instrument plays in {output}, just as in {input}?
  - Which of these instruments do {input} and {output} have in common?
  - Listen to {input} and {output}. Which instrument is the same in both?
  - Which instrument has {output} kept from {input}, at about the same level?
which_chord:
  - Which chord is played in {output}?
  - Listen to {output}. Which chord fits its harmony?
  - What is the harmony of {output}?
which_section:
  - Which music is heard in {output}?
  - Which part of the input does {output} match?
  - Listen to {output}. Where does this passage come from?
  - Which passage is played in {output}?
which_words:
  - Which words are said in {output}?
  - Which of these can be heard in {output}?
  - Listen to {output}. What does the speaker say?
  - Which of these would be in a transcript of {output}?
  - What is spoken in {output}?
  - Which wording occurs in {output}?
  - In {output}, which of these can you make out?
  - Which quotation is taken from {output}?
  - Which words does the speech in {output} contain?
  - What do you hear someone say in {output}?
  - Which of these is a part of what {output} says?
  - Which text matches speech in {output}?
which_first:
  - Which of these is said first in {output}?
  - In {output}, which words come earlier?
  - Listen to {output}. Which of the two do you hear first?

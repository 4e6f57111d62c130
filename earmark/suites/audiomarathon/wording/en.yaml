needle:
  - The sound "{label}" is heard once in this recording. When?
  - When does "{label}" occur in this recording?
  - Listen for "{label}" among the other sounds. In which part of the recording is it?
  - At what time can "{label}" be heard?
between: Between {start} and {end} s

count:
  - How many separate stretches of "{label}" are there? A pause of {pause} s or more ends a stretch.
  - Count the stretches in which "{label}" is heard. Sounds less than {pause} s apart are one stretch.
  - In how many stretches, at least {pause} s apart, does "{label}" occur?
  - In how many clearly separate stretches of this recording is "{label}" heard?
one_stretch: 1 stretch
stretches: "{number} stretches"

order:
  - "Each of these is heard once in the recording: {labels}. In what order?"
  - "Put these sounds in the order in which they occur: {labels}."
  - "Listen for {labels}. In which sequence do they come?"
  - "From first to last, in what order are these heard: {labels}?"
quoted: '"{label}"'
list: "{first}, {second}"
then: "{first}, then {second}"

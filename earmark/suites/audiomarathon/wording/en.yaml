needle: One stretch of this recording is "{label}". When is it heard?
between: Between {start} and {end} s

count: >-
  How many separate stretches of this recording are "{label}"?
  A stretch ends when another kind of sound takes over.
one_stretch: 1 stretch
stretches: "{number} stretches"

order: "Each of these fills one stretch of the recording: {labels}. In what order?"
quoted: '"{label}"'
list: "{first}, {second}"
then: "{first}, then {second}"

# Questions about intact excerpts of your recordings. Their timed labels give the answers.
# Edit the path to point at the recordings. It is relative to this file.
#   earmark build timeline.yaml -o timeline --dry-run
# docs/benchmarks/timeline.md explains the tasks, and docs/maintainer/timed-labels.md the labels.
name: timeline
builder: timeline
seed: 7
# splits: {dev: 0.1, test: 0.9}     # no recording or speaker is in two splits

tasks:
  presence: &corpus                 # whether a sound occurs; the tasks below repeat these settings
    corpus: timed
    path: recordings                # each recording has its labels beside it, in any usual format
    # labels: all.rttm              # or they are in one file, or in another folder
    # tier: events                  # uses only this tier of a TextGrid
    min_s: 30                       # the lengths of the excerpts
    max_s: 300
    count: 200                      # the greatest number of items
    # language: zh                  # English is the default
    # names: {chien: a dog barking} # what each label is called
  when: *corpus                     # from when to when it is heard
  count:                            # how often
    <<: *corpus
    answers: open                   # asks for a number, and offers no options
    # question: ["Combien de fois entend-on {label} ?"]
  duration: *corpus                 # for how long in total
  order: *corpus                    # in which order the sounds come
  next: *corpus                     # what follows it
  longest: *corpus                  # what, or who, is heard longest
  overlap: *corpus                  # what is heard at the same time
  # speakers: *corpus               # how many people speak; the labels must be speakers

# `earmark demo` writes questions.csv beside this file, with the recording that its rows refer to.
name: demo-mmar
builder: mmar
seed: 7
tasks:
  clips:
    sheet: questions.csv
    gap_s: 0.25
    targets:
      sub-category: {Temporal Analysis: 6, Correlation Analysis: 6, Counting and Statistics: 6}

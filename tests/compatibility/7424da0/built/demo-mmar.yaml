# `earmark demo` writes questions.csv, and the recording that it cuts from, beside this file.
name: demo-mmar
builder: mmar
seed: 7
tasks:
  clips:
    sheet: questions.csv
    gap_s: 0.25
    targets:
      sub-category: {Temporal Analysis: 6, Correlation Analysis: 6, Counting and Statistics: 6}

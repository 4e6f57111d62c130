# `earmark demo` synthesises the folder `recordings`, with an Audacity label file beside each.
name: demo-timeline
builder: timeline
seed: 7
tasks:
  presence: &recordings {corpus: timed, path: recordings, max_s: 60, count: 8}
  when: *recordings
  count: *recordings
  order: *recordings

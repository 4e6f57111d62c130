# The terms are a guide for the dataset card. Those that came with your copy of a corpus decide.
corpora:
  clotho:
    title: Clotho
    licence: captions non-commercial; each clip has its own Freesound licence
    citation: "Drossos, Lipping and Virtanen. Clotho: An Audio Captioning Dataset. ICASSP 2020."
  desed:
    title: DESED
    licence: labels MIT; the audio comes from online videos and belongs to their owners
    url: https://github.com/turpaultn/DESED
    citation: >-
      Turpault, Serizel, Shah and Salamon. Sound Event Detection in Domestic Environments with
      Weakly Labeled Data and Soundscape Synthesis. DCASE 2019.
  fsd50k:
    title: FSD50K
    licence: CC BY 4.0; each clip is CC0, CC BY, CC BY-NC or Sampling+
    url: https://zenodo.org/records/4060432
    citation: >-
      Fonseca, Favory, Pons, Font and Serra. FSD50K: An Open Dataset of Human-Labeled Sound
      Events. arXiv:2010.00475.
  gtzan:
    title: GTZAN
    licence: none stated
    citation: >-
      Tzanetakis and Cook. Musical Genre Classification of Audio Signals. IEEE Transactions on
      Speech and Audio Processing 10(5), 2002.
  had:
    title: Half-Truth (HAD)
    licence: see its Zenodo record
    url: https://zenodo.org/records/10377492
    citation: "Yi et al. Half-Truth: A Partially Fake Audio Detection Dataset. Interspeech 2021."
  librispeech:
    title: LibriSpeech
    licence: CC BY 4.0
    may_share: true
    url: https://www.openslr.org/12
    citation: >-
      Panayotov, Chen, Povey and Khudanpur. LibriSpeech: An ASR Corpus Based on Public Domain
      Audio Books. ICASSP 2015.
  race:
    title: RACE
    licence: non-commercial
    url: https://www.cs.cmu.edu/~glai1/data/race/
    citation: >-
      Lai, Xie, Liu, Yang and Hovy. RACE: Large-scale ReAding Comprehension Dataset From
      Examinations. EMNLP 2017.
  slue:
    title: SLUE-VoxPopuli
    licence: CC0
    may_share: true
    url: https://arxiv.org/abs/2111.10367
    citation: >-
      Shon et al. SLUE: New Benchmark Tasks for Spoken Language Understanding Evaluation on
      Natural Speech. ICASSP 2022.
  starss23:
    title: STARSS23
    licence: MIT
    may_share: true
    url: https://zenodo.org/records/7880637
    citation: >-
      Shimada et al. STARSS23: An Audio-Visual Dataset of Spatial Recordings of Real Scenes with
      Spatiotemporal Annotations of Sound Events. NeurIPS 2023.
  tau:
    title: TAU Urban Acoustic Scenes
    licence: Tampere University's licence, non-commercial
    url: https://arxiv.org/abs/1807.09840
    citation: >-
      Mesaros, Heittola and Virtanen. A Multi-Device Dataset for Urban Acoustic Scene
      Classification. DCASE 2018.
  vesus:
    title: VESUS
    licence: given out on request
    url: https://engineering.jhu.edu/nsa/vesus/
    citation: VESUS, Johns Hopkins University. Its page names the paper to cite.
  voxceleb:
    title: VoxCeleb
    licence: see its page; the audio comes from online videos and belongs to their owners
    url: https://www.robots.ox.ac.uk/~vgg/data/voxceleb/
    citation: "Chung, Nagrani and Zisserman. VoxCeleb2: Deep Speaker Recognition. Interspeech 2018."

others:
  kemar:
    title: MIT KEMAR head measurements
    licence: free to use if its authors are cited
    may_share: true
    citation: >-
      Gardner and Martin. HRTF Measurements of a KEMAR Dummy-Head Microphone. MIT Media Lab, 1994.
  videos:
    title: Online videos
    licence: each belongs to its owner

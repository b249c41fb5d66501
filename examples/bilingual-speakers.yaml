# Do listeners recognize a speaker across languages? This is Experiment I of the EMIME project's
# speaker discrimination tests, for one language pair. The female and the male set are never
# mixed, so they are groups, and each listener hears one of them.
#
# Supply 5 female and 5 male bilingual speakers, each reading the same 40 English and 40 German
# sentences, as in audio/female/speaker1/English/e01.wav.
slug: bilingual-speakers
title: One speaker, or two?
seed: 1
stimuli: {folder: audio, pattern: "{sex}/{speaker}/{language}/{sentence}.wav"}
groups: sex
listeners: 10
loudness: -26
parts:
  - name: discrimination
    paradigm: same-different
    question: Were the two sentences spoken by the same person, or by two different people?
    confidence: 3
    # 160 trials: 20 same and 20 different for each of the 4 ordered pairs of languages.
    design: {type: balanced-pairs, identity: speaker, across: language, item: sentence, per_cell: 20}

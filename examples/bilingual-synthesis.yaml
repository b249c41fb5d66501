# Is a speaker still recognized when they are synthesized in another language? These are Experiments
# II to IV of the EMIME project's speaker discrimination tests, beside Experiment I in Mandarin.
# Each listener takes one experiment, with the female or the male speakers.
#
# Supply 5 female and 5 male speakers with the same 40 English and 40 Mandarin sentences, as in
# audio/female/speaker1/English/natural/e01.wav. Each sentence comes as `natural`, and as `within`:
# synthesized after adaptation in its own language. The English ones also come as `across`:
# synthesized after adaptation to the speaker's Mandarin.
slug: bilingual-synthesis
title: The same speaker, in another language?
seed: 1
stimuli: {folder: audio, pattern: "{sex}/{speaker}/{language}/{speech}/{sentence}.wav"}
groups:
  # Natural speech in both languages.
  I-female: {sex: female, speech: natural}
  I-male: {sex: male, speech: natural}
  # Synthetic speech in both.
  II-female: {sex: female, speech: within}
  II-male: {sex: male, speech: within}
  # Natural Mandarin, and English that was adapted to the speaker's English.
  III-female:
    - {sex: female, language: Mandarin, speech: natural}
    - {sex: female, language: English, speech: within}
  III-male:
    - {sex: male, language: Mandarin, speech: natural}
    - {sex: male, language: English, speech: within}
  # Natural Mandarin, and English that was adapted to the speaker's Mandarin.
  IV-female:
    - {sex: female, language: Mandarin, speech: natural}
    - {sex: female, language: English, speech: across}
  IV-male:
    - {sex: male, language: Mandarin, speech: natural}
    - {sex: male, language: English, speech: across}
listeners: 10
loudness: -26
parts:
  - name: discrimination
    paradigm: same-different
    question: Were the two sentences spoken by the same person, or by two different people?
    confidence: 3
    # 160 trials: 20 same and 20 different for each of the 4 ordered pairs of languages.
    design: {type: balanced-pairs, identity: speaker, across: language, item: sentence, per_cell: 20}
    # The report's figures count English/Mandarin and Mandarin/English as one.
    analysis: {merge_mirrors: true}

# Does a synthetic voice keep its speaker's identity? This is Experiment V-A of the EMIME project's
# speaker discrimination tests: three tests between listeners, and a similarity MOS for all.
#
# Supply 5 speakers with the same 40 sentences in three types of speech, as in
# audio/SF/speaker1/s01.wav. N is natural. SF and SA are synthetic, adapted from a
# Finnish-accented and an American-accented average voice.
slug: adapted-voices
title: Natural and synthetic voices
seed: 1
stimuli: {folder: audio, pattern: "{speech}/{speaker}/{sentence}.wav"}
groups:
  test-1: {speech: [N, SF]}
  test-2: {speech: [N, SA]}
  test-3: {speech: [SF, SA]}
listeners: 10
loudness: -26
parts:
  - name: discrimination
    paradigm: same-different
    confidence: 3
    design: {type: balanced-pairs, identity: speaker, across: speech, item: sentence, per_cell: 20}
  - name: similarity
    paradigm: rating
    scale: similarity
    grouped: false
    where: {speech: [SF, SA]}
    reference: {where: {speech: N}, match: speaker, differ: sentence}
    # Each speaker twice with each type. The report does not say how many trials it had.
    design:
      {type: latin-square, condition: speech, item: [speaker, sentence], per_listener: 20, spread: speaker}

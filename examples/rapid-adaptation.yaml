# Do identity and accent survive adaptation from a few sentences? This is Experiment V-B of the
# EMIME project's speaker discrimination tests, with its accent classification.
#
# Supply 5 Finnish and 5 English speakers with the same 40 sentences (s01 to s40) in five types of
# speech, as in audio/Finnish/SA15/finn1/s01.wav. N is natural. The others are synthetic, adapted
# from an American (SA) or Finnish (SF) average voice with 5 or 15 sentences.
slug: rapid-adaptation
title: Voices and accents
seed: 1
stimuli: {folder: audio, pattern: "{talkers}/{speech}/{speaker}/{sentence}.wav"}
groups: talkers
listeners: 10
loudness: -26
parts:
  - name: discrimination
    paradigm: same-different
    confidence: 3
    design:
      type: balanced-pairs
      identity: speaker
      across: speech
      item: sentence
      # Nine pairs, as its F(8, 72) implies: each type with itself, and natural with each other.
      pairs:
        [[N, N], [SA5, SA5], [SA15, SA15], [SF5, SF5], [SF15, SF15],
         [N, SA5], [N, SA15], [N, SF5], [N, SF15]]
      # 180 trials, near the report's usual 160.
      per_cell: 10
  # The report's Figure 2o: is a voice still itself with another accent? There it was a test of its
  # own. To run it so, copy this file and keep one of these two parts in each.
  - name: across-accents
    paradigm: same-different
    confidence: 3
    where: {speech: [SA5, SA15, SF5, SF15]}
    design:
      type: balanced-pairs
      identity: speaker
      across: speech
      item: sentence
      pairs: [[SA5, SA5], [SA15, SA15], [SF5, SF5], [SF15, SF15], [SA5, SF5], [SA15, SF15]]
      per_cell: 10
  - name: accent
    paradigm: classification
    question: Is the accent mainly American, British or Scandinavian?
    labels: [American, British, Scandinavian]
    # One sentence for each of the 10 speakers in each type of speech.
    grouped: false
    where: {sentence: s01}
    roles: {system: speech}
    # The report's Figure 2n: a bar for each type of speech of each set of talkers.
    analysis: {by: [talkers, speech], pool_groups: true}

# How alike do voice conversion systems sound? This is the design of Wester, Wu and Yamagishi's
# map of the Voice Conversion Challenge 2016. Each listener is given one source-target pair.
#
# For each of the 4 pairs, supply the same 30 sentences from 20 systems (the entrants A to Q,
# baseline, the source S and the target T), as in audio/SF1-TF1/A/s01.wav. With other systems,
# change the names under `analysis`.
slug: voice-conversion-map
title: Could it be the same speaker?
seed: 1
stimuli: {folder: audio, pattern: "{pair}/{system}/{sentence}.wav"}
groups: pair
listeners: 20
loudness: -26
parts:
  - name: map
    paradigm: same-different
    instructions: Some samples are distorted. Listen past that, and attend to the voice.
    question: Could these two samples come from the same speaker?
    # Two systems that imitate one speaker have no right answer.
    truth: none
    # 210 trials: 190 pairs of systems, and each system with itself.
    design: {type: all-pairs, condition: system, item: sentence}
    analysis:
      # The paper's Figure 2, and the shading of its Figure 5.
      target: T
      # The lines and colors of its Figure 4, with the vocoders of its Table 2.
      join: [S, T, baseline]
      color: Vocoder
      kinds:
        Ahocoder: [A, E, Q]
        STRAIGHT: [B, D, F, G, H, J, L, M, O, P]
        other: [C, I, K, N]

# How good is the speech, by a crowd's ears? This follows ITU-T P.808's absolute category rating:
# questions on who may take part, a headphone check, training, hidden checks and breaks. It leaves
# out the hearing test with digits in noise, the test of the listening environment, and training
# again after a time. You supply the clips for training and checks.
#
# Supply stimuli.csv, with every system speaking every sentence, and some further clips:
#
#   file,system,sentence,role,expected
#   codec/01.wav,codec,01,,
#   training/poor.wav,,,practice,
#   gold/clean.wav,,,check,5
#   traps/please-answer-poor.wav,,,check,2
#
# Training clips should span the qualities in the test. A gold clip is plainly excellent or bad.
# A trap begins like any other clip, and then a voice asks for one answer.
slug: p808
title: Speech quality
stimuli: stimuli.csv
listeners: 24
loudness: -23
breaks: {trials: 12, minutes: 45}
screening: {checks: exclude, most_failed: 0}
parts:
  - name: qualification
    paradigm: questionnaire
    title: About you
    questions:
      - name: native
        question: Is English your native language?
        choices: ["Yes", "No"]
        eligible: "Yes"
      - name: hearing
        question: Do you have normal hearing?
        choices: ["Yes", "No"]
        eligible: "Yes"
      - name: expert
        question: Do you work on speech coding, or on judging the quality of sound?
        choices: ["Yes", "No"]
        eligible: "No"
      - name: quiet
        question: Are you in a quiet room?
        choices: ["Yes", "No"]
        eligible: "Yes"
  - name: headphones
    paradigm: headphone-check
  - name: quality
    paradigm: rating
    scale: acr
    instructions: >
      Listen to each clip, and rate its overall quality. Keep your headphones on both ears, and do
      not change the volume from now on. If a voice asks you for a certain answer, give that answer.
    design: {type: latin-square, condition: system, item: sentence}

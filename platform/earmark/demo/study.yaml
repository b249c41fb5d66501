slug: demo
title: Synthetic voices
seed: 1
stimuli: synthetic-speech/stimuli.csv
listeners: 40
loudness: -23
completion: {finished: DEMO-DONE}
welcome: |
  This demo asks four kinds of question.

  All of its speech is **synthetic**, made with Piper and espeak-ng.
consent: Your answers stay on this computer, and are deleted when the demo stops.
parts:
  - name: naturalness
    paradigm: rating
    scale: naturalness
    instructions: You will hear one sentence at a time. Rate how natural it sounds.
    design: {type: latin-square, condition: system, item: sentence}
  - name: voices
    paradigm: same-different
    question: Is it one voice, or two?
    confidence: 3
    instructions: Now you will hear two sentences in turn. Say whether one voice speaks both.
    design: {type: all-pairs, condition: system, item: sentence}
  - name: accent
    paradigm: classification
    question: Which accent do you hear?
    labels: [American, British, Australian]
    truth: accent
    design: {type: latin-square, condition: system, item: sentence}
  - name: functions
    paradigm: tagging
    question: What is the speaker doing?
    labels:
      greeting: Saying hello
      thanks: Showing gratitude
      request: Asking for something
      apology: Saying sorry
    truth: sentence
    follow_up: {when: several, question: How do they occur?, labels: [in turn, at once]}
    design: {type: latin-square, condition: system, item: sentence}

# What is each sentence of a corpus doing? This is the annotation of an expressive speech corpus
# with communicative functions: 12 listeners label all 7,287 sentences, over many days.
#
# Supply stimuli.csv, with a row for each sentence and for an example or two of each label:
#
#   file,role,expected
#   corpus/0001.wav,,
#   examples/hello.wav,example,GREETING
slug: communicative-functions
title: What is the speaker doing?
stimuli: stimuli.csv
listeners: 12
# An invited listener keeps their list however long they are away.
invited_only: true
loudness: keep
breaks: {minutes: 30}
parts:
  - name: functions
    paradigm: tagging
    question: Which functions does this sentence have?
    labels:
      DIRECTIVE: Tells the hearer to do something
      REQUEST: Asks the hearer to do something
      WAIT: Asks for a moment
      APOLOGY: Says sorry
      GREETING: Opens the conversation
      GOODBYE: Closes the conversation
      THANKS: Shows gratitude
      SURPRISE: Shows surprise
      SAD-EMPATHY: Shares the hearer's sorrow
      HAPPY-EMPATHY: Shares the hearer's joy
      SHOW-INTEREST: Wants to know more
      CONFIRM: Agrees, or shows understanding
      DISCONFIRM: Disagrees, or does not understand
      ENCOURAGE: Invites the hearer to go on
      OTHER: Has a function that is not listed
      NOT-SPECIFIED: {description: Has no particular function, exclusive: true}
    follow_up:
      when: several
      question: How do they occur?
      labels: [one after another, at once]
    analysis:
      # As in the paper, a sentence whose functions follow one another stays out of the corpus.
      set_aside: [one after another]
      # The paper also gives its mean kappas without these two.
      leave_out: [OTHER, NOT-SPECIFIED]

"""The option `by`: whether the differences between systems depend on a second factor.

`attributes` finds the values that it names, and `topic` makes the tables and sections of each
paradigm's `TwoWay`, with the sentences in `findings` and the plot in `figure`.
"""

"""How many listeners and sentences it takes for Earmark's own analysis to find a difference.

`planning.plan_power` is the way in. A pilot (`ratings`, `preferences`, `discrimination`) or
`typical` variances give a `forecast` of the noise at any size, and `results` words and draws it.
"""

PARADIGMS = ("rating", "mushra", "preference", "same-different")

"""The cumulative-link mixed model: ordered answers, with crossed random effects.

`fit.fit_cumulative_link` is the way in. It takes the `categories` of the answers, and maximizes
the `laplace` approximation to their likelihood, whose large equations are solved in `blocks`.
docs/methods/ordinal.md derives it.
"""

"""Means and differences whose uncertainty allows for listeners, sentences, speakers and clips.

`fit.fit_mixed_model` is the way in. It lists the random `terms` that a table supports, sets up
`moments` equations, solves them for the variance `components`, chooses `weights` for the answers,
and gives each system or pair its own `spread`: the scatter in each of the `strata`, after
`shrinkage` toward the pooled one. docs/methods/mixed-model.md derives it.
"""

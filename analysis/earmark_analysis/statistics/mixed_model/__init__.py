"""Means and differences whose uncertainty allows for listeners, sentences, speakers and clips.

`fit.fit_mixed_model` is the way in. It lists the random `terms` that a table supports, sets up
`moments` equations, solves them for the variance `components`, chooses `weights` for the answers,
and lets each system's or pair's `spread` depart from the pooled one as far as the data show.
"""

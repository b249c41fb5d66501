"""A machine listener, which learns languages or accents and sits the same test as people.

    corpus      the labeled recordings, and what is refused
    speech      net speech, bandwidth and segments
    recognizers pretrained models, whose output `decodings` caches
    systems     PPRLM and the acoustic system, which learn classes from decodings
    model       a trained system with its `calibration`, which `model_file` saves
    experiment  every training condition against every test, in `folds` of speakers
    results     tables and the report

`recognizing` joins them. The libraries of the extra `language` are imported where they are used,
so that without them there is a message and no traceback.
"""

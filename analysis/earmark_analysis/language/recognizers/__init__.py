"""Pretrained models that turn a segment of speech into arrays. See `base.Recognizer`."""

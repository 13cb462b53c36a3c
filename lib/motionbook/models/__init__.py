"""A trained method at work: training, its file, answers, thresholds and timelines."""

"""The methods of a user's own with which the stored models were trained."""

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import motionbook as mb


def bobbing(frames, bands=6):
    change = np.abs(np.diff(frames.astype(float), axis=0)).mean(axis=(1, 2))
    amplitude = np.abs(np.fft.rfft(change - change.mean(), 128))[1:33]
    return [band.mean() / amplitude.mean() for band in np.array_split(amplitude, bands)]


linear = mb.method(bobbing, make_pipeline(StandardScaler(), LogisticRegression()))
forest = mb.method(bobbing, RandomForestClassifier(3))

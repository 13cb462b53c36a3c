"""Figures of step signals, their cycle, and the drum."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.colors import to_rgb

from motionbook.plots.style import COLOURS, GREY
from motionbook.synthetic.choreography import Choreography


def tint_bands(grey: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A grey frame (H, W) with each of three weights (3, H, W) in its colour: (H, W, 3), 0 to 1."""
    total = weights.sum(axis=0)[..., None]
    colour = np.tensordot(weights, [to_rgb(c) for c in COLOURS[:3]], (0, 0)) / (total + 1e-9)
    cover = np.minimum(3 * total / (total.max() + 1e-9), 0.85)
    return cover * colour + (1 - cover) * grey[..., None] / 255


def plot_signals(signals: np.ndarray, names: Sequence[str], fps: float = 25.0) -> None:
    """Normalised signals (T, C), one below another."""
    _, ax = plt.subplots(figsize=(6.8, 0.9 + 0.45 * len(names)))
    levels = -5 * np.arange(len(names))
    for index, signal in enumerate((signals + levels).T):
        ax.plot(np.arange(len(signal)) / fps, signal, color=COLOURS[index % 3], linewidth=1)
    ax.set_yticks(levels, names)
    ax.set(xlabel="time (s)", xlim=(0, len(signals) / fps))


def plot_cycle(cycles: np.ndarray, names: Sequence[str], dance: Choreography) -> None:
    """Folded signals (cycles, bins, C) and their mean, with a line where each move lands."""
    lengths = [move.pulses for move in dance.moves]
    landings = np.cumsum([0, *lengths])
    pulses = np.linspace(0, landings[-1], cycles.shape[1], endpoint=False)
    _, axes = plt.subplots(len(names), sharex=True, figsize=(6.8, 1.2 + 1.05 * len(names)))
    for ax, name, curves, colour in zip(axes, names, cycles.T, COLOURS):
        ax.plot(pulses, curves, color=colour, alpha=0.25, linewidth=0.8)
        ax.plot(pulses, curves.mean(axis=1), color=colour, linewidth=2)
        ax.set_ylabel(name.replace(", ", ",\n"))
        for landing in landings:
            ax.axvline(landing, color=GREY, linestyle=":", linewidth=1)
    # A foot is on its way during the stretch before it lands.
    moves = [f"{move.foot}\n{move.action}" for move in dance.moves[1:] + dance.moves[:1]]
    top = axes[0].secondary_xaxis("top")
    top.set_xticks((landings[:-1] + landings[1:]) / 2, moves, size=9)
    top.tick_params(length=0)
    axes[-1].set(xlabel=f"pulses into the cycle of {dance.name}", xlim=(0, landings[-1]))


def plot_onsets(magnitudes: np.ndarray, hertz: np.ndarray, hop: float, onsets: np.ndarray) -> None:
    """A spectrogram (F, K) with `hop` seconds a column, above the onsets (T, 2) of that time."""
    seconds = hop * magnitudes.shape[1]
    _, (above, below) = plt.subplots(2, sharex=True, figsize=(6.8, 3.8))
    decibels = 20 * np.log10(magnitudes[1:] / magnitudes.max() + 1e-6)
    times = hop * np.arange(magnitudes.shape[1])
    above.pcolormesh(times, hertz[1:], decibels, cmap="magma", vmin=-60, vmax=0)
    above.set(yscale="log", ylim=(hertz[1], hertz[-1]), ylabel="frequency (Hz)")
    times = (np.arange(len(onsets)) + 0.5) * seconds / len(onsets)
    for signal, label, style in zip(onsets.T, ("low band", "high band"), ("-", "--")):
        below.plot(times, signal / signal.max(), style, label=label, linewidth=1.2)
    below.set(xlabel="time (s)", ylabel="flux (share of peak)", xlim=(0, seconds), ylim=(0, 1.3))
    below.legend(ncols=2, loc="upper right", borderaxespad=0)

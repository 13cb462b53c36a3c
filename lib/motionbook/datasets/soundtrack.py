"""A generated dance as a video with sound."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from motionbook.datasets.rendered import Rendered
from motionbook.support.fingerprint import fingerprint
from motionbook.support.storage import digest, is_intact, sealed
from motionbook.synthetic.circle_dance import CircleDance
from motionbook.synthetic.conditions import stream
from motionbook.synthetic.drum import drum_track
from motionbook.video.picture import Picture
from motionbook.video.sound import RATE, add_sound


@dataclass(frozen=True)
class WithSoundtrack(Rendered):
    """A dance and its drummer. The sound is made only when something asks for the file."""

    scene: CircleDance

    def pictures(self, start: float = 0.0) -> Iterator[tuple[float, Picture]]:
        return Rendered(self.scene).pictures(start)

    def digest(self) -> str:
        return digest(self.scene, fingerprint(WithSoundtrack))

    def drumming(self) -> np.ndarray:
        """The samples (N,), before they are compressed."""
        scene, dance = self.scene, self.scene.dance
        pulses = scene.clock() * np.mean([move.pulses for move in dance.moves])
        return drum_track(stream(scene.seed, "drum"), dance.meter, pulses, scene.fps, RATE)

    def file(self) -> Path:
        """The video with its sound, made now if the cache lacks it."""
        path = self._path()
        if not is_intact(path):
            with sealed(path) as partial:
                add_sound(Rendered(self.scene).file(), self.drumming(), partial)
        return path

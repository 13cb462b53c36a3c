"""``xclip``: a frozen video network under a linear classifier. It needs the ``xclip`` extra."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar

import numpy as np

from motionbook.errors import InputError
from motionbook.methods.frames import Limits, WorkingFrames, counted
from motionbook.methods.method import Method
from motionbook.methods.svm import LinearSVM, Samples
from motionbook.video.base import Video

NETWORK = "microsoft/xclip-base-patch32"
FRAMES, SIDE = 8, 224  # what the network takes at once


@cache
def _network() -> tuple[Any, Any]:
    try:
        from transformers import AutoProcessor, XCLIPModel, logging
    except ImportError:
        raise InputError("xclip needs PyTorch: install motionbook's `xclip` extra") from None
    logging.disable_progress_bar()
    model = XCLIPModel.from_pretrained(NETWORK, use_safetensors=True).eval().requires_grad_(False)
    return AutoProcessor.from_pretrained(NETWORK), model


def embed(frames: list[np.ndarray]) -> np.ndarray:
    """The network's unit vector (512,) for eight RGB frames."""
    processor, model = _network()
    pixels = processor.image_processor(frames, return_tensors="pt")["pixel_values"]
    vector = model.get_video_features(pixel_values=pixels).pooler_output[0].numpy()
    return vector / np.linalg.norm(vector)


@dataclass(frozen=True, kw_only=True)
class XClipEmbedding(WorkingFrames):
    """Video to the mean embedding of a few stretches of it, evenly spread.

    Attributes
    ----------
    windows
        The most stretches that are embedded.
    span
        The frames in a stretch, of which the network sees eight.
    """

    windows: int = 2
    span: int = 48

    limits: ClassVar[Limits] = WorkingFrames.limits | {"span": (1, 1_000)}
    packages: ClassVar[tuple[str, ...]] = ("torch", "transformers")

    def __call__(self, video: Video) -> np.ndarray:
        count, frames = counted(lambda: self.colour(video))
        span = min(self.span, count)
        ends = np.linspace(span, count, min(self.windows, count // span)).astype(int)
        recent: deque[np.ndarray] = deque(maxlen=span)
        vectors = []
        for seen, frame in enumerate(frames, 1):
            recent.append(frame)
            if seen in ends:
                vectors.append(embed([recent[k * span // FRAMES] for k in range(FRAMES)]))
        return np.mean(vectors, axis=0)

    def joined(self, arrays: Sequence[np.ndarray], frames: int) -> np.ndarray:
        """The mean embedding of consecutive pieces."""
        return np.mean(arrays, axis=0)


class CentredSVM(LinearSVM):
    """Embeddings of one data set are nearly parallel, so it takes their mean away first."""

    def learn(self, samples: Samples) -> None:
        self.mean_ = np.mean(samples, axis=0)

    def encode(self, sample: np.ndarray) -> np.ndarray:
        return (sample - self.mean_) / max(float(np.linalg.norm(sample - self.mean_)), 1e-12)


def xclip(profile: str) -> Method:
    """X-CLIP (Ni et al., 2022), trained on Kinetics-400 and not tuned further."""
    return Method((XClipEmbedding(side=SIDE),), CentredSVM())

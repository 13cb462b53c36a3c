"""``xclip``: a frozen video network under a linear classifier. It needs the ``xclip`` extra."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar

import numpy as np
from sklearn.pipeline import make_pipeline

from motionbook.errors import InputError
from motionbook.methods.encoders import CentredDirection
from motionbook.methods.frames import SIDE, WorkingFrames, counted
from motionbook.methods.method import Method
from motionbook.methods.svm import LinearSVM
from motionbook.support.settings import setting
from motionbook.video.base import Video

NETWORK = "microsoft/xclip-base-patch32"
REVISION = "a2e27a78a2b5d802e894b8a1ef14f3a8ce490963"  # so that a new upload changes no result
FRAMES, PIXELS = 8, 224  # what the network takes at once


@cache
def _network() -> tuple[Any, Any]:
    try:
        from transformers import AutoProcessor, XCLIPModel, logging
    except ImportError:
        raise InputError("xclip needs PyTorch: install motionbook's `xclip` extra") from None
    logging.disable_progress_bar()
    model = XCLIPModel.from_pretrained(NETWORK, revision=REVISION, use_safetensors=True)
    processor = AutoProcessor.from_pretrained(NETWORK, revision=REVISION)
    return processor, model.eval().requires_grad_(False)


def embed(frames: list[np.ndarray]) -> np.ndarray:
    """The network's unit vector (512,) for eight RGB frames."""
    processor, model = _network()
    pixels = processor.image_processor(frames, return_tensors="pt")["pixel_values"]
    vector = model.get_video_features(pixel_values=pixels).pooler_output[0].numpy()
    return vector / np.linalg.norm(vector)


@dataclass(frozen=True, kw_only=True)
class XClipEmbedding(WorkingFrames):
    """Video to the mean embedding of a few stretches of it, evenly spread."""

    side: int = SIDE(PIXELS)
    windows: int = setting(2, "The most stretches that are embedded.")
    span: int = setting(48, "The frames in a stretch, of which the network sees eight.", 1, 1_000)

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


def xclip(profile: str) -> Method:
    """X-CLIP (Ni et al., 2022), trained on Kinetics-400 and not tuned further."""
    return Method((XClipEmbedding(),), make_pipeline(CentredDirection(), LinearSVM()))

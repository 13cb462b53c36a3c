"""Figures inside a page, which a reader may change by dragging a slider, with no kernel."""

import base64
import io
from collections.abc import Callable, Sequence
from html import escape
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import HTML, display
from PIL import Image

from motionbook.plots.page import show_html
from motionbook.plots.pictures import as_rgb

#: Shows the picture at the slider's position, and its value.
_ON_INPUT = (
    "const images = this.closest('figure').querySelectorAll('img');"
    "images.forEach((image, k) => image.hidden = k != this.value);"
    "this.nextElementSibling.value = images[this.value].dataset.value;"
    "this.ariaValueText = this.nextElementSibling.value"
)


def show_slider(
    draw: Callable[[Any], np.ndarray | None],
    values: Sequence[Any],
    label: str,
    caption: str,
    start: int = 0,
) -> None:
    """Draw every value beforehand, and show the one that a slider picks, at first `start`.

    ``draw(value)`` returns a picture, or draws one matplotlib figure and returns nothing. Keep its
    axes fixed, so that only the effect moves.
    """
    texts = [escape(f"{v:.3g}" if isinstance(v, float) else str(v)) for v in values]
    images = [
        f'<img src="data:image/webp;base64,{_encoded(draw(value))}" data-value="{text}" '
        f'alt="{escape(caption)} With {escape(label)} at {text}."{" hidden" * (k != start)}>'
        for k, (value, text) in enumerate(zip(values, texts))
    ]
    slider = (
        f'<label>{escape(label)} <input type="range" min="0" max="{len(images) - 1}" '
        f'value="{start}" autocomplete="off" oninput="{escape(_ON_INPUT)}">'
        f"<output>{texts[start]}</output></label>"
    )
    parts = [*images, f"<div>{slider}</div>", f"<figcaption>{escape(caption)}</figcaption>"]
    display(HTML(f'<figure class="slider">{"".join(parts)}</figure>'))


def show_figure(caption: str) -> None:
    """Show the current matplotlib figure with a caption, for a cell that shows other things too."""
    image = f'<img src="data:image/webp;base64,{_encoded(None)}" alt="{escape(caption)}">'
    show_html(f"<figure>{image}<figcaption>{escape(caption)}</figcaption></figure>")


def _encoded(picture: np.ndarray | None) -> str:
    buffer = io.BytesIO()
    if picture is None:
        plt.savefig(buffer, format="webp", pil_kwargs={"quality": 85})
        plt.close()
    else:
        Image.fromarray(as_rgb(picture)).save(buffer, "webp", quality=85)
    return base64.b64encode(buffer.getvalue()).decode()

"""A page whose clips play: one file that needs no network, and is small enough to send."""

import base64
import io
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

import cv2
import numpy as np

from motionbook.errors import UnusableRecording
from motionbook.methods.occlusion import Tracks
from motionbook.models.evidence import Evidence
from motionbook.support.storage import check_ours, write_text
from motionbook.video.base import Span, Video
from motionbook.video.conform import conform
from motionbook.video.write import write_video

BEGINNING = '<!DOCTYPE html>\n<html lang="en">\n<meta name="generator" content="motionbook">\n'
MOST_BYTES = 29_000_000  # of a page; its clips may take five sixths
ALL_SECONDS = 900  # that the clips of a page share, if each then has `SHORTEST`
SHORTEST, LONGEST = 2.0, 60.0
EXPLAINED = 24  # clips of a page that get evidence, which takes a second or two for each
FIRST_ONLY = f"Only the first {EXPLAINED} clips have evidence, since it is slow to work out."
SIDE, FPS = 180, 25.0
MOST_TRACKS, YELLOW = 60, (240, 228, 66)  # that are drawn in a frame


def check_report(path: Path) -> None:
    """Refuse to write a report over anything but a report."""
    check_ours(path, BEGINNING, "a report of motionbook's")


def clock(seconds: float) -> str:
    """A time as a player shows it, to a tenth of a second."""
    minutes, tenths = divmod(round(10 * seconds), 600)
    hours = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    return f"{hours}:{tenths / 10:04.1f}"


def paragraph(text: str) -> str:
    """Text that stays text."""
    return f"<p>{escape(text)}</p>"


def options_html(options: Mapping[str, object]) -> str:
    """The options that were used. One that was not given is left out."""
    return paragraph("Options: " + "; ".join(f"{k} {v}" for k, v in options.items() if v) + ".")


@dataclass
class Page:
    """A report that will have so many `clips`. With ``bars=False`` they are shown uncropped."""

    title: str
    clips: int
    bars: bool = True
    room: int = field(default=MOST_BYTES * 5 // 6, init=False)
    players: dict[str, str] = field(default_factory=dict, init=False)

    def figure(
        self,
        video: Video,
        caption: str,
        span: tuple[float, float] | None = None,
        evidence: Evidence | None = None,
        more: str = "",
    ) -> str:
        """A clip of a video or of a `span` of it, with its caption, evidence and `more` HTML.

        The span's seconds count from the first frame. Of a long one, the weightiest part plays.
        """
        player = note = shown = ""
        try:
            start, end = span or (0.0, video.seconds)
            length = min(max(ALL_SECONDS / max(self.clips, 1), SHORTEST), LONGEST, end - start)
            if evidence and evidence.moments:
                start = float(
                    np.clip(sum(evidence.moments[0][:2]) / 2 - length / 2, start, end - length)
                )
            origin = video.start_time
            player = self._player(Span(video, start, start + length), evidence)
            note = f" Playing {clock(origin + start)} to {clock(origin + start + length)}."
            if not player:
                note = " There is no room in this page for its clip."
            shown = _evidence_html(evidence, origin, start) if evidence else ""
        except UnusableRecording:  # the caption gives the cause
            pass
        words = f"<figcaption>{escape(caption)}<small>{note}</small></figcaption>"
        return f"<figure>{player}{words}{more}{shown}</figure>"

    def _player(self, clip: Span, evidence: Evidence | None) -> str:
        if self.room <= 0:
            return ""
        if evidence and evidence.tracks:
            player = _video_html(clip, self.bars, evidence.tracks)
        elif (key := clip.digest()) in self.players:  # a training clip stands beside many mistakes
            player = self.players[key]
        else:
            player = self.players[key] = _video_html(clip, self.bars)
        self.room -= len(player)
        return player if self.room >= 0 else ""

    def write(self, path: Path, blocks: Iterable[str]) -> None:
        """Write the title and blocks of HTML, as many as fit."""
        check_report(path)
        style, script = (Path(__file__).with_name(f"playing.{kind}") for kind in ("css", "js"))
        parts = [
            f'{BEGINNING}<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width">',
            f'<link rel="icon" href="data:,">\n<title>{escape(self.title)}</title>',
            f"<style>\n{style.read_text('utf-8')}</style>\n<h1>{escape(self.title)}</h1>",
        ]
        size = 0
        for block in blocks:
            if (size := size + len(block.encode(errors="backslashreplace")) + 1) > MOST_BYTES:
                parts.append(paragraph("There is no room in this page for the rest."))
                break
            parts.append(block)
        parts.append(f"<script>\n{script.read_text('utf-8')}</script>\n</html>\n")
        write_text(path, "\n".join(parts))


def _video_html(clip: Span, bars: bool, tracks: Tracks | None = None) -> str:
    frames = list(conform(clip, SIDE, FPS, bars=bars))
    if not frames:
        raise UnusableRecording("it has no frames")
    if tracks:
        frames = list(_with_tracks(frames, tracks, clip.start))
    write_video(film := io.BytesIO(), frames, FPS, crf=30, preset="veryfast")
    still = cv2.cvtColor(frames[len(frames) // 2], cv2.COLOR_RGB2BGR)
    poster = cv2.imencode(".jpg", still, [cv2.IMWRITE_JPEG_QUALITY, 50])[1].tobytes()
    return (
        '<video controls loop muted playsinline preload="none" '
        f'poster="data:image/jpeg;base64,{base64.b64encode(poster).decode()}" '
        f'src="data:video/mp4;base64,{base64.b64encode(film.getvalue()).decode()}"></video>'
    )


def _with_tracks(frames: list[np.ndarray], tracks: Tracks, start: float) -> Iterator[np.ndarray]:
    """Each frame with some of the tracks that are under way, as far as they have come."""
    for index, frame in enumerate(frames):
        reached = (tracks.seconds <= start + (index + 0.5) / FPS).sum(axis=1)
        live = np.flatnonzero((reached > 1) & (reached < tracks.seconds.shape[1]))
        live = live[live % (len(live) // MOST_TRACKS + 1) == 0]
        lines = [np.rint(16 * SIDE * tracks.points[k, : reached[k]]).astype(np.int32) for k in live]
        yield cv2.polylines(frame.copy(), lines, False, YELLOW, 1, cv2.LINE_AA, shift=4)


def _evidence_html(evidence: Evidence, origin: float, start: float) -> str:
    """Which part, when and where, for a clip that begins at second `start` of its recording."""
    largest = max(map(abs, evidence.parts.values())) or 1.0
    rows = "".join(
        f'<tr><th>{escape(name)}</th><td>{share:+.2f}</td><td class="share">'
        f'<div style="width: {100 * max(share, 0) / largest:.0f}%"></div></td></tr>'
        for name, share in sorted(evidence.parts.items(), key=lambda part: -part[1])
    )
    blocks = [f'<table class="parts"><caption>What each part gave</caption>{rows}</table>']
    if not evidence.moments:
        return f"{blocks[0]}<small>This method's features do not say where or when.</small>"
    best = evidence.moments[0]
    for moment in sorted(evidence.moments):
        words = (
            f"{clock(origin + moment.start)} to {clock(origin + moment.end)}: {moment.loss:+.2f}"
        )
        height = 100 * max(moment.loss, 0) / max(best.loss, 1e-9)
        blocks.append(
            f'<button data-seek="{moment.start - start:.2f}" title="{words}" aria-label="{words}">'
            f'<span style="height: {height:.0f}%"></span></button>'
        )
    when = f"{clock(origin + best.start)} to {clock(origin + best.end)} carried most."
    when = when if best.loss > 0 else "No one moment carried it."
    drawn = evidence.tracks and len(evidence.tracks.points)
    where = " The yellow tracks are those that carried most." if drawn else ""
    return (
        f'{blocks[0]}<div class="moments">{"".join(blocks[1:])}</div>'
        f"<small>What the score loses without each moment. {when}{where}</small>"
    )

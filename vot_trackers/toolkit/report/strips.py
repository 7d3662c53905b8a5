"""The overlap strips of the HTML report as SVG. There is one for each sequence, and Matplotlib would take minutes."""

import textwrap
from html import escape

import numpy as np
from matplotlib.ticker import MaxNLocator

from vot_trackers.toolkit.report.figures import Timeline

_LEFT, _WIDTH, _ROW, _STRIP = 190, 640, 40, 34  # pixels


def timeline(drawing: Timeline) -> str:
    looks, overlaps, failures = drawing.looks, drawing.overlaps, drawing.failures
    count, bottom = overlaps.shape[1], _ROW * len(looks)
    places = _LEFT + _WIDTH * np.arange(1, count + 1) / (count + 1)
    parts = []
    for tick in MaxNLocator(8, integer=True, steps=[1, 2, 5, 10]).tick_values(0, count):
        if 0 <= tick <= count:
            x = _LEFT + _WIDTH * tick / (count + 1)
            parts.append(f'<path d="M{x:.0f} 0V{bottom}" stroke="#e4e4e4"/>{_text(x, bottom + 14, f"{tick:.0f}")}')
    parts.append(_text(_LEFT + _WIDTH / 2, bottom + 32, "Frame"))
    for row, (look, overlap, failed) in enumerate(zip(looks, overlaps, failures, strict=True)):
        top, lines = row * _ROW + 2, textwrap.wrap(look.label, 30)[:3]
        foot = top + _STRIP
        parts += [_text(_LEFT - 8, top + 28 + 13 * n - 6.5 * len(lines), line, "end") for n, line in enumerate(lines)]
        parts.append(f'<path d="M{_LEFT} {top}h{_WIDTH}V{foot}H{_LEFT}z" fill="{look.colour}" opacity=".08"/>')
        parts.append(f'<path d="{_line(places, foot - _STRIP * overlap)}" fill="none" stroke="{look.colour}"/>')
        if crosses := "".join(f"M{x - 4:.0f} {foot - 4}l8 8m0-8l-8 8" for x in places[failed]):
            parts.append(f'<path d="{crosses}" stroke="black" stroke-width="2.5"/>')
    width, height = _LEFT + _WIDTH + 20, bottom + 38
    return f'<svg width="{width}" viewBox="0 0 {width} {height}" font-size="12" role="img">{"".join(parts)}</svg>'


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(text)}</text>'


def _line(xs: np.ndarray, ys: np.ndarray) -> str:
    """A path that breaks at NaN. Of the frames that share a pixel, it takes the lowest overlap."""
    starts = np.unique(xs.round(), return_index=True)[1]
    xs, ys = xs[starts], np.fmax.reduceat(ys, starts)
    known = np.isfinite(ys)
    moves = np.where(np.r_[False, known[:-1]], " ", "M")[known]
    return "".join(map("{}{:.0f},{:.1f}".format, moves.tolist(), xs[known].tolist(), ys[known].tolist()))

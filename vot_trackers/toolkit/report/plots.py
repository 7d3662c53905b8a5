"""The figures of an evaluation, with their captions. Each ranks the trackers by its own measure."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from vot_trackers.toolkit.analyses import methods, official, onepass
from vot_trackers.toolkit.analyses.methods import Entry, Evaluation
from vot_trackers.toolkit.report import figures, strips
from vot_trackers.toolkit.report.charts import Chart
from vot_trackers.toolkit.report.looks import Look, Palette

PRINTED_TIMELINES = 30  # With more sequences than this, the overlap strips appear on the page alone.
_SPOKES = 3  # the fewest that make a radar chart


class _Curve(NamedTuple):
    """A measure that is read from a curve."""

    name: str
    titles: tuple[str, str]
    x: np.ndarray
    caption: str
    marked: tuple[float, float] | None = None
    crowded: bool = False


def _success(thresholds: Sequence[float] | np.ndarray) -> _Curve:
    caption = "Success curves: the share of frames with overlap above each threshold. The legend gives their areas."
    return _Curve("success", ("Overlap threshold", "Success rate"), np.array(thresholds), caption)


def _precision(pixels: int) -> _Curve:
    caption = (
        "Precision curves: the share of frames whose centre is within each distance of the true one. The legend gives "
        f"the share at {pixels} pixels."
    )
    titles = "Location error threshold (pixels)", "Precision"
    return _Curve("precision", titles, onepass.DISTANCES, caption, (pixels, pixels))


def _normalised_precision(at: int | None) -> _Curve:
    caption = "Precision curves with distances as shares of the true box's sides. The legend gives "
    caption += f"the share at {at / 100:g}." if at else "their means."
    titles = "Location error threshold (box sides)", "Normalised precision"
    return _Curve("normalised_precision", titles, official.SHARES, caption, (at / 100, at / 100) if at else None)


@dataclass(frozen=True)
class Plots:
    evaluation: Evaluation
    palette: Palette

    def overall(self) -> list[Chart]:
        match self.evaluation.method:
            case methods.Supervised() as method:
                return self._supervised(method)
            case methods.MultiStart() as method:
                return self._multistart(method)
            case methods.LongTerm():
                return [self._longterm()]
            case methods.Official() as method:
                rules = method.benchmark.rules
                kinds = [_success(rules.overlaps), _precision(rules.pixels), _normalised_precision(rules.normalised_at)]
                return [self._official(kind, method.benchmark.title) for kind in kinds if kind.name in rules.measures]
        return [
            self._curves(_success(onepass.OVERLAPS), lambda e: (e.value("auc"), e.scores.success_curve)),
            self._curves(_precision(onepass.PRECISION_AT), lambda e: (e.value("precision"), e.scores.precision_curve)),
        ]

    def by_attribute(self) -> list[Chart]:
        method, first = self.evaluation.method, self.evaluation.entries[0].scores
        if isinstance(method, methods.Supervised):
            return self._radar("accuracy", "tag", list(first.tags), lambda entry, tag: entry.scores.tags[tag].accuracy)
        if not isinstance(method, methods.Official):
            return []
        kinds, charts = (_success(method.benchmark.rules.overlaps), _precision(method.benchmark.rules.pixels)), []
        for kind in kinds:
            charts += self._radar(kind.name, "attribute", list(first.attributes), partial(_attribute_value, kind.name))
        for name, group in first.attributes.items():
            title = f"{name[:1].upper()}{name[1:]} ({group.sequences} sequence{'s' * (group.sequences > 1)})"
            charts += [self._official(kind, title, name) for kind in kinds]
        return charts

    def intervals(self) -> list[Chart]:
        if self.evaluation.method.headline != "eao":
            return []
        shown = self._best("eao")
        values = {look: (entry.value("eao"), span) for look, entry in shown.items() if (span := entry.interval("eao"))}
        caption = "EAO with its 95% interval. To compare a tracker with the best, use the paired gap in the table."
        return [Chart("eao_intervals", caption + self._cut(shown), figures.Intervals(self._eao_title(), values))]

    def timelines(self) -> list[Chart]:
        method, truths, charts = self.evaluation.method, self.evaluation.truths, []
        shown = self._best(method.headline, crowded=True)
        crosses = isinstance(method, methods.Supervised | methods.MultiStart)
        which = "the run from the first anchor" if isinstance(method, methods.MultiStart) else "the first repetition"
        for index, truth in enumerate(truths):
            overlaps, failed = np.full((len(shown), len(truth)), np.nan), np.zeros((len(shown), len(truth)), bool)
            for row, entry in enumerate(shown.values()):
                run = entry.runs[index][0]
                frames = slice(None) if run.frames is None else run.frames
                overlaps[row, frames], failed[row, frames] = method.course(run, truth)
            caption = f"Overlap on {truth.name} in {which}, from 0 at a strip's foot to 1 at its top."
            caption += " A cross marks a failure." * crosses
            caption += f" In a gap, the target is absent or the tracker is not running.{self._cut(shown)}"
            drawing = figures.Timeline(truth.name, list(shown), overlaps, failed & crosses)
            name, printed = f"overlap_{index + 1:03d}_{truth.name}", len(truths) <= PRINTED_TIMELINES
            charts.append(Chart(name, caption, drawing, truth.name, partial(strips.timeline, drawing), printed))
        return charts

    def _best(self, key: str, crowded: bool = False) -> dict[Look, Entry]:
        return self.palette.best(self.evaluation.entries, lambda entry: entry.value(key), crowded)

    def _cut(self, shown: dict[Look, Entry]) -> str:
        total = len(self.evaluation.entries)
        return f" It shows {len(shown)} of the {total} trackers." * (len(shown) < total)

    def _eao_title(self) -> str:
        method = self.evaluation.method
        assert isinstance(method, methods.Supervised | methods.MultiStart)
        return "EAO ({} to {} frames)".format(*method.lengths(self.evaluation.truths))

    def _curves(self, kind: _Curve, read: Callable[[Entry], tuple[float, list[float]]], title: str = "") -> Chart:
        """`read` gives a tracker's score and curve."""
        shown = self.palette.best(self.evaluation.entries, lambda entry: read(entry)[0], kind.crowded)
        scores = {look: read(entry)[0] for look, entry in shown.items()}
        curves = {look: read(entry)[1] for look, entry in shown.items()}
        drawing = figures.Curves(kind.titles, kind.x, curves, scores, kind.marked, title)
        return Chart(kind.name, kind.caption + self._cut(shown), drawing)

    def _official(self, kind: _Curve, title: str, attribute: str | None = None) -> Chart:
        def read(entry: Entry) -> tuple[float, list[float]]:
            part = entry.scores if attribute is None else entry.scores.attributes[attribute]
            return part.values[kind.name], part.curves[kind.name]

        if attribute is None:
            return self._curves(kind, read, title)
        caption = f"{kind.name.capitalize()} on the sequences with the attribute {attribute}."
        return self._curves(kind._replace(name=f"{kind.name}_{attribute}", caption=caption, crowded=True), read, title)

    def _radar(self, key: str, kind: str, names: list[str], read: Callable[[Entry, str], float | None]) -> list[Chart]:
        shown = self._best(key, crowded=True)
        values = {look: [read(entry, name) for name in names] for look, entry in shown.items()}
        scores, title = {look: entry.value(key) for look, entry in shown.items()}, f"{key.capitalize()} per {kind}"
        caption = f"{title}. The scale need not start at 0. The legend gives the {key} on all sequences."
        chart = Chart(f"radar_{key}", caption + self._cut(shown), figures.Radar(title, names, values, scores))
        return [chart] * (len(names) >= _SPOKES)

    def _points(self, name: str, caption: str, titles: tuple[str, str], keys: tuple[str, str]) -> Chart:
        shown = self._best("eao")
        points = {look: (entry.value(keys[0]), entry.value(keys[1])) for look, entry in shown.items()}
        drawing = figures.Points(titles, points, "ranks" if name == "ranks" else "shares")
        return Chart(name, f"{caption} The best trackers are at top right.{self._cut(shown)}", drawing)

    def _supervised(self, method: methods.Supervised) -> list[Chart]:
        frames = f"{method.sensitivity:g}"
        return [
            self._points(
                "ranks",
                "Accuracy and robustness ranks, as means over sequences.",
                ("Robustness rank", "Accuracy rank"),
                ("robustness_rank", "accuracy_rank"),
            ),
            self._eao_curves(lambda entry: entry.scores.eao_curve, method.lengths(self.evaluation.truths)),
            *self._speed(),
            self._points(
                "accuracy_robustness",
                f"Raw accuracy and robustness. Reliability is exp(-{frames} x failures per frame), the chance of "
                f"holding the target for {frames} frames.",
                (f"Robustness (reliability over {frames} frames)", "Accuracy"),
                ("reliability", "accuracy"),
            ),
        ]

    def _multistart(self, method: methods.MultiStart) -> list[Chart]:
        titles, keys = ("Robustness", "Accuracy"), ("robustness", "accuracy")
        return [
            self._points("accuracy_robustness", "Accuracy and robustness.", titles, keys),
            self._eao_curves(lambda entry: entry.scores.curves["eao"], method.lengths(self.evaluation.truths)),
            *self._speed(),
        ]

    def _eao_curves(self, curve: Callable[[Entry], list[float]], span: tuple[int, int]) -> Chart:
        lengths = np.arange(1, max(span[1], *(len(curve(entry)) for entry in self.evaluation.entries)) + 1)
        caption = (
            "Expected overlap on a sequence of each length, without restarts. EAO, in the legend, is a curve's mean "
            f"over the marked lengths, {span[0]} to {span[1]}."
        )
        kind = _Curve("eao_curves", ("Sequence length (frames)", "Expected overlap"), lengths, caption, span)
        return self._curves(kind, lambda entry: (entry.value("eao"), curve(entry)))

    def _speed(self) -> list[Chart]:
        """In EFO; in frames per second only if no result holds a reference time."""
        shown = self._best("eao")
        unit = "EFO" if any(entry.value("efo") for entry in shown.values()) else "fps"
        points = {look: (speed, e.value("eao")) for look, e in shown.items() if (speed := e.value(unit.lower()))}
        caption = f"EAO against speed, on a logarithmic axis. The best trackers are at top right.{self._cut(shown)}"
        if unit == "EFO":
            caption += " At 1 EFO, a frame takes as long as the reference filter did on the same machine."
        if absent := [look.label for look in shown if look not in points]:
            caption += f" Not shown, for lack of stored times: {', '.join(absent)}."
        drawing = figures.Points((f"Speed ({unit})", self._eao_title()), points, "speed")
        return [Chart("eao_speed", caption, drawing)] if points else []

    def _longterm(self) -> Chart:
        shown = self._best("f_score")
        curves = {look: (e.scores.curves["recall"], e.scores.curves["precision"]) for look, e in shown.items()}
        scores = {look: entry.value("f_score") for look, entry in shown.items()}
        caption = "Precision against recall as the threshold of confidence falls. The legend gives the best F-score."
        drawing = figures.TradeOff(("Tracking recall", "Tracking precision"), curves, scores)
        return Chart("precision_recall", caption + self._cut(shown), drawing)


def _attribute_value(key: str, entry: Entry, attribute: str) -> float | None:
    value: float | None = entry.scores.attributes[attribute].values[key]
    return value

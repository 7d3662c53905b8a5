"""The report element `benchmark_report`, which `config.yaml` lists under `report: index:`.

The toolkit lets an element choose the content but not the writer, and its own writers print a file name for a
caption, hold no table but trackers by measures, and put names into LaTeX unescaped. So the element routes the
toolkit's two document writers through `_Writer`, which leaves every item that is not ours to them.

Every workspace loads every registered element, so what is slow to import waits until a report is made.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from attributee import Integer, Map, String
from vot import get_logger
from vot.report import Plot, Report
from vot.tracker import Tracker

from vot_trackers.atomic import write_whole
from vot_trackers.errors import InputError
from vot_trackers.toolkit import compat, releases
from vot_trackers.toolkit.report.settings import Settings

if TYPE_CHECKING:
    from vot_trackers.toolkit.report.charts import Chart
    from vot_trackers.toolkit.report.looks import Palette

ANNEX = "toolkit"


class BenchmarkReport(Report):
    top = Integer(default=None, description="How many trackers a figure shows, the best by its own measure")
    highlight = String(default=None, description="A tracker that is always shown, and drawn in bold")
    colours = Map(String(), default={}, description="A colour for each of some trackers")

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.settings = Settings(self.top, self.highlight, dict(self.colours))

    async def generate(self, experiments: Any, trackers: list[Tracker], sequences: Any) -> dict[str, list[Any]]:
        from vot_trackers.toolkit.plugins import labels
        from vot_trackers.toolkit.report.charts import Chart
        from vot_trackers.toolkit.report.content import section
        from vot_trackers.toolkit.report.summary import evaluations
        from vot_trackers.toolkit.report.tables import left_out

        experiments, sections = list(experiments), dict[str, list[Any]]()
        found = evaluations(experiments, trackers, sequences)
        for evaluation in found.values():
            for line in left_out(evaluation):
                get_logger().warning("%s", line)
        if not any(evaluation.entries for evaluation in found.values()):
            raise InputError("nothing to report: no tracker has complete results in the selected experiments")
        for name in self.settings.unknown(labels(trackers)):
            get_logger().warning("%s is to be highlighted or coloured, but is not in this report", name)
        results = compat.results_folder(experiments[0], trackers[0], next(iter(sequences))).parents[2]
        palette = stored_palette(results, trackers, self.settings)
        for name, evaluation in found.items():
            items = section(evaluation, palette)
            sections[name] = [_Plot(item) if isinstance(item, Chart) and item.printed else item for item in items]
        for kind in ("html", "latex"):
            compat.wrap_document_writer(kind, partial(_Writer, kind=kind))
        return sections


def stored_palette(results: Path, trackers: Iterable[Tracker], settings: Settings) -> "Palette":
    """All trackers with results in a workspace take part, so that a tracker's look does not depend on the selection."""
    from vot_trackers.toolkit.report.looks import Palette

    stored = [folder.name for folder in results.glob("[!.]*") if folder.is_dir()]
    return Palette([*stored, *(tracker.reference for tracker in trackers)], settings)


def elements(workspace: Any) -> list[BenchmarkReport]:
    return [element for element in workspace.report.index if isinstance(element, BenchmarkReport)]


class _Plot(Plot):
    """A chart as the toolkit's plots format takes it. That format asks for no CSV, so one is put beside the PDF."""

    def __init__(self, chart: "Chart") -> None:
        from vot_trackers.toolkit.report.sheets import file_name

        self.chart, self._identifier = chart, file_name(chart.name)

    def save(self, output: IO[bytes], fmt: str) -> None:
        output.write(self.chart.rendered(fmt.lower()))
        if fmt.lower() == "pdf":
            write_whole(Path(output.name).with_suffix(".csv"), self.chart.rendered("csv"))


@dataclass(frozen=True)
class _Writer:
    stock: Callable[..., None]
    kind: str  # the module that writes our items

    def __call__(self, trackers: Any, sequences: Any, reports: dict[str, list], storage: Any, metadata: dict) -> None:
        from vot_trackers.toolkit.report.document import Document, Item

        reports = {key: [i.chart if isinstance(i, _Plot) else i for i in items] for key, items in reports.items()}
        ours = {key: kept for key, items in reports.items() if (kept := [i for i in items if isinstance(i, Item)])}
        other = {key: kept for key, items in reports.items() if (kept := [i for i in items if not isinstance(i, Item)])}
        if other or not ours:
            self.stock(trackers, sequences, other, storage.substorage(ANNEX) if ours else storage, metadata=metadata)
        if ours:
            document = Document(metadata["Stack"], ours, ANNEX if other else None, releases.installed())
            import_module(f"{__package__}.{self.kind}").write(document, Path(storage.base))

"""The report element `benchmark_report`, which `config.yaml` lists under `report: index:`.

The toolkit lets an element choose the content but not the writer, and its own writers print a file name for a
caption, hold no table but trackers by measures, and put names into LaTeX unescaped. So the element routes the
toolkit's two document writers through `_Writer`, which leaves every item that is not ours to them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from vot import get_logger
from vot.report import Report
from vot.tracker import Tracker

from vot_trackers.errors import InputError
from vot_trackers.toolkit import compat

ANNEX = "toolkit"


class BenchmarkReport(Report):
    async def generate(self, experiments: Any, trackers: list[Tracker], sequences: Any) -> dict[str, list[Any]]:
        # Every workspace loads every registered element, so what is slow to import waits until here.
        from vot_trackers.toolkit.plugins import evaluate, methods_for
        from vot_trackers.toolkit.report.content import section
        from vot_trackers.toolkit.report.tables import left_out

        numbers = {reference: n for n, reference in enumerate(sorted({tracker.reference for tracker in trackers}))}
        sections: dict[str, list[Any]] = {}
        scored = False
        for experiment in experiments:
            for index, method in enumerate(methods_for(experiment)):
                evaluation = evaluate(method, experiment, trackers, experiment.transform(sequences))
                for line in left_out(evaluation):
                    get_logger().warning("%s", line)
                scored = scored or bool(evaluation.entries)
                name = f"{experiment.identifier}-{index + 1}" if index else experiment.identifier
                sections[name] = section(evaluation, numbers)
        if not scored:
            raise InputError("nothing to report: no tracker has complete results in the selected experiments")
        for kind in ("html", "latex"):
            compat.wrap_document_writer(kind, partial(_Writer, kind=kind))
        return sections


@dataclass(frozen=True)
class _Writer:
    stock: Callable[..., None]
    kind: str  # the module that writes our items

    def __call__(self, trackers: Any, sequences: Any, reports: dict[str, list], storage: Any, metadata: dict) -> None:
        from vot_trackers.toolkit.report.document import Document, Item

        ours = {key: kept for key, items in reports.items() if (kept := [i for i in items if isinstance(i, Item)])}
        other = {key: kept for key, items in reports.items() if (kept := [i for i in items if not isinstance(i, Item)])}
        if other or not ours:
            self.stock(trackers, sequences, other, storage.substorage(ANNEX) if ours else storage, metadata=metadata)
        if ours:
            document = Document(metadata["Stack"], ours, ANNEX if other else None)
            import_module(f"{__package__}.{self.kind}").write(document, Path(storage.base))

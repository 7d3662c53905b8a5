"""The report of results that are in no workspace."""

from pathlib import Path

from vot_trackers.errors import InputError
from vot_trackers.toolkit.analyses import methods
from vot_trackers.toolkit.report import html
from vot_trackers.toolkit.report.content import section
from vot_trackers.toolkit.report.document import Chart, Document, file_name
from vot_trackers.toolkit.store.atomic import write_whole


def write_report(evaluation: methods.Evaluation, template: str, folder: Path) -> None:
    """The page and its tables, and each figure as PNG and PDF. The folder is new, empty or an earlier report."""
    page = folder / "report.html"
    if folder.exists() and any(folder.iterdir()) and not (page.is_file() and b"by vot-trackers" in page.read_bytes()):
        raise InputError(f"{folder} holds other files; give the report a folder of its own")
    numbers = {reference: n for n, reference in enumerate(sorted(entry.reference for entry in evaluation.entries))}
    items = section(evaluation, numbers)
    title = evaluation.method.benchmark.title if isinstance(evaluation.method, methods.Official) else template
    html.write(Document(title, {template: items}, None), folder)
    for chart in (item for item in items if isinstance(item, Chart)):
        for kind in ("png", "pdf"):
            write_whole(folder / f"{file_name(template)}_{chart.identifier}.{kind}", chart.rendered(kind))

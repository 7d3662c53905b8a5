"""The report of results that are in no workspace."""

from pathlib import Path

from vot_trackers.errors import InputError
from vot_trackers.toolkit.analyses import methods
from vot_trackers.toolkit.report import html
from vot_trackers.toolkit.report.content import section
from vot_trackers.toolkit.report.document import Document
from vot_trackers.toolkit.report.looks import Palette
from vot_trackers.toolkit.report.settings import Settings


def write_report(evaluation: methods.Evaluation, template: str, folder: Path, settings: Settings) -> None:
    """The page, its tables and its figures. The folder is new, empty or an earlier report."""
    page = folder / "report.html"
    if folder.exists() and any(folder.iterdir()) and not (page.is_file() and b"by vot-trackers" in page.read_bytes()):
        raise InputError(f"{folder} holds other files; give the report a folder of its own")
    settings.check({entry.reference: entry.label for entry in evaluation.entries})
    items = section(evaluation, Palette((entry.reference for entry in evaluation.entries), settings))
    title = evaluation.method.benchmark.title if isinstance(evaluation.method, methods.Official) else template
    html.write(Document(title, {template: items}, None), folder)

"""What a run leaves: the files of `vot analysis` and `vot report`, each whole or not at all."""

import asyncio
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from cachetools import LRUCache
from vot.analysis import AnalysisProcessor, process_stack_analyses
from vot.report import generate_document, generate_serialized
from vot.report.common import StackAnalysesPlots, StackAnalysesTable
from vot.tracker import Tracker
from vot.utilities import ThreadPoolExecutor
from vot.workspace import Workspace

from vot_trackers.errors import InputError
from vot_trackers.toolkit import compat
from vot_trackers.toolkit.report.plugin import BenchmarkReport, elements
from vot_trackers.toolkit.report.settings import Settings


def new_name() -> str:
    """To the microsecond, as the toolkit names them."""
    return f"{datetime.now():%Y-%m-%dT%H-%M-%S.%f}"


def write_analysis(workspace: Workspace, trackers: list[Tracker], name: str) -> Path:
    with ThreadPoolExecutor(1) as executor, AnalysisProcessor(executor, LRUCache(1000)):
        results = process_stack_analyses(workspace, trackers)
    if results is None:
        raise InputError("an analysis of the stack failed; `vot --debug analysis` shows why")
    path = Path(workspace.directory, "analysis", f"{name}.json")
    with _draft(path) as draft:
        storage = workspace.storage.substorage("analysis").substorage(draft.name)
        generate_serialized(trackers, workspace.dataset, results, storage, "json", name)
        (draft / path.name).rename(path)
    return path


def write_report(workspace: Workspace, trackers: list[Tracker], name: str, settings: Settings) -> Path:
    """Where `config.yaml` lists no elements, ours is joined by the toolkit's, which need analyses to show."""
    if not workspace.report.index:
        stock = [StackAnalysesTable(), StackAnalysesPlots()] if all(each.analyses for each in workspace.stack) else []
        compat.set_report_index(workspace, [BenchmarkReport(), *stock])
    for element in elements(workspace):
        element.settings = settings.over(element.settings)
    folder = Path(workspace.directory, "reports", name)
    asyncio.set_event_loop(asyncio.new_event_loop())  # The toolkit expects the thread to have one, now and later.
    with _draft(folder) as draft:
        generate_document(workspace, trackers, "html", draft.name)
        draft.rename(folder)
    return folder / "report.html"


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    """A hidden folder beside the path, to write in."""
    draft = path.with_name(f".{path.name}.part")
    try:
        draft.mkdir(parents=True)
        yield draft
    except OSError as error:
        raise OSError(error.errno, f"cannot write {path}: {error.strerror}; the results are kept") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)

"""Writing an export, and keeping it for the browser to fetch."""

import secrets
import shlex
import shutil
import tempfile
from pathlib import Path
from types import NoneType

from vot_trackers.errors import InputError
from vot_trackers.review.editor import Json, field
from vot_trackers.review.history import free_name
from vot_trackers.tracking.both_ways import BothWays
from vot_trackers.tracking.prompts import Prompt


class Downloads:
    """Exports are named after `stem`. A sequence is saved in the folder `home`, and the rest last until `close`."""

    def __init__(self, engine: BothWays, stem: str, home: Path) -> None:
        self.files: dict[str, Path] = {}  # by a random key
        self._engine, self._stem, self._home = engine, stem, home
        self._folder = tempfile.TemporaryDirectory(prefix="vot-trackers-", ignore_cleanup_errors=True)

    def close(self) -> None:
        self._folder.cleanup()

    def write(self, prompts: list[Prompt], request: Json) -> Json:
        """Once the engine has computed the prompts. As with `track`, damaged footage gives the frames before it."""
        from vot_trackers.tracking.exports import EXPORTS, export  # The first frame need not wait for these.

        if (kind := field(request, "kind", str)) not in EXPORTS:
            raise InputError(f"there is no export {kind!r}; the choices are {', '.join(EXPORTS)}")
        columns = [str(name) for name in field(request, "columns", list, NoneType) or ()]
        scale, key = field(request, "scale", int, float, NoneType), secrets.token_hex(8)
        folder = self._home if kind == "sequence" else Path(self._folder.name, key)
        folder.mkdir(parents=True, exist_ok=True)
        path, answer = free_name(folder / f"{self._stem}-{kind}{EXPORTS[kind]}"), {}
        try:
            export(self._engine, prompts, kind, path, columns=columns, scale=scale)
        except InputError as error:
            if not path.exists():
                raise
            answer["notice"] = f"It ends early: {error}"
        if kind == "sequence":
            command = f"vot-trackers workspace ranking --data {shlex.quote(str(path))}"
            return {**answer, "folder": str(path), "command": command}
        if path.is_dir():
            archive = shutil.make_archive(str(path), "zip", folder, path.name)
            shutil.rmtree(path)
            path = Path(archive)
        self.files[key] = path
        return {**answer, "download": f"downloads/{key}", "name": path.name}

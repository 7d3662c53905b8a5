"""Digests of files and code.

That of code covers a module, all that it imports, and the weights that they name. Comments and layout do not count.
"""

import ast
import hashlib
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

from vot_trackers import catalog
from vot_trackers.datasets.digests import digest
from vot_trackers.resources import MODELS

_PACKAGE = Path(catalog.__file__).parent
# These name every tracker and the release. Of the catalog, one recipe counts.
_INDEXES = "vot_trackers", "vot_trackers.catalog"
# Of the files that a user's code names, only these count: others may be logs that it writes.
_WEIGHTS = {".onnx", ".npy", ".npz", ".pt", ".pth", ".pkl", ".safetensors"}
_FILE_NAME = re.compile(r"[\w./ -]{1,100}\.\w{1,12}")


def digest_files(paths: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]


def digest_code(*modules: str) -> str:
    """Of modules of this package."""
    return _digest(_reached(modules, []))


def digest_tracker(name: str) -> str:
    return _digest(tracker_files(name), _recipe(name).shape)


def tracker_files(name: str) -> set[Path]:
    """The source and weights that the TraX process of one of our trackers runs."""
    return _reached([f"vot_trackers.entry.{name.lower()}", *(module for _, module in _recipe(name).imports)], [])


def digest_class(module: str, folders: list[Path]) -> str:
    """Of a user's module or file, with what it imports from the same folders. Installed packages are not followed."""
    if module.endswith(".py"):
        files = [folder / Path(module).expanduser() for folder in folders]
        module, folders = Path(module).stem, [*(file.parent for file in files if file.is_file()), *folders]
    return _digest(_reached([module], folders))


class _Code:
    """What a syntax tree says and names."""

    def __init__(self, tree: ast.AST) -> None:
        # Leading dots and name of each module that may be meant, wherever the statement stands.
        self.imports: list[tuple[int, str]] = []
        self.file_names: list[str] = []
        self.shape = digest(self._plain(tree))

    def _plain(self, node: Any) -> Any:
        """The tree without docstrings, and without the empty parts in which Python's releases differ."""
        if isinstance(node, list):
            return [self._plain(item) for item in node if not _says_nothing(item, node)]
        if not isinstance(node, ast.AST):
            return node
        if isinstance(node, ast.Name):
            return node.id
        if isinstance(node, ast.Constant):
            if isinstance(node.value, str) and _FILE_NAME.fullmatch(node.value):
                self.file_names.append(node.value)
            return {"constant": ascii(node.value)}
        if isinstance(node, ast.Import):
            self.imports += [(0, alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            self.imports += [(node.level, f"{node.module or ''}.{alias.name}".lstrip(".")) for alias in node.names]
        return {"": type(node).__name__} | {key: self._plain(value) for key, value in ast.iter_fields(node) if value}


def _says_nothing(item: Any, siblings: list) -> bool:
    if isinstance(item, ast.Constant) and item.value == "":
        return any(isinstance(sibling, ast.FormattedValue) for sibling in siblings)
    return isinstance(item, ast.Expr) and isinstance(item.value, ast.Constant)


@lru_cache(maxsize=256)
def _code(source: bytes, function: str | None = None) -> _Code:
    """Of a file, or of one function in it. A user's file that this Python cannot parse counts by its bytes."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return _Code(ast.Constant(source))
    return _Code(next(node for node in tree.body if getattr(node, "name", "") == function) if function else tree)


def _recipe(name: str) -> _Code:
    return _code((_PACKAGE / "catalog.py").read_bytes(), catalog.recipe(name).__name__)


def _reached(modules: Iterable[str], folders: list[Path]) -> set[Path]:
    """The files of these modules, of their parents and of all that those import, with the weights that they name."""
    pending, seen, files = list(modules), {"", *_INDEXES}, set()
    while pending:
        if (module := pending.pop()) in seen:
            continue
        seen.add(module)
        pending.append(parent := module.rpartition(".")[0])
        if file := _source(module, folders):
            code, package = _code(file.read_bytes()), module if file.name == "__init__.py" else parent
            for dots, name in code.imports:
                pending.append(f"{package.rsplit('.', dots - 1)[0]}.{name}".lstrip(".") if dots else name)
            files |= {file, *_weights(code.file_names, file)}
    return files


def _source(module: str, folders: list[Path]) -> Path | None:
    ours = module.partition(".")[0] == _PACKAGE.name
    places = (folder.joinpath(*module.split(".")) for folder in ([_PACKAGE.parent] if ours else folders))
    return next((file for p in places for file in (p / "__init__.py", p.with_suffix(".py")) if file.is_file()), None)


def _weights(names: list[str], source: Path) -> list[Path]:
    """Those of these files that lie beside the source or, for our own code, in `models/`."""
    if _PACKAGE in source.parents:
        return [file for name in names for file in (source.parent / name, MODELS / name) if file.is_file()]
    return [file for name in names if (file := source.parent / name).suffix in _WEIGHTS and file.is_file()]


def _digest(files: Iterable[Path], *shapes: str) -> str:
    contents = [_code(file.read_bytes()).shape if file.suffix == ".py" else digest_files([file]) for file in files]
    return digest(sorted([*contents, *shapes]))

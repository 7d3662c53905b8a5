"""Digests of values, files and code.

That of code covers a module, all that it imports, and the weights that they name. Comments and layout do not count.
"""

import ast
import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from vot_trackers import catalog
from vot_trackers.resources import MODELS

_PACKAGE = Path(catalog.__file__).parent
# These name every tracker and the release. Of the catalog, one recipe counts.
_INDEXES = {_PACKAGE / "__init__.py", _PACKAGE / "catalog.py"}
# Of the files that a user's code names, only these count: others may be logs that it writes.
_WEIGHTS = {".onnx", ".npy", ".npz", ".pt", ".pth", ".pkl", ".safetensors"}
_FILE_NAME = re.compile(r"[\w./ -]{1,100}\.\w{1,12}")


def digest(value: object) -> str:
    """Of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def digest_files(paths: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]


def digest_code(*modules: str) -> str:
    """Of modules of this package."""
    return _digest(_reached(modules, []))


def digest_tracker(name: str) -> str:
    return _digest(tracker_files(name), _recipe(name))


def tracker_files(name: str) -> set[Path]:
    """The source and weights that the TraX process of one of our trackers runs."""
    modules = [f"vot_trackers.entry.{name.lower()}", *_imports(_recipe(name), "vot_trackers")]
    return _reached(modules, [])


def digest_class(module: str, folders: list[Path]) -> str:
    """Of a user's module or file, with what it imports from the same folders. Installed packages are not followed."""
    if module.endswith(".py"):
        files = [folder / Path(module).expanduser() for folder in folders]
        module, folders = Path(module).stem, [*(file.parent for file in files if file.is_file()), *folders]
    return _digest(_reached([module], folders))


def _reached(modules: Iterable[str], folders: list[Path]) -> set[Path]:
    pending, seen, files = list(modules), set(), set()
    while pending:
        if (module := pending.pop()) in seen or not module:
            continue
        seen.add(module)
        parent = module.rpartition(".")[0]
        pending.append(parent)
        if (file := _source(module, folders)) and file not in _INDEXES:
            tree = _tree(file.read_bytes())
            pending += _imports(tree, module if file.name == "__init__.py" else parent)
            files |= {file, *_named_files(tree, file)}
    return files


def _source(module: str, folders: list[Path]) -> Path | None:
    ours = module.partition(".")[0] == _PACKAGE.name
    places = (folder.joinpath(*module.split(".")) for folder in ([_PACKAGE.parent] if ours else folders))
    return next((file for p in places for file in (p / "__init__.py", p.with_suffix(".py")) if file.is_file()), None)


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    """The modules that may be meant, wherever the statement stands. A module brings its parents."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package.rsplit(".", node.level - 1)[0] if node.level else ""
            yield from (".".join(filter(None, (base, node.module, alias.name))) for alias in node.names)


def _named_files(tree: ast.AST, source: Path) -> Iterator[Path]:
    """Data beside the source or in `models/`, whose name the code holds as one string."""
    ours = _PACKAGE in source.parents
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and _FILE_NAME.fullmatch(node.value):
            for file in (source.parent / node.value, MODELS / node.value):
                if (ours or (file.suffix in _WEIGHTS and MODELS not in file.parents)) and file.is_file():
                    yield file


def _recipe(name: str) -> ast.AST:
    tree, wanted = _tree(Path(catalog.__file__).read_bytes()), catalog.recipe(name).__name__
    return next(node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef) and node.name == wanted)


@lru_cache(maxsize=256)
def _tree(source: bytes) -> ast.AST:
    """A user's file that this Python cannot parse counts by its bytes."""
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError):
        return ast.Constant(source)


def _digest(files: Iterable[Path], *trees: ast.AST) -> str:
    contents = [_shape(_tree(file.read_bytes())) if file.suffix == ".py" else digest_files([file]) for file in files]
    return digest(sorted([*contents, *map(_shape, trees)]))


@lru_cache(maxsize=256)
def _shape(tree: ast.AST) -> str:
    return repr(_plain(tree))


def _plain(node: Any) -> Any:
    """The tree without docstrings, and without the empty parts in which Python's releases differ."""
    if isinstance(node, list):
        return [_plain(item) for item in node if not _says_nothing(item, node)]
    if isinstance(node, ast.Constant):
        return repr(node.value)
    if isinstance(node, ast.AST):
        parts = {key: plain for key, value in ast.iter_fields(node) if (plain := _plain(value)) not in (None, [])}
        return type(node).__name__, parts
    return node


def _says_nothing(item: Any, siblings: list) -> bool:
    if isinstance(item, ast.Constant) and item.value == "":
        return any(isinstance(sibling, ast.FormattedValue) for sibling in siblings)
    return isinstance(item, ast.Expr) and isinstance(item.value, ast.Constant)

"""The one-pass benchmarks. To add one, add a file here that defines `BENCHMARK`, and a template of its name."""

import pkgutil
from importlib import import_module

from vot_trackers.datasets.benchmark import Benchmark

_FOUND = (import_module(f"{__name__}.{module.name}").BENCHMARK for module in pkgutil.iter_modules(__path__))
BENCHMARKS: dict[str, Benchmark] = {benchmark.name: benchmark for benchmark in _FOUND}

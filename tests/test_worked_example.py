"""docs/example.md, step by step, on a small synthetic set in PTB-TIR's layout."""

import re
import shlex
from pathlib import Path

from tests.support.benchmarks import write_set
from vot_trackers.cli import main

PAGE = (Path(__file__).parents[1] / "docs" / "example.md").read_text("utf-8")


def test_the_example_gives_its_figures_and_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_set(tmp_path / "PTB-TIR", "ptb-tir")
    for language, text in re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL):
        if language == "sh":
            for program, *words in map(shlex.split, text.splitlines()):
                assert (program, main(words)) == ("vot-trackers", 0)
        elif language != "latex":
            with open({"python": "ptb/matcher.py", "ini": "ptb/trackers.ini"}[language], "a") as file:
                file.write(f"\n{text}")
    (report,) = tmp_path.glob("ptb/reports/*")
    named = re.findall(r"`((?:tables/)?baseline_\S+)`", PAGE)
    assert len(named) == 4 and all((report / name).stat().st_size for name in named)
    assert Path("strip.pdf").read_bytes().startswith(b"%PDF")
    assert "{Matcher} & {1.000} & " in Path("results.tex").read_text().replace(r"\textbf", "")
    assert re.search(r"<text[^>]*(700|bold)[^>]*>Matcher \[0.952\]", (report / "report.html").read_text("utf-8"))

"""The report as `report.tex` with a PDF per figure. Writing it needs no TeX installation."""

from pathlib import Path

from vot_trackers.atomic import write_whole
from vot_trackers.toolkit.report.charts import Chart
from vot_trackers.toolkit.report.document import Document, Gallery, Heading, Notice
from vot_trackers.toolkit.report.sheets import file_name
from vot_trackers.toolkit.report.tables import Cell, Table
from vot_trackers.toolkit.report.tex import UNKNOWN_LETTERS, column_groups, escaped, head_row

TRACKERS_PER_TABLE = 13  # columns that fit the page
_FIGURES, _END = r"{\raggedright\lineskip=12pt\medskip ", r"\par}"  # around figures that flow in two columns
PREAMBLE = r"""\documentclass[a4paper]{article}
\usepackage[margin=18mm]{geometry}
\usepackage{array,booktabs,caption,graphicx,iftex,longtable,xcolor}
\ifPDFTeX\IfFileExists{lmodern.sty}{\usepackage[T1]{fontenc}\usepackage{lmodern}}{}\fi
\captionsetup{font=small,labelfont=bf}
\setlength{\LTcapwidth}{\textwidth}
\setlength{\tabcolsep}{4pt}
\setlength{\parindent}{0pt}
\newcommand{\first}[1]{\textcolor[HTML]{C80000}{\textbf{#1}}}
\newcommand{\second}[1]{\textcolor[HTML]{0040D0}{#1}}
\newcommand{\third}[1]{\textcolor[HTML]{007A30}{#1}}"""


def write(document: Document, folder: Path) -> None:
    """The source comes last, so that all that it includes is there once it is."""
    document.write_data(folder)
    lines = [PREAMBLE, UNKNOWN_LETTERS, r"\begin{document}", rf"{{\LARGE {escaped(document.title)}\par}}\medskip"]
    lines.append(escaped(document.about))
    if document.annex:
        lines.append(escaped(f"The other report elements are in {document.annex}/report.tex."))
    several = len(document.sections) > 1
    for experiment, items in document.sections.items():
        if several:
            lines.append(rf"\section{{{escaped(experiment)}}}")
        for item in items:
            if isinstance(item, Heading):
                if item is not items[0]:
                    lines.append(r"\clearpage")  # a long table would leave its heading behind
                lines.append(rf"\{'sub' * several}section{{{escaped(item.text)}}}")
            elif isinstance(item, Notice):
                lines.append(rf"\textbf{{{escaped(item.text)}}}")
            elif isinstance(item, Table):
                lines += _tables(item)
            elif isinstance(item, Gallery):
                lines.append(_gallery(item, f"{file_name(experiment)}_{item.name}", folder))
            elif isinstance(item, Chart) and item.printed:
                item.write(folder, experiment, ("pdf", "csv"))
                row = lines.pop() if lines[-1].startswith(_FIGURES) else _FIGURES
                lines.append(rf"{row.removesuffix(_END)}{_figure(item, experiment)}{_END}")
    write_whole(folder / "report.tex", "\n\n".join([*lines, "\\end{document}\n"]).encode())


def _gallery(gallery: Gallery, name: str, folder: Path) -> str:
    lines = [r"{\raggedright\lineskip=6pt"]
    for number, picture in enumerate(gallery.pictures, 1):
        write_whole(folder / (file := f"{name}_{number:02d}.jpg"), picture.jpeg)
        lines.append(
            rf"\parbox[t]{{0.24\textwidth}}{{\includegraphics[width=\linewidth]{{{file}}}\\"
            rf"\raggedright\scriptsize{{{escaped(picture.caption)}}}\par}}"
        )
    return "\n".join([*lines, rf"\par\captionof{{figure}}{{{escaped(gallery.caption)}}}}}"])


def _figure(chart: Chart, experiment: str) -> str:
    """Not a float: a hundred of them in a row would overflow LaTeX's queue."""
    return (
        r"\begin{minipage}[t]{0.49\textwidth}\vspace{0pt}\centering"
        rf"\includegraphics[width=3.25in,height=0.85\textheight,keepaspectratio]{{{chart.stem(experiment)}.pdf}}"
        rf"\captionof{{figure}}{{{escaped(chart.caption)}}}\end{{minipage}}"
        "\n"
    )


def _cell(cell: Cell) -> str:
    if cell.parts:
        return "/".join(map(_cell, cell.parts))
    command = {1: r"\first", 2: r"\second", 3: r"\third", None: ""}[cell.place]
    return f"{command}{{{escaped(cell.text)}}}"


def _tables(table: Table) -> list[str]:
    """Splits a table with a column per tracker into parts that fit the page."""
    parts = []
    for columns in column_groups(table, TRACKERS_PER_TABLE):
        head = head_row(table, columns, turned=table.by_tracker)
        lines = [
            rf"{{\small\begin{{longtable}}{{{'l' * table.keys}{'r' * (len(columns) - table.keys)}}}",
            rf"\caption{{{escaped(table.caption)}}} \\",
            rf"{head} \endfirsthead {head} \endhead \bottomrule \endfoot",
            *(" & ".join(_cell(row[c]) for c in columns) + r" \\" for row in table.rows),
            r"\end{longtable}}",
        ]
        parts.append("\n".join(lines))
    return parts

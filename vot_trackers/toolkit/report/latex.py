"""The report as `report.tex` with a PDF per figure. Writing it needs no TeX installation."""

from pylatex.utils import escape_latex
from vot.workspace import Storage

from vot_trackers.toolkit.report.document import PLACES, Chart, Document, Heading, Notice, file_name
from vot_trackers.toolkit.report.tables import Cell, Table

TRACKERS_PER_TABLE = 13  # columns that fit the page
PREAMBLE = r"""\documentclass[a4paper]{article}
\usepackage[margin=18mm]{geometry}
\usepackage{array,booktabs,caption,graphicx,iftex,longtable,xcolor}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \usepackage{lmodern}
  % A letter that pdfLaTeX does not know prints as a question mark.
  \expandafter\def\csname UTFviii@undefined@err\endcsname#1{?}
\fi
\captionsetup{font=small,labelfont=bf}
\setlength{\LTcapwidth}{\textwidth}
\setlength{\tabcolsep}{4pt}
\setlength{\parindent}{0pt}
\newcommand{\first}[1]{\textcolor[HTML]{C80000}{\textbf{#1}}}
\newcommand{\second}[1]{\textcolor[HTML]{0040D0}{#1}}
\newcommand{\third}[1]{\textcolor[HTML]{007A30}{#1}}"""


def write(document: Document, storage: Storage) -> None:
    lines = [PREAMBLE, r"\begin{document}", rf"{{\LARGE {_text(document.title)}\par}}\medskip"]
    lines.append(_text(f"{document.about} {PLACES}"))
    if document.annex:
        lines.append(_text(f"The other report elements are in {document.annex}/report.tex."))
    several = len(document.sections) > 1
    for experiment, items in document.sections.items():
        if several:
            lines.append(rf"\section{{{_text(experiment)}}}")
        for item in items:
            if isinstance(item, Heading):
                if item is not items[0]:
                    lines.append(r"\clearpage")  # a long table would leave its heading behind
                lines.append(rf"\{'sub' * several}section{{{_text(item.text)}}}")
            elif isinstance(item, Notice):
                lines.append(rf"\textbf{{{_text(item.text)}}}")
            elif isinstance(item, Table):
                lines += _tables(item)
            else:
                lines.append(_figure(item, f"{file_name(experiment)}_{item.identifier}.pdf", storage))
    with storage.write("report.tex", binary=True) as file:
        file.write("\n\n".join([*lines, "\\end{document}\n"]).encode())


def _text(text: str) -> str:
    return str(escape_latex(" ".join(text.split())))


def _figure(chart: Chart, name: str, storage: Storage) -> str:
    """Not a float: a hundred of them in a row would overflow LaTeX's queue."""
    with storage.write(name, binary=True) as file:
        chart.save(file, "pdf")
    return (
        r"\medskip\begin{minipage}{\textwidth}\centering"
        rf"\includegraphics[width=0.9\textwidth,height=0.85\textheight,keepaspectratio]{{{name}}}"
        rf"\captionof{{figure}}{{{_text(chart.caption)}}}\end{{minipage}}"
    )


def _cell(cell: Cell) -> str:
    command = {1: r"\first", 2: r"\second", 3: r"\third", None: ""}[cell.place]
    return f"{command}{{{_text(cell.text)}}}"


def _tables(table: Table) -> list[str]:
    """Splits a table with a column per tracker into parts that fit the page."""
    parts = []
    for start in range(table.keys, max(len(table.header), table.keys + 1), TRACKERS_PER_TABLE):
        columns = [*range(table.keys), *range(start, min(start + TRACKERS_PER_TABLE, len(table.header)))]
        turn = r"\rotatebox{90}" if table.by_tracker else ""
        head = " & ".join(f"{turn * (c >= table.keys)}{{{_text(table.header[c])}}}" for c in columns)
        head = rf"\toprule {head} \\ \midrule"
        lines = [
            rf"{{\small\begin{{longtable}}{{{'l' * table.keys}{'r' * (len(columns) - table.keys)}}}",
            rf"\caption{{{_text(table.caption)}}} \\",
            rf"{head} \endfirsthead {head} \endhead \bottomrule \endfoot",
            *(" & ".join(_cell(row[c]) for c in columns) + r" \\" for row in table.rows),
            r"\end{longtable}}",
        ]
        parts.append("\n".join(lines))
    return parts

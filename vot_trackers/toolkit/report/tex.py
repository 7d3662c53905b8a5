"""What the LaTeX report and the tables for a paper share."""

from itertools import groupby

from vot_trackers.toolkit.report.tables import Table

UNKNOWN_LETTERS = r"\expandafter\def\csname UTFviii@undefined@err\endcsname#1{?}"
"""A letter that pdfLaTeX does not know prints as a question mark."""

_ESCAPES = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "&%$#_{}"},
        **{sign: f"{{{sign}}}" for sign in "[]-"},
        **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\^{}"},
        **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
    }
)


def escaped(text: str) -> str:
    return " ".join(text.split()).translate(_ESCAPES)


def column_groups(table: Table, most: int) -> list[list[int]]:
    """The columns of each part of a table that shows at most `most` trackers side by side."""
    if not table.by_tracker:
        most = len(table.header)
    elif table.rows[0][-1].parts:
        most = -(-most // 2)
    elif len(table.rows[0][-1].numbers) == 2:  # An interval is as wide as three values.
        most = -(-most // 3)
    starts = range(table.keys, max(len(table.header), table.keys + 1), most)
    return [[*range(table.keys), *range(start, min(start + most, len(table.header)))] for start in starts]


def head_row(table: Table, columns: list[int], turned: bool) -> str:
    turn = r"\rotatebox{90}" * turned
    head = " & ".join(f"{turn * (c >= table.keys)}{{{escaped(table.header[c])}}}" for c in columns)
    spans, rules, first = [], "", 1
    for name, members in groupby(table.groups[c] for c in columns if table.groups):
        width = len(list(members))
        spans.append(rf"\multicolumn{{{width}}}{{c}}{{{escaped(name)}}}")
        rules, first = rules + rf"\cmidrule(lr){{{first}-{first + width - 1}}}" * bool(name), first + width
    above = rf"{' & '.join(spans)} \\ {rules} " * bool(spans)
    return rf"\toprule {above}{head} \\ \midrule"

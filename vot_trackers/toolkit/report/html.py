"""The report as one HTML file that needs no network and no script."""

from base64 import b64encode
from collections import Counter
from html import escape
from pathlib import Path

from vot_trackers.atomic import write_whole
from vot_trackers.toolkit.report import sheets
from vot_trackers.toolkit.report.charts import Chart
from vot_trackers.toolkit.report.document import Document, Gallery, Heading, Notice
from vot_trackers.toolkit.report.tables import Cell, Table

LONG = 60  # rows
STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c1c1c; background: white; max-width: 900px; margin: 2em auto;
  padding: 0 1em; overflow-wrap: break-word }
h1 { margin-bottom: 0 } h2, h3 { border-bottom: 1px solid #ddd; margin-top: 1.6em }
nav a { margin-right: 1.2em; color: #1a5fb4; white-space: nowrap }
figure { margin: 1.6em 0 } figcaption, .about { color: #555; font-size: 14px } figcaption { margin: .5em 0 }
svg { max-width: 100%; height: auto }
.scroll { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; min-width: 50% }
th, td { padding: .2em .9em; text-align: right } td { white-space: nowrap }
thead th { border-bottom: 2px solid #444; vertical-align: bottom }
tbody tr:nth-child(even) { background: #f5f5f5 } tbody tr:hover { background: #e9eef6 }
.key { text-align: left } tbody th { font-weight: normal }
.many, .wide { font-size: 13px } :is(.many, .wide) :is(th, td) { padding: .2em .5em }
.many thead th:not(.key) span { writing-mode: vertical-rl; rotate: 180deg; max-height: 12em; text-align: left }
.place1 { color: #c80000; font-weight: bold } .place2 { color: #0040d0; font-weight: 600 } .place3 { color: #007a30 }
.notice { background: #fff4d6; border-left: 4px solid #e0a000; padding: .4em .8em }
.gallery { display: grid; grid-template-columns: repeat(auto-fill, minmax(200px, 1fr)); gap: 10px; font-size: 13px }
.gallery img { display: block; width: 100% }
summary { cursor: pointer } details figure { margin-top: .3em }
@media screen and (min-width: 1860px) {
  body { max-width: 1810px }
  body > figure { display: inline-block; vertical-align: top; width: 875px; margin: 1em 24px 1em 0 }
}
body > figure.column { display: inline-block; vertical-align: top; width: min(415px, 100%); margin: 1em 28px 1em 0 }
.column svg { width: 100% }
.column text { font-family: STIXGeneral, "Times New Roman", Times, serif !important; font-size-adjust: ch-width 0.5 }
"""


def write(document: Document, folder: Path) -> None:
    """The page comes last, so that all that it links to is there once it is."""
    document.write_data(folder)
    links: list[str] = []
    body, numbers = [], Counter[str]()
    several = len(document.sections) > 1
    for experiment, items in document.sections.items():
        if several:
            body.append(f"<h2>{escape(experiment)}</h2>")
        for previous, item in zip([None, *items], items, strict=False):
            if isinstance(item, Heading):
                tag, title = ("h3", f"{experiment}: {item.text}") if several else ("h2", item.text)
                body.append(f'<{tag} id="part{len(links)}">{escape(item.text)}</{tag}>')
                links.append(f'<a href="#part{len(links)}">{escape(title)}</a>')
            elif isinstance(item, Notice):
                body.append(f'<p class="notice">{escape(item.text)}</p>')
            elif isinstance(item, Table):
                body.append(_table_figure(item, sheets.table_name(experiment, item), numbers))
            elif isinstance(item, Gallery):
                body.append(f"<figure>{_gallery(item)}{_caption('Figure', item.caption, numbers)}</figure>")
            elif isinstance(item, Chart):
                figure = _chart(item, folder, experiment, numbers)
                start = "<details open>" if isinstance(previous, Heading) else "<details>"
                body.append(f"{start}<summary>{escape(item.fold)}</summary>{figure}</details>" if item.fold else figure)
    if document.annex:
        links.append(f'<a href="{document.annex}/report.html">Other report elements</a>')
    page = [
        '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(document.title)}</title><style>{STYLE}</style></head><body>",
        f'<h1>{escape(document.title)}</h1><p class="about">{escape(document.about)}</p>',
        f"<nav>{' '.join(links)}</nav>",
        *body,
        "</body></html>\n",
    ]
    write_whole(folder / "report.html", "\n".join(page).encode())


def _caption(kind: str, text: str, numbers: Counter[str]) -> str:
    numbers[kind] += 1
    return f"<figcaption><b>{kind} {numbers[kind]}.</b> {escape(text)}</figcaption>"


def _chart(chart: Chart, folder: Path, experiment: str, numbers: Counter[str]) -> str:
    """Also writes its files."""
    if chart.svg:
        return f"<figure>{chart.svg()}{_caption('Figure', chart.caption, numbers)}</figure>"
    chart.write(folder, experiment)
    svg, caption = (
        chart.rendered("svg").decode(),
        f"{chart.caption} Also in {chart.stem(experiment)}.pdf, .png and .csv.",
    )
    return f"<figure class=column>{svg[svg.index('<svg') :]}{_caption('Figure', caption, numbers)}</figure>"


def _cell(cell: Cell) -> str:
    return "/".join(map(_cell, cell.parts)) or (
        f"<span class=place{cell.place}>{escape(cell.text)}</span>" if cell.place else escape(cell.text)
    )


def _gallery(gallery: Gallery) -> str:
    pictures = (
        f'<div><img alt="" src="data:image/jpeg;base64,{b64encode(each.jpeg).decode()}">{escape(each.caption)}</div>'
        for each in gallery.pictures
    )
    return f"<div class=gallery>{''.join(pictures)}</div>"


def _table_figure(table: Table, files: str, numbers: Counter[str]) -> str:
    """A long table is folded away. Its files are named and not linked, as the page is often passed on alone."""
    caption = _caption("Table", f"{table.caption} Also in {files}.csv and .tex.", numbers)
    rows = _table(table)
    if len(table.rows) > LONG:
        rows = f"<details><summary>{len(table.rows)} rows</summary>{rows}</details>"
    return f"<figure>{caption}{rows}</figure>"


def _table(table: Table) -> str:
    head = "".join(
        f"<th{' class=key' * (column < table.keys)}><span>{escape(text)}</span></th>"
        for column, text in enumerate(table.header)
    )
    rows = []
    for row in table.rows:
        keys = (f"<th class=key>{escape(cell.text)}</th>" for cell in row[: table.keys])
        values = (f"<td>{_cell(cell)}</td>" for cell in row[table.keys :])
        rows.append(f"<tr>{''.join([*keys, *values])}</tr>\n")
    wide = sum(len(cell.text) + 3 for cell in table.rows[0]) > 90  # letters
    many = table.by_tracker and len(table.header) > 7
    start = "<table class=many>" if many else "<table class=wide>" if wide else "<table>"
    return f"<div class=scroll>{start}<thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody></table></div>"

"""Write tables as Markdown, LaTeX or Excel, so that no text is taken for markup or a formula."""

import decimal
import itertools
import math
import re
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TextIO

from gamesweep.solvers.errors import InputError

_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
)

Rows = Iterable[Sequence[Any]]


def is_number(value: object) -> bool:
    return isinstance(value, int | float | decimal.Decimal) and not isinstance(value, bool)


def spelt(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def write_markdown(names: Sequence[str], numeric: Sequence[bool], rows: Rows, sink: TextIO) -> None:
    def line(cells: Iterable[str]) -> None:
        print("|", " | ".join(cells), "|", file=sink)

    def cell(value: object) -> str:
        text = "" if value is None else " ".join(spelt(value).splitlines())
        return re.sub(r"[\\`*\[\]<>|&~$]|\b_|_\b", r"\\\g<0>", text)

    line(map(cell, names))
    line("---:" if right else "---" for right in numeric)
    for row in rows:
        line(map(cell, row))


def write_latex(names: Sequence[str], numeric: Sequence[bool], rows: Rows, sink: TextIO) -> None:
    """Write a LaTeX `tabular` that needs no package."""

    def cell(value: object) -> str:
        text = "" if value is None else " ".join(spelt(value).splitlines())
        if is_number(value) and math.isfinite(value):  # type: ignore[arg-type]
            digits, _, exponent = text.lower().partition("e")
            return f"${digits} \\times 10^{{{int(exponent)}}}$" if exponent else f"${digits}$"
        return text.translate(_LATEX)

    columns = "".join("r" if right else "l" for right in numeric)
    print(f"\\begin{{tabular}}{{{columns}}}\n\\hline", file=sink)
    print(" & ".join(map(cell, names)), "\\\\\n\\hline", file=sink)
    for row in rows:
        print(" & ".join(map(cell, row)), "\\\\", file=sink)
    print("\\hline\n\\end{tabular}", file=sink)


def write_xlsx(names: Sequence[str], numeric: Sequence[bool], rows: Rows, sink: TextIO) -> None:
    """Write an Excel file with typed cells, so that text such as `3,100` or `=1+1` stays text."""
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError, FileSizeError

    # After a failure XlsxWriter leaves files open and lying about, so it gets a folder of its own.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        staged, options = Path(folder, "answer.xlsx"), {"constant_memory": True, "tmpdir": folder}
        try:
            with xlsxwriter.Workbook(staged, options) as workbook:
                fits = _fill_sheet(workbook.add_worksheet(), itertools.chain([names], rows))
        except FileSizeError:
            fits = False
        except FileCreateError as error:
            raise error.args[0] from None  # The OSError behind it, such as a full disk.
        if not fits:
            raise InputError(
                "A sheet holds 1,048,576 rows, 16,384 columns and 2 GiB, and a cell 32,767 "
                "characters. Ask for less, or use --format csv."
            )
        with staged.open("rb") as file:
            shutil.copyfileobj(file, sink.buffer)


def _fill_sheet(sheet: Any, rows: Rows) -> bool:
    """Write rows to an Excel sheet, the first as a frozen header. Return whether all fitted."""
    sheet.freeze_panes(1, 0)
    return not any(
        _write_cell(sheet, at, column, value)
        for at, row in enumerate(rows)
        for column, value in enumerate(row)
    )


def _write_cell(sheet: Any, row: int, column: int, value: Any) -> int:
    """Write one value to an Excel sheet, and return 0 if it fitted.

    An integer that a spreadsheet would round is written as text.
    """
    if value is None:
        return row >= sheet.xls_rowmax
    if isinstance(value, bool):
        return sheet.write_boolean(row, column, value)
    if is_number(value) and (math.isfinite(value) if type(value) is float else abs(value) < 10**15):
        return sheet.write_number(row, column, float(value))
    text = str(value)
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its XML.
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text)

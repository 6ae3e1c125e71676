"""A table as LaTeX, in which the user's text can only ever be text."""

import re
import unicodedata

from alcembed.documents.printed import Cell, Column, Printed, one_line

# More lines than this do not fit on a page.
_LINES_A_PAGE = 40
_CHARACTERS_A_LINE = 80
_SIGNS = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        # Many of babel's languages make a command of this quote.
        '"': r"\UseTextSymbol{T1}{\textquotedbl}",
        "−": "$-$",
        "∞": r"$\infty$",
        "≤": r"$\leq$",
        "≥": r"$\geq$",
        "≈": r"$\approx$",
        "\u200b": "",
    }
)
# TeX would join each of these pairs into another sign.
_LIGATURES = re.compile(r"([-',])(?=\1)")


def escaped(text: str) -> str:
    return _LIGATURES.sub(r"\1{}", unicodedata.normalize("NFC", one_line(text)).translate(_SIGNS))


def to_latex(table: Printed, label: str) -> str:
    """A float for `\\input`, or a table that runs over pages."""
    columns, shares = table.columns, _shares(table.columns)
    layout = "@{}" + "".join(map(_alignment, columns, shares)) + "@{}"
    head = [r"\toprule", _row([_heading(column) for column in columns]), r"\midrule"]
    body = [
        "\\addlinespace\n" * (i in table.breaks) + _row([_cell(cell) for cell in row])
        for i, row in enumerate(table.rows)
    ]
    name = re.sub("[^A-Za-z0-9]+", "-", label)
    caption = rf"\caption{{{escaped(table.caption)}}}\label{{tab:{name}}}"
    notes = (
        rf"\par\smallskip\parbox{{\linewidth}}{{\footnotesize {escaped(' '.join(table.notes))}}}"
    )
    if _lines(table, shares) > _LINES_A_PAGE:
        packages = "array,booktabs,longtable"
        lines = [
            r"\begingroup\footnotesize\setlength{\tabcolsep}{3pt}",
            rf"\begin{{longtable}}{{{layout}}}",
            *[rf"{caption}\\", *head, r"\endfirsthead", *head, r"\endhead"],
            *[r"\bottomrule", r"\endfoot", *body, r"\end{longtable}"],
            notes.replace(r"\smallskip", r"\noindent"),
            r"\endgroup",
        ]
    else:
        packages = "array,booktabs,graphicx"
        lines = [
            r"\begin{table}[htbp]",
            r"\centering\small",
            caption,
            r"\smallskip\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            *[rf"\begin{{tabular}}{{{layout}}}", *head, *body, r"\bottomrule", r"\end{tabular}}"],
            notes,
            r"\end{table}",
        ]
    text = "\n".join(lines)
    needs = f"% The preamble needs \\usepackage[T1]{{fontenc}} and \\usepackage{{{packages}}}.\n"
    if re.search("[^\0-\u017f\u2010-\u2026€]", text):
        needs += (
            "% Some of its characters may need XeLaTeX or LuaLaTeX, with a font that has them.\n"
        )
    return f"{needs}{text}\n"


def _shares(columns: list[Column]) -> list[float]:
    """Of the page's width, for the columns that wrap. The others take what they need."""
    taken = sum(max(c.width, c.narrowest) + 3 for c in columns if not c.wraps)
    left = max(1 - taken / _CHARACTERS_A_LINE, 0.4)
    return [c.wraps and left / sum(other.wraps for other in columns) for c in columns]


def _lines(table: Printed, shares: list[float]) -> float:
    widths = [share * _CHARACTERS_A_LINE or float("inf") for share in shares]
    return sum(
        1 + max(len("".join(cell)) // width for cell, width in zip(row, widths, strict=True))
        for row in table.rows
    )


def _alignment(column: Column, share: float) -> str:
    if share:
        return rf">{{\raggedright\arraybackslash}}p{{{share:.2f}\linewidth}}"
    return "r" if column.is_numeric else "l"


def _heading(column: Column) -> str:
    """In two lines, if one would be wider than the numbers under it."""
    words = column.heading.split()
    if not column.is_numeric or len(words) < 2 or len(column.heading) <= column.width + 2:
        return escaped(column.heading)
    halves = [(" ".join(words[:cut]), " ".join(words[cut:])) for cut in range(1, len(words))]
    first, second = map(escaped, min(halves, key=lambda pair: max(map(len, pair))))
    return rf"\begin{{tabular}}[b]{{@{{}}r@{{}}}}{first}\\{{}}{second}\end{{tabular}}"


def _cell(parts: Cell) -> str:
    texts = map(escaped, parts)
    return "".join(rf"\textbf{{{text}}}" if i % 2 else text for i, text in enumerate(texts))


def _row(cells: list[str]) -> str:
    # The command before a row would take a first [, ( or * for its own argument.
    guard = "{}" * cells[0].lstrip().startswith(("[", "(", "*"))
    return guard + " & ".join(cells) + r" \\"

"""A sheet is written for a terminal as aligned columns of characters, with a bar after each row."""

from oddly.display.markup import Sheet
from oddly.display.numbers import Style, display_width

LONGEST_BAR = 30
EIGHTHS = " ▏▎▍▌▋▊▉"


def bar(share: float, width: int) -> str:
    full, part = divmod(round(share * width * 8), 8)
    return "█" * full + EIGHTHS[part].strip()


def aligned(sheet: Sheet, style: Style) -> list[str]:
    width = style.width
    texts = [list(map(str, row)) for row in (sheet.headings, *sheet.rows)]
    widths = {n: max(map(display_width, column)) for n, column in enumerate(zip(*texts))}
    for column in sheet.optional:
        if sum(widths.values()) + 2 * (len(widths) - 1) > width:
            del widths[column]
    widest = max(list(widths.values())[1:], default=0)
    if sheet.even and widths[0] + (widest + 2) * (len(widths) - 1) <= width:
        widths |= dict.fromkeys(range(1, len(widths)), widest)
    room = min(width - sum(widths.values()) - 2 * len(widths) - 1, LONGEST_BAR)
    bars = ["", *(style.marks(bar(share, room)) for share in sheet.bars)] if room >= 5 else []
    bars += [""] * (len(sheet.rows) + 1 - len(bars))

    def padded(cell: str, column: int) -> str:
        space = " " * (widths[column] - display_width(cell))
        return cell + space if widths[column] > 40 or column in sheet.left else space + cell

    rows = ([padded(row[n], n) for n in widths] for row in texts)
    return ["  ".join([*cells, drawn]).rstrip() for cells, drawn in zip(rows, bars)]

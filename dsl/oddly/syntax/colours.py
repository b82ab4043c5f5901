"""An editor colours text by this pattern. Unlike the lexer it takes anything, since typed text is unfinished."""

import re

from oddly.syntax.lexer import CONSTANTS, KEYWORDS

# The page runs this too, so it keeps to what JavaScript's patterns have, and says `(?!\w)` for `\b`.
PIECES = re.compile(
    r"""(?P<comment>#.*)|(?P<text>"[^"]*"?|'[^']*'?)"""
    r"""|(?P<dice>(?<!\w)[0-9]*[dD](?:(?:[0-9]+|F|%)(?:[kdr]\w*|!+(?!=))*(?!\w)|(?=[({])))"""
    r"|(?P<number>(?<!\w)[0-9]+(?:\.[0-9]+)?)"
    rf"|(?P<keyword>^:\w+|(?<!\w)(?:{'|'.join([*sorted(KEYWORDS), *CONSTANTS, 'symbol', 'use'])})(?!\w))|\w+|."
)

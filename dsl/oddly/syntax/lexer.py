"""The lexer turns text into tokens."""

import math
import re
import unicodedata
from itertools import takewhile
from typing import Any, NamedTuple, NoReturn

from oddly.base import OddlyError, Source, Span, budget, over_limit, read_whole
from oddly.syntax import habits
from oddly.values.value import ratio

KEYWORDS = frozenset(
    "and assert break continue def elif else for given if in not observe or return while".split()  # noqa: SIM905
)
CONSTANTS = {"true": True, "True": True, "false": False, "False": False, "none": None, "None": None, "inf": math.inf}

# One character for one, so that places in the plain text are places in the original.
PLAIN = str.maketrans("−–×÷\xa0\u202f\u2009\u2007\u200b\ufeff\r\f", "--*/        ")
TYPESET = {"≤": "<=", "≥": ">=", "≠": "!=", "**": "^", "**=": "^=", "…": "..."}
QUOTES = {'"': '"', "'": "'", "“": '”“"', "”": '”“"', "„": "“”", "‘": "’‘'", "’": "’‘'"}
ESCAPES = {"n": "\n", "t": "\t", "\\": "\\", '"': '"', "'": "'"}
OPERATORS = {
    **dict.fromkeys(["==", "!=", "<", "<=", ">", ">="], "COMPARE"),
    **dict.fromkeys(["+=", "-=", "*=", "/=", "//=", "%=", "^=", "|=", "&="], "AUGMENT"),
    **dict.fromkeys(["*", "/", "//", "%"], "MULTIPLY"),
    "+": "ADD",
    "-": "ADD",
    "^": "POWER",
    ";": "END",
    **{mark: mark for mark in ["=", ":=", ",", ":", ".", "..", "|", "&", "(", ")", "[", "]", "{", "}"]},
}
CLOSERS = {"(": ")", "d(": ")", "SUFFIX_OPEN": ")", "[": "]", "{": "}", "d{": "}", "BLOCK_OPEN": "}"}
CLOSERS |= {"INSET_OPEN": "}"}
ENDS_A_VALUE = frozenset(["NAME", "NUMBER", "TEXT", "TEMPLATE_CLOSE", "CONSTANT", "DIE", "SUFFIX", ")", "]", "}"])
STARTS = ("END", "BLOCK_OPEN")  # what a statement comes after
LABELLED = ("DIE", "SUFFIX", "NUMBER")

PIECE = re.compile(
    r"[ \t]*(?:(?P<comment>#.*)|(?P<line>\n)|(?P<word>[^\W\d]\w*)"
    r"|(?P<number>(?:[0-9]+(?:_[0-9]+)*(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,9}\b)?)"
    r"|(?P<mark>\.\.\.?|=[ \t]*[<>](?!=)|=/=|=!|<>|&&|\|\||(?:\*\*|//|[-+*/%^=!<>|&:])=?|.)|\Z)"
)
DIE = re.compile(r"[dD](?:[0-9]+|F|%)")
SUFFIX = re.compile(r"(k[hl]?|d[hl]|r[or])(<=|>=|<|>|≤|≥|=(?!=))?(-?[0-9]+|\()?|!!?\(|!!|!(?!=(?!=))")
DICE_WORD = re.compile(r"[dD](?:[0-9]+|F)(?:(?:k[hl]?|d[hl]?|r[or]?)[0-9]*)*\Z")
DIGITS = re.compile(r":digits\b[ \t]*(\w*)")
FORMAT = re.compile(r":\.([0-9]{1,3})([f%])(?=\})")
# After a numeral, `%` makes a percentage if no operand follows it, or if it touches the numeral and a sum goes on.
PERCENTAGE = re.compile(
    r"[ \t]*%(?=[ \t]*(?:[)\]},;:{*/^<>≤≥≠]|[=!]=|\.\.|(?:and|or|if|else|for|in|not in|given)\b|\s*\Z))"
    r"|%(?=[ \t]*(?:[\n#+]|-[ \t]|-[0-9.]+%))"
)
# Any other `%` that could end one, as in `p% + q`, `100%-p` and `50% x`. `7 % -2`, `7%4` and `x%-2` are remainders.
PERCENT = re.compile(r"%[ \t]*(\+|-[ \t])|(?<=\S)%[ \t]+-")
PERCENT_OF_NUMERAL = re.compile(rf"{PERCENT.pattern}|(?<=[0-9])%(?![\w(.\[])")
PARAMETERS = re.compile(r"[ \t]+([^\W\d]\w*)(?:[ \t]*,[ \t]*\w+)*[ \t]*(?::|=(?!=))|[ \t]*:(?![ \t]*Dice\b|=)")
LONG_LABEL = re.compile(r"\[[^\W\d][\w']*(?: +(?!if\b)[\w']+)+\]")
TYPE = r"(?i:int|float|bool|str|list|dict|set|tuple|fraction|none|optional|callable)(?:\[[\w\[\], .|]*\])?"
ANNOTATION = re.compile(rf"(?::|->)[ \t]*{TYPE}(?:[ \t]*\|[ \t]*{TYPE})*(?=\s*(?:[,){{]|=(?!=)))")
CUT = re.compile(r"(?:k[hl]?|d[hl])(?![^\W\dkd])")
IMPORT = re.compile(r"(?:import[ \t]+(?P<all>\w[\w, \t]*)|from[ \t]+(?P<one>\w+)[ \t]+import\b[\w*, \t]+)")
CONTINUES = re.compile(r"(?:\s|#.*)*+(?:else|elif)\b")


class Token(NamedTuple):
    kind: str
    value: Any
    start: int
    end: int


class Unfinished(OddlyError):
    """A bracket is still open at the end: more lines could complete the program."""


class Scanner:
    """A scanner keeps what any lexer needs: its place, the `tokens` so far, and the brackets that are `open`."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text.translate(PLAIN)
        self.at = 0
        self.tokens: list[Token] = []
        self.open: list[Token] = []

    def emit(self, kind: str, value: Any, length: int) -> None:
        token = Token(kind, value, self.at, self.at + length)
        self.tokens.append(token)
        if kind in CLOSERS:
            self.open.append(token)
            if len(self.open) > (most := budget().limits.nesting):
                span = Span(self.source, token.start, token.end)
                raise over_limit("nesting", f"Brackets are nested more than {most} deep.").at(span)
        self.at += length

    def never_closed(self) -> Unfinished:
        opener = self.open[-1]
        span = Span(self.source, opener.start, opener.end)
        return Unfinished(f"This `{span.text}` is never closed.", f"Add a `{CLOSERS[opener.kind]}`.", span)

    def ended(self, value: Any = None) -> list[Token]:
        end = self.tokens[-1].end if self.tokens else 0
        return [*self.tokens, Token("$END", value, end, end)]


def _is_name(word: str) -> bool:
    return word not in KEYWORDS and not DICE_WORD.match(word)


def tokens(source: Source) -> list[Token]:
    return OddlyLexer(source).run()


class OddlyLexer(Scanner):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.doc: list[str] = []
        self.joined_until = 0
        self.block_end = -1  # how many tokens there were when a block was last closed

    def run(self) -> list[Token]:
        while (piece := PIECE.match(self.text, self.at)) and (kind := piece.lastgroup):
            self.at = piece.start(kind)
            getattr(self, kind)(piece[kind])
            if not len(self.tokens) % 4096:
                budget().tick()
        if self.open:
            self.need_no_inset()
            raise self.never_closed()
        return self.ended()

    def emit(self, kind: str, value: Any, length: int) -> None:
        super().emit(kind, value, length)
        self.doc = []

    def refuse(self, length: int, message: str, hint: str | None = None) -> NoReturn:
        raise OddlyError(message, hint, Span(self.source, self.at, self.at + length))

    def need_no_inset(self) -> None:
        """A line may not end while the `{` of a value in `f"..."` is open."""
        for opener in (token for token in self.open if token.kind == "INSET_OPEN"):
            hint = "Add a `}` on the same line, or write `{{` for the brace itself."
            raise OddlyError("This `{` is never closed.", hint, Span(self.source, opener.start, opener.end))

    @property
    def previous(self) -> str:
        return self.tokens[-1].kind if self.tokens else "END"

    @property
    def at_statement(self) -> bool:
        return self.previous in STARTS

    @property
    def after_else_statement(self) -> bool:
        """The `else` of a conditional expression follows no block, and a brace after it opens a map."""
        return self.previous == "else" and self.block_end == len(self.tokens) - 1

    def comment(self, text: str) -> None:
        if text.startswith("##"):
            self.doc.append(self.source.text[self.at + 2 : self.at + len(text)].removeprefix(" ").rstrip())
        self.at += len(text)

    def line(self, text: str) -> None:
        self.need_no_inset()
        if not self.text[self.text.rfind("\n", 0, self.at) + 1 : self.at].strip():
            self.doc = []
        in_brackets = self.open and self.open[-1].kind != "BLOCK_OPEN"
        if in_brackets or self.previous == "END" or self.at < self.joined_until:
            self.at += 1
        elif joined := CONTINUES.match(self.text, self.at):
            self.joined_until = joined.end()
        else:
            self.emit("END", text, 1)

    def number(self, text: str) -> None:
        digits, _, exponent = text.replace("_", "").lower().partition("e")
        whole, _, places = digits.partition(".")
        percent = PERCENTAGE.match(self.text, self.at + len(text))
        shift = int(exponent or 0) - len(places) - 2 * bool(percent)
        budget().need_bits((len(whole) + max(len(places), abs(shift))) * 3322 // 1000, "This number")
        value = read_whole(whole + places)
        value = ratio(value, 10**-shift) if shift < 0 else value * 10**shift
        self.emit("NUMBER", value, percent.end() - self.at if percent else len(text))
        if percent:
            return
        if not self.die() and (stuck := re.match(r"[^\W\d]\w*", self.text[self.at : self.at + 40])):
            hint = habits.for_touching_word(text, stuck[0], self.text[self.at : self.at + 40])
            self.refuse(len(stuck[0]), f"`{text}{stuck[0]}` is not a number or dice.", hint)

    def word(self, text: str) -> None:
        end = self.at + len(text)
        while end < len(self.text) and (text + self.text[end]).isidentifier():  # vowel marks are not \w
            text, end = text + self.text[end], end + 1
        following = self.text[end : end + 80]
        if self.previous == ".":
            self.emit("NAME", text, len(text))
        elif text == "f" and following[:1] in QUOTES:
            self.emit("TEMPLATE_OPEN", None, 2)
            self.template(QUOTES[following[0]])
        elif (text == "d" or DICE_WORD.match(text) or text + following[:1] == "D%") and self.die():
            return
        elif text in CONSTANTS:
            self.emit("CONSTANT", CONSTANTS[text], len(text))
        elif kind := text if text in KEYWORDS else self.keyword(text, following):
            if text == "def":
                self.emit("DOC", "\n".join(self.doc), 0)
            self.emit(kind, text, len(text))
        elif text in ("import", "from") and self.at_statement and (line := IMPORT.match(self.text, self.at)):
            if problem := habits.for_import(line["all"] or line["one"], line[0]):
                self.refuse(len(line[0].rstrip()), *problem)
            self.at = line.end()
        elif not text.isidentifier():
            self.refuse(len(text), f"`{text}` cannot be a name.", "Write a power with `^` and a fraction with `/`.")
        else:  # editors save an accented letter in either of two ways
            self.emit("NAME", unicodedata.normalize("NFC", text), len(text))

    def keyword(self, word: str, following: str) -> str | None:
        """Some words are keywords only where no name could be meant. The result is then the kind of the token."""
        match word:
            case "is" if self.previous in ENDS_A_VALUE:
                return "IS"
            case "lambda" if parameters := PARAMETERS.match(following):
                may_be_key = self.open and self.open[-1].kind not in ("(", "BLOCK_OPEN") and self.previous != ":"
                return "LAMBDA" if (_is_name(parameters[1]) if parameters[1] else not may_be_key) else None
            case "use" if self.at_statement and following.lstrip(" \t")[:1] in QUOTES:
                return word
            case "symbol" | "del" if self.at_statement and (name := re.match(r"[ \t]+([^\W\d]\w*)", following)):
                return {"del": "DELETE"}.get(word, word) if _is_name(name[1]) else None
        return None

    def die(self) -> bool:
        """If a die begins here, it is read with its suffixes, and the result is true."""
        start = self.text[self.at : self.at + 2].lower()
        if start in ("d(", "d{"):
            self.emit(start, None, 2)
        elif die := DIE.match(self.text, self.at):
            sides = die[0][1:]
            self.emit("DIE", {"%": 100, "F": "F"}.get(sides) or read_whole(sides), len(die[0]))
            self.suffixes()
        else:
            return False
        return True

    def suffixes(self) -> None:
        while suffix := SUFFIX.match(self.text, self.at):
            kind, test, amount = suffix.groups()
            if suffix[0] in ("!(", "!!("):
                self.emit("SUFFIX_OPEN", (suffix[0], None, None), len(suffix[0]))
                return
            if kind and kind[0] != "r" and (test or (amount or "").startswith("-")):
                test = amount = None  # `2d20kh>=13` compares, and `2d20kh-1` subtracts
            length = len(suffix[0]) if kind is None else len(kind + (test or "") + (amount or ""))
            test = {None: "==", "=": "=="}.get(test) or TYPESET.get(test, test)
            if amount == "(":
                self.emit("SUFFIX_OPEN", (kind, test, None), length)
                return
            self.emit("SUFFIX", (kind or suffix[0], test, amount and read_whole(amount)), length)
        rest = self.text[self.at : self.at + 40]
        if rest[:1].strip(" ,)") and (problem := habits.after_dice(self.dice_so_far(), rest)):
            self.refuse(*problem)

    def dice_so_far(self) -> str:
        before = self.text[max(0, self.at - 60) : self.at]
        term = re.search(r"[0-9]*[dD](?:[\w%!<>=]*|\(.*\)\S*|\{.*\}\S*)\Z", before)
        return term[0] if term else "d6"

    def mark(self, text: str) -> None:
        plain = TYPESET.get(text, text)
        if text in QUOTES:
            letters, end = self.letters(self.at + 1, QUOTES[text])
            self.emit("TEXT", letters, end + 1 - self.at)
        elif text == ":" and self.open and self.open[-1].kind == "INSET_OPEN":
            if not (form := FORMAT.match(self.text, self.at)):
                self.refuse(1, "This is no format that Oddly knows.", "Write `{x:.2f}` for decimals, or `{x:.1%}`.")
            self.emit("FORMAT", (int(form[1]), form[2] == "%"), len(form[0]))
        elif text in ":-" and (annotation := ANNOTATION.match(self.text, self.at)) and self.may_have_type():
            self.at = annotation.end()  # it changes nothing in Python either
        elif text.isspace():
            self.at += 1
        elif text == ":" and self.previous == "END" and (setting := DIGITS.match(self.text, self.at)):
            self.digits(setting)
        elif text == "%" and (PERCENT_OF_NUMERAL if self.previous == "NUMBER" else PERCENT).match(self.text, self.at):
            hint = habits.for_percentage(
                self.text[max(0, self.at - 60) : self.at], self.text[self.at + 1 : self.at + 9]
            )
            self.refuse(1, "This `%` looks like a percentage, but gives a remainder.", hint)
        elif text == "*" and self.previous not in ENDS_A_VALUE:
            self.emit("STAR", text, 1)
        elif text == "[" and self.previous in LABELLED and (label := LONG_LABEL.match(self.text, self.at)):
            self.at = label.end()  # a label of one word could be an index, and is left to lowering
        elif plain not in OPERATORS:
            self.refuse(len(text), *habits.stray(text))
        elif text == "{" and (self.previous in ENDS_A_VALUE or self.after_else_statement):
            self.emit("BLOCK_OPEN", text, 1)
        elif text in ")]}":
            self.close(text)
        else:
            self.emit(OPERATORS[plain], plain, len(text))

    def may_have_type(self) -> bool:
        """Python's types may follow a parameter, the parameters, or a name that begins a statement."""
        before = [token.kind for token in takewhile(lambda token: token.kind not in STARTS, reversed(self.tokens))]
        in_heading = before[-2:] == ["def", "DOC"] and before[-4:-3] == ["("]
        return before == ["NAME"] or (in_heading and (len(self.open), self.previous) in ((1, "NAME"), (0, ")")))

    def digits(self, setting: re.Match[str]) -> None:
        if not re.fullmatch(r"off|0*([1-9][0-9]{0,3}|10000)", setting[1]):
            self.refuse(len(setting[0]), "`:digits` takes a whole number from 1 to 10000, or `off`.")
        self.emit("DIGITS", None if setting[1] == "off" else int(setting[1][-5:]), len(setting[0]))

    def close(self, text: str) -> None:
        if not self.open:
            self.refuse(1, f"This `{text}` closes nothing.")
        opener = self.open.pop()
        if CLOSERS[opener.kind] != text:
            self.refuse(1, f"A `{CLOSERS[opener.kind]}` is needed before this `{text}`.")
        self.emit(text, text, 1)
        if opener.kind == "BLOCK_OPEN":
            self.block_end = len(self.tokens)
        if opener.kind in ("d(", "d{", "SUFFIX_OPEN") or (opener.kind == "{" and CUT.match(self.text, self.at)):
            self.suffixes()
        if opener.kind == "INSET_OPEN":
            self.template(opener.value)

    def template(self, closers: str) -> None:
        """The text of an `f"..."` is read as far as its next value, or its end."""
        letters, end = self.letters(self.at, closers + "{}")
        if letters:
            self.emit("TEXT", letters, end - self.at)
        if self.text[end] == "}":
            self.refuse(1, "This `}` closes nothing.", "Write `}}` for the brace itself.")
        self.emit("INSET_OPEN" if self.text[end] == "{" else "TEMPLATE_CLOSE", closers, 1)

    def letters(self, start: int, closers: str) -> tuple[str, int]:
        """The pair is the text from `start`, and the place of what closes it. A doubled brace closes nothing."""
        text, end, letters = self.source.text, start, list[str]()
        while (letter := text[end : end + 1]) not in ("", "\n"):
            if letter in closers:
                if text[end : end + 2] not in ("{{", "}}"):
                    return "".join(letters), end
                end += 1
            elif letter == "\\":
                end += 1
                if text[end : end + 1] not in ESCAPES:
                    self.refuse(end - self.at + 1, "This `\\` begins no known escape.", "Write `\\\\` for a backslash.")
                letter = ESCAPES[text[end]]
            letters.append(letter)
            end += 1
        self.refuse(end - self.at, "This text is never closed.", f"End it with {closers[0]} on the same line.")

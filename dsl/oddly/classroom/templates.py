"""A template is the text of an expression, with a marked hole wherever it reads a variable.

A hole holds the variable's unique name, so two variables that the person spelt alike stay apart. Templates are joined
like any other strings. Only when one is printed is it decided what each hole is to be called.
"""

import re
from collections.abc import Mapping

from oddly.base import Span
from oddly.classroom.vocabulary import vocabulary
from oddly.ir import core
from oddly.ir.nodes import Const, Expr, Var, fresh, shown_name
from oddly.syntax.quotes import TEXT, blanked_out, edited
from oddly.values.notation import printable

HOLE = r"\0([^\0]*)\0"
DIE = r"[dD][\d({%F]"


def hole(name: str) -> str:
    return f"\0{name.replace('#', '@')}\0"  # a `#` would start a comment


UNWRITTEN = hole("")  # stands for an expression that the language has no way to write


def holes_in(template: str) -> list[str]:
    return [name.replace("@", "#") for name in re.findall(HOLE, template)]


def outline(template: str) -> str:
    """The outline is as long as the template, with holes and whatever is in quotes or brackets blanked out."""
    return blanked_out(template, f"{TEXT}|{HOLE}")


def operand(template: str) -> str:
    """This puts the template in brackets, unless it can stand beside any operator."""
    return template if re.fullmatch(r"([\w!(]|\.(?!\.))+", outline(template)) else f"({template})"


def filled(template: str, texts: Mapping[str, str]) -> str:
    """This puts each of the `texts` in the holes of its variable, with the brackets that it needs there."""

    def replacement(match: re.Match[str]) -> str:
        [name], space = holes_in(match[0]), match[2]
        if name not in texts:
            return match[0]
        text, before, after = texts[name], template[: match.start()].rstrip(), template[match.end() :]
        if re.match(DIE, after):  # it is a number of dice, and a figure must touch its `d`
            is_name = re.fullmatch(rf"{HOLE}|(?!{DIE})[^\W\d]\w*", text)
            return text if text.isdigit() else text + space if is_name else f"({text})"
        alone = before[-1:] in "([,:" and after[:1] in ")]}," and not re.search(r",|\bfor\b", outline(text))
        return (text if alone else operand(text)) + space

    return re.sub(rf"{HOLE}( *)", replacement, template)


def template_of(expr: Expr) -> str:
    """This reads the template from the source. A name that has since got another value gives way to the old value."""
    span, reads, old_values = expr.span, dict[Span, str](), dict[str, str]()
    for node in expr.walk():
        if isinstance(node, Var | core.Mention) and node.name in expr.free:
            name = node.name
        elif isinstance(node, Const) and node.name and not vocabulary().has_value(node.name, node.value):
            name = fresh(node.name)
            old_values[name] = vocabulary().spelt(node.value)
        else:
            continue
        if span.holds(node.span) and node.span.text == shown_name(name):
            reads[node.span] = hole(name)
    pieces = edited(span, *reads.items()).split("\0")
    return filled("\0".join(map(printable, pieces)), old_values)

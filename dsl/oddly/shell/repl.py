"""The REPL reads inputs with prompt-toolkit, and has a `Conversation` answer them."""

import os
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from prompt_toolkit import PromptSession
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from rich.console import Console
from rich.text import Text

from oddly.api.session import Session, deferred_warnings
from oddly.base import OddlyError
from oddly.base.folders import history_folder
from oddly.display.numbers import Style
from oddly.display.text import error_text
from oddly.shell.anydice import conversation_in
from oddly.shell.conversation import Conversation
from oddly.shell.editor import COLOURS, Completions, Highlighter, habit_hint
from oddly.shell.terminal import ProgressLine, columns, encodable, write

if sys.platform == "win32":  # where a terminal such as Git Bash's has no console behind it
    from prompt_toolkit.output.win32 import NoConsoleScreenBufferError

    NO_CONSOLE: tuple[type[Exception], ...] = (NoConsoleScreenBufferError,)
else:
    NO_CONSOLE: tuple[type[Exception], ...] = ()


def _history() -> History:
    path = os.path.join(history_folder(), "history")
    try:
        os.makedirs(history_folder(), mode=0o700, exist_ok=True)
        open(path, "ab").close()
    except OSError:
        return InMemoryHistory()
    return FileHistory(path)


def _keys(talk: Conversation) -> KeyBindings:
    keys = KeyBindings()

    @keys.add("enter")
    def enter(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if buffer.complete_state and buffer.complete_state.current_completion:
            buffer.complete_state = None
        elif talk.wants_more(buffer.text):
            buffer.insert_text("\n")
        else:
            buffer.validate_and_handle()

    return keys


def _editor(talk: Conversation) -> Callable[[], str]:
    completions = Completions(talk)
    prompt: PromptSession[str] = PromptSession(
        "> ",
        multiline=True,
        prompt_continuation=". ",
        history=_history(),
        key_bindings=_keys(talk),
        lexer=Highlighter(talk.colours),
        style=COLOURS,
        completer=completions,
        complete_while_typing=False,
        reserve_space_for_menu=4,
    )
    prompt.rprompt = lambda: completions.signature_at(prompt.default_buffer.document.text_before_cursor)
    return prompt.prompt


def _plain_input(talk: Conversation) -> str:
    text = input("> ")
    while talk.wants_more(text):
        text += "\n" + input(". ")
    return text


def _reply(talk: Conversation, piece: str) -> None:
    answer = ""
    try:
        with ProgressLine(talk.session.language, ":digits") as talk.session.progress:
            answer = talk.answer(piece)
    finally:
        if answer := answer or talk.finished():
            write(answer)


def repl(session: Session, style: Style, values: dict[str, Any]) -> int:
    talk, console = conversation_in(session, style), Console(highlight=False, soft_wrap=True)
    try:
        read = _editor(talk)
    except NO_CONSOLE:
        read = partial(_plain_input, talk)
    for name, value in values.items():
        talk.give(name, value)
    write(talk.greeting)
    hinted: set[str] = set()

    def say(text: str, colour: str) -> None:
        console.print(Text(encodable(text, sys.stdout), colour))

    while True:
        try:
            text = read()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return 0
        word = text.strip()
        if word in (":q", ":quit", ":exit") or (word in ("quit", "exit") and word not in session.names()):
            return 0
        style.width = columns()
        try:
            for piece in talk.pieces(text):
                with deferred_warnings(lambda warning: say(error_text(warning, style.width), "yellow")):
                    _reply(talk, piece)
            if (hint := habit_hint(text)) and hint[0] not in hinted:
                hinted.add(hint[0])
                say(f"note: {hint[1]}", "dim")
        except OddlyError as error:
            say(error_text(error, style.width), "red")
        except KeyboardInterrupt:
            say("Stopped. Your definitions are as they were.", "yellow")

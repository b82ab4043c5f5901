"""A person's names are made into English phrases, which say that something holds or that it does not."""

import re
from collections.abc import Sequence

# English denies a noun with "no" and a verb with "does not". "Not" is understood before any word, so it has the rest.
NOUN = re.compile(
    r"rain|snow|sun|wind|frost|fog|storm|flood|fire|ice|traffic|delay|accident|disease|virus|cancer|flu|fever|allergy"
    r"|alarm|fault|defect|error|spam|prize|bonus|goal|hit|crit|six|double|match|claim|sale|\w+(tion|sion|ment|ness)"
)
VERB = re.compile(
    r"(pass|miss|catch|finish|watch|go)es|(win|lose|score|hit|fail|rain|snow|work|walk|cycle|drive|play|like|own|take"
    r"|swim|run|read|speak|eat|drink|vote|agree|sell|break|open|turn|need|live|get|buy|land"
    r"|start|end|reach|find|come|leave|stay|pay|use|wear|want|know|show|jam|clear|say|sink|flower|respond"
    r"|stop|make|smoke|grow|save|arrive|survive|germinate)s"
)
HELPERS = {"is": "is not", "was": "was not", "are": "are not", "can": "cannot", "will": "will not"}
# To deny the verb after one of these would say something else: "someone does not win" is not "nobody wins".
SCOPING = re.compile(
    r"(some|any|every|no)(one|body|thing)?|all|both|each|either|neither|none|at|exactly|only|one|two|most|and|or|has"
)


def ordinal(number: int) -> str:
    return f"{number}{'th' if number % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def joined(words: Sequence[str], last: str = "or") -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else words[0]


def affirmed(name: str) -> str:
    """A name is written as words, with spaces for its underscores. One such as `x_1` is a symbol, and stays."""
    return name if re.fullmatch(r"._\w|_+", name) else " ".join(name.replace("_", " ").split())


def denied(name: str) -> str:
    """The words say that a name is false, as in "no rain", "not late" and "team does not win"."""
    words = affirmed(name).split()
    if words[1:] and any(SCOPING.fullmatch(word.lower()) for word in words):
        return f"not ({' '.join(words)})"
    for place, word in enumerate(words):
        verb = VERB.fullmatch(word.lower())
        if denial := HELPERS.get(word) or (verb and f"does not {verb[1] or verb[2]}"):
            return " ".join([*words[:place], denial, *words[place + 1 :]])
    is_noun = any(NOUN.fullmatch(word.lower()) for word in words) and words[0] not in ("first", "second", "third")
    return " ".join(["no" if is_noun else "not", *words])


def described_as(subject: str, words: str, *, holds: bool = True) -> str:
    """The words say what the subject is or is not, unless they start with a verb of their own."""
    if VERB.fullmatch(words.partition(" ")[0]) and " or " not in words:
        return f"{subject} {words if holds else denied(words)}"
    return f"{subject} {'is' if holds else 'is not'} {words}"

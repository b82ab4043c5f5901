"""A query remembers as little of its shuffles as it can, and starts again with more where that was too little."""

from collections.abc import Callable

from oddly.engine.run import Memo, current
from oddly.maths.cards.recall import DeckAbstraction, Retry
from oddly.values.value import Value


def recalling(query: Callable[[], Value], *, afresh: bool = False, face_down: bool = False) -> Value:
    """The query is tried again until it remembers enough of its shuffles, and then its result is returned.

    A later try has a memo of its own, since what was remembered holds the shuffles of the earlier one. A query that
    neither takes nor gives any cards may start `afresh`, without what was found to be needed further out. So does a
    game that keeps its cards `face_down`.
    """
    run = current()
    memo, recalls, first = run.memo, run.recalls, run.first_recall
    try:
        if face_down:
            run.first_recall = DeckAbstraction(facts=False, is_visible=True)
        if face_down or (afresh and recalls):
            run.memo, run.recalls = Memo(), {}
        while True:
            try:
                return query()
            except Retry as retry:
                if run.recall_of(retry.deal) != retry.used:  # it was shuffled further out
                    raise
                run.memo, run.recalls = Memo(), run.recalls | {retry.deal: retry.better}
    finally:
        run.memo, run.recalls, run.first_recall = memo, recalls, first

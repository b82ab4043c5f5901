"""The IR's checker is run on every graph, as lowered and after each pass or reduction."""

from contextlib import contextmanager
from unittest import mock

from oddly.base import setting
from oddly.engine import restarts
from oddly.ir.checker import faults
from oddly.ir.printer import printed
from oddly.maths.chains import lumping
from oddly.optimise.passes.pipeline import PASSES
from oddly.optimise.reductions.plans import REDUCTIONS
from oddly.values.assumptions import FACTS


class NoFacts:
    def __iter__(self):
        raise AssertionError("a pass asked about a symbol, but its graph will serve every case")


def checked(name, run):
    def checked_pass(graph):
        if name == next(iter(PASSES)):
            assert not (problems := faults(graph)), f"as lowered: {problems}\n{printed(graph)}"
        with setting(FACTS, NoFacts()):
            changed = run(graph)
        if changed is not graph:
            assert not (problems := faults(changed, graph)), f"after {name}: {problems}\n{printed(changed)}"
        return changed

    return checked_pass


@contextmanager
def checking_passes():
    with (
        mock.patch.dict(PASSES, {name: checked(name, run) for name, run in PASSES.items()}),
        mock.patch.dict(REDUCTIONS, {name: checked_reduction(name, run) for name, run in REDUCTIONS.items()}),
    ):
        yield


def checked_reduction(name, run):
    def reduction(graph, *arguments):
        if (changed := run(graph, *arguments)) is not graph:
            problems = faults(changed, graph)
            assert not problems, f"after {name}: {problems}\n{printed(graph)}\n{printed(changed)}"
        return changed

    return reduction


@contextmanager
def counting_firings():
    """The context gives a set, to which each reduction is added when it is followed."""
    fired = set()

    def noting(module, name, steps):
        run = getattr(module, name)

        def noted(*arguments):
            if result := run(*arguments):
                fired.update(steps(result))
            return result

        return mock.patch.object(module, name, noted)

    with (
        noting(restarts, "noted", lambda plan: plan.steps),
        noting(lumping, "lumped", lambda chain: ["lumping"]),
    ):
        yield fired


def allowing_slips():
    """No slip or doubt is refused in this context, since a generated program means just what it says."""
    return mock.patch("oddly.syntax.quotes.MEANT", "")

"""`explain` gives a derivation if the rules find a short one, and otherwise says what the engine did."""

from collections.abc import Iterable
from fractions import Fraction

from oddly.base import OddlyError, budget, setting
from oddly.classroom import counts, equations, events, means, paths, trials
from oddly.classroom.experiments import Experiment, experiment_of, has_symbol
from oddly.classroom.handfuls import summed_of
from oddly.classroom.labels import joined
from oddly.classroom.notation import figure, power, scaled
from oddly.classroom.phrases import Phrase
from oddly.classroom.templates import operand
from oddly.classroom.terms import Stuck, constant, operation
from oddly.classroom.tutor import ClassroomQuestion, DerivationStep, Draft, Rule, Tutor, checked
from oddly.engine.run import CURRENT, Memo, Run, current
from oddly.engine.states import Env
from oddly.ir import core
from oddly.ir.graph import Reject
from oddly.lower.experiments import graph_of
from oddly.maths import summaries
from oddly.syntax.quotes import quoted
from oddly.values.notation import printable
from oddly.values.value import Map, Value

MOST_METHODS = 3
CHANCES: list[Rule] = [
    events.complement,
    events.independence,
    events.addition,
    events.extremes,
    trials.successes,
    trials.one_hand,
    trials.all_different,
    counts.favourable,
    trials.all_different_by_rule,
    paths.along_paths,
    paths.by_cases,
    equations.first_step,
]
MEANS: list[Rule] = [
    means.linearity,
    means.indicator,
    means.product,
    means.explosion,
    counts.average,
    paths.over_paths,
    paths.by_cases,
    means.recursion,
    equations.first_step,
]
# A condition weighs the whole experiment, so no rule that takes it apart applies.
CONDITIONED: dict[str, list[Rule]] = {
    "P": [events.conditioning, counts.favourable, paths.along_paths],
    "E": [counts.average, paths.over_paths],
}


def _rules(question: ClassroomQuestion) -> Iterable[Rule]:
    return CONDITIONED[question.kind] if question.experiment.conditions else CHANCES if question.kind == "P" else MEANS


def explanation(query: core.Query, env: Env) -> Map:
    """The map has the `question` and its `answer`, with the `steps` to it, or with none and the engine's `method`."""
    run, meter = current(), budget()
    with setting(CURRENT, Run(run.call, run.answer, Memo(), run.assumed)):  # what is remembered shows no method
        meter.methods, started = {}, meter.work
        answer = run.answer(query, env)
        method = _method(meter.methods, meter.work - started)
        steps = _steps(query, env, answer) if isinstance(answer, int | Fraction) else ()
    question = printable(quoted(query.span))
    written = [*map(_written, steps[:-1]), *(_written(step._replace(quantity=question)) for step in steps[-1:])]
    fields = [("question", question), ("answer", answer), ("steps", tuple(written))]
    return Map(fields if steps else [*fields, ("method", method)])


def _steps(query: core.Query, env: Env, answer: Value) -> tuple[DerivationStep, ...]:
    phrase, kind = Phrase(printable(quoted(query.subject.span))), "P" if query.kind == "P" else "E"
    try:
        if has_symbol(graph := graph_of(query.subject, query.model), env):
            return ()
        experiment = experiment_of(graph, env)
        tutor = Tutor(_rules)
        if query.kind == "variance":
            derivation = checked(_variance(tutor, experiment, phrase), "", answer)
        else:
            tutor.answers[phrase.quantity(kind)] = answer
            derivation = tutor.derive(kind, experiment, answer, phrase)
            if not derivation.steps:
                derivation = checked(Draft("Certain", "nothing is rolled.", figure(derivation.value)), "", answer)
    except (Stuck, OddlyError):
        budget().need_to_go_on()
        return ()
    if not derivation:
        return ()
    *earlier, last = derivation.steps
    if earlier and any(isinstance(x, Reject) and not query.span.holds(x.span) for x in graph.code):
        last = last._replace(reason=f"{last.reason} The lines above are from before anything is observed.")
    return (*earlier, last)


def _variance(tutor: Tutor, experiment: Experiment, phrase: Phrase) -> Draft:
    handful = summed_of(experiment.opened())
    if handful and handful.size > 1 and handful.apart and not handful.deck and not experiment.conditions:
        item, item_phrase = handful.item, tutor.phrase(handful.item)
        draft, value = _variance(tutor, item, item_phrase), tutor.ask(item, summaries.variance)
        if one := checked(draft, item_phrase.quantity("variance"), value):
            reason = "the terms of this sum are alike and independent, so their variances add."
            return Draft("Variance", reason, scaled(str(handful.size), figure(value)), [tutor.confirmed(one)])
    squared = experiment.about(operation("^", experiment.term, constant(2)))
    mean = tutor.derive("E", experiment, phrase=phrase)
    square = tutor.derive("E", squared, phrase=phrase._replace(text=f"{operand(phrase.text)}^2"))
    working = f"{figure(square.value)} - {power(figure(abs(mean.value)), 2)}"
    return Draft("Variance", "the mean of the square, less the square of the mean.", working, [mean, square])


def _method(methods: dict[str, int], work: float) -> str:
    largest = sorted(methods, key=lambda method: -methods[method])[:MOST_METHODS]
    told = [method.format(methods[method]) for method in largest]
    return joined(told, "and") if told else f"the exact laws of its parts, in about {max(round(work), 1):,} steps"


def _written(step: DerivationStep) -> Map:
    equations = tuple(Map(equation._asdict().items()) for equation in step.equations)
    return Map({**step._asdict(), "equations": equations}.items())

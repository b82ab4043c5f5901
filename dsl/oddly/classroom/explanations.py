"""`explain`: a derivation if the rules find a short one, and otherwise what the engine did."""

from collections import Counter
from collections.abc import Iterable, Iterator
from fractions import Fraction

from oddly.base import OddlyError, budget, setting
from oddly.classroom import counts, equations, events, means, paths, trials
from oddly.classroom.experiments import Experiment, experiment_of
from oddly.classroom.handfuls import summed_of
from oddly.classroom.labels import joined
from oddly.classroom.notation import figure, power, scaled
from oddly.classroom.terms import Stuck, constant, operation
from oddly.classroom.tutor import Draft, Question, Rule, Step, Tutor, checked
from oddly.engine.run import CURRENT, Memo, Run, current
from oddly.engine.states import Env
from oddly.exact import summaries
from oddly.ir import core
from oddly.ir.effects import callees, reached_from
from oddly.ir.experiments import graph_of
from oddly.ir.graph import Graph, Reject
from oddly.ir.nodes import Const, shown_name
from oddly.syntax.quotes import quoted
from oddly.values.assumptions import has_symbols
from oddly.values.notation import printable
from oddly.values.value import Map, Value, specials_in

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


def _rules(question: Question) -> Iterable[Rule]:
    return CONDITIONED[question.kind] if question.experiment.conditions else CHANCES if question.kind == "P" else MEANS


def explanation(query: core.Query, env: Env) -> Map:
    """The `question` and its `answer`, with the `steps` to it, or with none and the engine's `method`."""
    run, meter = current(), budget()
    with setting(CURRENT, Run(run.call, run.answer, Memo(), run.assumed)):  # what is remembered shows no method
        meter.methods, started = {}, meter.work
        answer = run.answer(query, env)
        method = _method(meter.methods, meter.work - started)
        steps = _steps(query, env, answer) if isinstance(answer, int | Fraction) else ()
    question = printable(quoted(query.span))
    written = [*map(_written, steps[:-1]), *(_written(step._replace(quantity=question)) for step in steps[-1:])]
    found = [("question", question), ("answer", answer), ("steps", tuple(written))]
    return Map(found if steps else [*found, ("method", method)])


def _steps(query: core.Query, env: Env, answer: Value) -> tuple[Step, ...]:
    tutor, text = Tutor(_rules), printable(quoted(query.subject.span))
    try:
        if _has_symbol(graph := graph_of(query.subject, query.model), env):
            return ()
        experiment = experiment_of(graph, env)
        if query.kind == "variance":
            found = checked(_variance(tutor, experiment, text), "", answer)
        elif not (found := tutor.derive("P" if query.kind == "P" else "E", experiment, answer, text)).steps:
            found = checked(Draft("Certain", "nothing is rolled.", figure(found.value)), "", answer)
    except (Stuck, OddlyError):
        budget().need_to_go_on()
        return ()
    if not found:
        return ()
    *earlier, last = _told_apart(found.steps, experiment)
    if earlier and any(isinstance(x, Reject) and not query.span.holds(x.span) for x in graph.code):
        last = last._replace(reason=f"{last.reason} The lines above are from before anything is observed.")
    return (*earlier, last)


def _has_symbol(graph: Graph, env: Env) -> bool:
    if not has_symbols():
        return False
    graphs = [graph, *(function.graph for function in reached_from(callees(graph)))]
    constants = [x.value for g in graphs for line in g.code for x in line.value.walk() if isinstance(x, Const)]
    return any(specials_in([*constants, *env.values()]))


def _told_apart(steps: tuple[Step, ...], experiment: Experiment) -> Iterator[Step]:
    """A name may be given a new roll, or be used in two calls. A step says which it means, if not the question's."""
    usual, term = dict[str, str](), experiment.term
    while isinstance(term.expr, core.Let):
        usual[shown_name(term.expr.name)], term = term.parts[0].text, term.parts[1]
    uses = Counter(name for name, _ in {*usual.items(), *(pair for step in steps[:-1] for pair in step.names)})
    for step in steps[:-1]:
        names = () if " given " in step.quantity else step.names  # the case says it
        told = [f"{name} = {text}" for name, text in names if uses[name] > 1 and text != usual.get(name)]
        yield step._replace(reason=f"{step.reason} Here {joined(told, 'and')}.") if told else step
    yield steps[-1]


def _variance(tutor: Tutor, experiment: Experiment, text: str) -> Draft:
    handful = summed_of(experiment.opened())
    if handful and handful.size > 1 and handful.apart and not handful.deck and not experiment.conditions:
        item = handful.item
        draft, value = _variance(tutor, item, item.term.text), tutor.ask(item, summaries.variance)
        if one := checked(draft, f"variance({item.term.text})", value):
            reason = "the terms of this sum are alike and independent, so their variances add."
            return Draft("Variance", reason, scaled(str(handful.size), figure(value)), [one])
    squared = operation("^", experiment.term, constant(2), text=f"{experiment.term.called(text).operand}^2")
    mean, square = tutor.derive("E", experiment, text=text), tutor.derive("E", experiment.about(squared))
    working = f"{figure(square.value)} - {power(figure(abs(mean.value)), 2)}"
    return Draft("Variance", "the mean of the square, less the square of the mean.", working, [mean, square])


def _method(methods: dict[str, int], work: float) -> str:
    largest = sorted(methods, key=lambda method: -methods[method])[:MOST_METHODS]
    told = [method.format(methods[method]) for method in largest]
    return joined(told, "and") if told else f"the exact laws of its parts, in about {max(round(work), 1):,} steps"


def _written(step: Step) -> Map:
    equations = tuple(Map(equation._asdict().items()) for equation in step.equations)
    fields = {**step._asdict(), "equations": equations}
    return Map((name, field) for name, field in fields.items() if name != "names")

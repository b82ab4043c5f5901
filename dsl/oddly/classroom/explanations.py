"""`explain` gives a derivation if the rules find a short one, and otherwise says what the engine did."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from fractions import Fraction

from oddly.analysis.chances import are_chances
from oddly.base import OddlyError, Undecided, budget, setting
from oddly.classroom import cases, counts, equations, events, families, means, paths, picks, trials
from oddly.classroom.experiments import experiment_of
from oddly.classroom.notation import factor, figure, grouped, over
from oddly.classroom.phrases import Phrase
from oddly.classroom.terms import Stuck
from oddly.classroom.tutor import ClassroomQuestion, Derivation, DerivationStep, Draft, Rule, Tutor, checked
from oddly.classroom.vocabulary import VOCABULARY, Vocabulary, vocabulary
from oddly.engine.closures import closure
from oddly.engine.run import CURRENT, Memo, Run, current
from oddly.engine.states import Env
from oddly.ir import core
from oddly.ir.graph import Reject
from oddly.ir.nodes import RANDOM, Expr, is_chancy
from oddly.lower.experiments import graph_of
from oddly.syntax.english import joined
from oddly.syntax.quotes import quoted
from oddly.values.assumptions import FACTS, has_symbols
from oddly.values.irrationals import Irrational
from oddly.values.notation import printable
from oddly.values.value import TRUTHS, Map, Value, is_symbolic

MOST_METHODS = 3
RULES: dict[str, list[Rule]] = {
    "P": [
        events.independence,
        paths.short_tree,
        families.chance,
        events.complement,
        events.addition,
        events.extremes,
        trials.one_hand,
        trials.all_different,
        picks.one_roll,
        counts.favourable,
        trials.all_different_by_rule,
        paths.along_paths,
        cases.by_cases,
        equations.first_step,
    ],
    "E": [
        families.moment,
        means.linearity,
        means.indicator,
        means.product,
        means.explosion,
        families.extreme_mean,
        cases.by_branches,
        picks.one_roll,
        counts.average,
        cases.by_values,
        paths.over_paths,
        cases.by_cases,
        means.recursion,
        equations.first_step,
    ],
    "variance": [families.moment, means.variance_of_sum, means.variance_by_squares],
    "sd": [means.deviation],
    "best": [equations.first_step],
    "least": [equations.first_step],
}
# A condition weighs the whole experiment, so no rule that takes it apart applies.
CONDITIONED: dict[str, list[Rule]] = {
    "P": [picks.one_roll, paths.past_the_given, events.conditioning, counts.favourable, paths.along_paths],
    "E": [picks.one_roll, counts.average, paths.over_paths],
    "variance": [means.variance_by_squares],
    "sd": [means.deviation],
}


def _rules(question: ClassroomQuestion) -> Iterable[Rule]:
    return (CONDITIONED if question.experiment.conditions else RULES).get(question.kind, ())


def explanation(request: core.Query, env: Env) -> Map:
    """The map has the `question` and its `answer`, with the `steps` to it, or with none and the engine's `method`."""
    run, meter, subject = current(), budget(), request.subject
    if is_chancy(subject):
        raise OddlyError("This has a roll outside its queries, so it is no one number.", None, subject.span)
    with setting(CURRENT, Run(run.call, run.answer, Memo(), run.assumed)):  # what is remembered shows no method
        meter.methods = {}
        answer = closure(subject)(env)
        method = _method(meter.methods)
        # What the working assumes about symbols on its way must not become a condition of the answer.
        with setting(FACTS, list(FACTS.get())) if has_symbols() else nullcontext():
            try:
                steps = _derivation(request, subject, env).steps
            except (Stuck, OddlyError, Undecided):
                meter.need_to_go_on()
                steps = ()
    question, is_chance = printable(quoted(subject.span)), TRUTHS[bool(are_chances(subject, {}))]
    calls = (node for node in subject.walk() if isinstance(node, core.Call) and node.effects & RANDOM)
    dice = tuple(sorted({call.function.name for call in calls if not call.arguments}))
    written = [
        _written(step._replace(table=()) if any(step.table == x.table for x in steps[:place]) else step)
        for place, step in enumerate([*steps[:-1], *(last._replace(quantity=question) for last in steps[-1:])])
    ]
    fields = [
        ("question", question),
        ("answer", answer),
        ("is_chance", is_chance),
        ("dice", dice),
        ("steps", tuple(written)),
    ]
    return Map(fields if steps else [*fields, ("method", method)])


def _derivation(request: core.Query, question: Expr, env: Env) -> Derivation:
    """The question is one query, or arithmetic on some, such as the expected frequency `200 * P(d6 == 6)`."""
    value = closure(question)(env)
    if not (isinstance(value, int | Fraction | Irrational) or is_symbolic(value)):
        raise Stuck
    if isinstance(question, core.Query):
        own = {name: env[name] for name in question.free}
        with setting(VOCABULARY, Vocabulary(request, question.subject, own)):
            return _of_query(question, own, value)
    queries = list(_queries(question))
    uses = [_derivation(request, query, env) for query in queries]
    with setting(VOCABULARY, Vocabulary(request, question, env)):
        vocabulary().in_decimals |= any("." in used.figure for used in uses)
        working = _arithmetic(question, {query: used.figure for query, used in zip(queries, uses)}, env)
        words = "Arithmetic", "put in what is known."
        kinds = {x.kind if isinstance(x, core.Query) else type(closure(x)(env)) for x in question.parts}
        if core.is_op(question, "*") and kinds == {"P", int} and "(-" not in working:
            words = "Expected number", "multiply the number of tries by the chance."
        if derivation := checked(Draft(*words, working, uses), "", value):
            return derivation
    raise Stuck


def _queries(expr: Expr) -> Iterator[Expr]:
    yield from [expr] if isinstance(expr, core.Query) else (query for part in expr.parts for query in _queries(part))


def _arithmetic(expr: Expr, figures: dict[Expr, str], env: Env) -> str:
    if expr in figures or not any(_queries(expr)):
        return figures.get(expr) or figure(closure(expr)(env))
    assert isinstance(expr, core.Op)
    left, right = (_arithmetic(part, figures, env) for part in expr.parts)
    match expr.name:
        case "^":
            return f"{grouped(left)}^{grouped(right)}"
        case "/":
            return over(left, right)
        case "*":
            return " * ".join(f"({x})" if " / " in x else factor(x) for x in (left, right))
    return f"{left} {expr.name} {factor(right)}"


def _of_query(query: core.Query, env: Env, answer: Value) -> Derivation:
    phrase, kind = Phrase(printable(quoted(query.subject.span))), "E" if query.kind == "mean" else query.kind
    experiment = experiment_of(graph := graph_of(query.subject, query.model), env)
    tutor = Tutor(_rules)
    tutor.answers[quantity := phrase.quantity(kind)] = answer
    derivation: Derivation | None = tutor.derive(kind, experiment, answer, phrase)
    if derivation and not derivation.steps:
        derivation = checked(Draft("Certain", "nothing is rolled.", figure(derivation.value)), quantity, answer)
    if not derivation:
        raise Stuck
    *earlier, last = derivation.steps
    if earlier and any(isinstance(x, Reject) and not query.span.holds(x.span) for x in graph.code):
        last = last._replace(reason=f"{last.reason} The lines above are from before anything is observed.")
    return Derivation(answer, (*earlier, last))


def _method(methods: dict[str, int]) -> str:
    largest = sorted(methods, key=lambda method: -methods[method])[:MOST_METHODS]
    told = [method.format(methods[method]) for method in largest]
    return joined(told, "and") if told else "working out the exact distribution of each part, and combining them"


def _written(step: DerivationStep) -> Map:
    equations = tuple(Map(equation._asdict().items()) for equation in step.equations)
    return Map({**step._asdict(), "equations": equations}.items())

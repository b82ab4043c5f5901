"""The engine starts again only at safe points, and never while restarts are switched off."""

import math
from unittest import mock

import pytest

import oddly
from oddly.base import THRESHOLDS, Budget
from oddly.base.limits import SafePoint
from oddly.engine import restarts
from oracle import comparing

WALK = "def f() { x = 0; y = 0; while x < 4 { x += d2; y = (y + d3) % 5 }; return x }\nf()"
# For each safe point, this has a program that comes to it, and the method that sends it there.
PROGRAMS = {
    SafePoint.BEFORE_A_GRAPH: (WALK, "lazy"),
    SafePoint.BETWEEN_STATES: (WALK, "lazy"),
    SafePoint.BEFORE_ARRAYS: (WALK, "layers"),
    SafePoint.BETWEEN_ROUNDS: ("def f() { x = 0; for i in 1..3 { x = x * d2 + 1 }; return x }\nf()", "lazy"),
    SafePoint.BETWEEN_OUTCOMES: ("def f(x) = x % 3 + d2\nf(d100)", "lazy"),
    SafePoint.BEFORE_LISTING: ("def f() = d40 * d40 % 7\nf()", "lazy"),
    SafePoint.BETWEEN_FACES: ("def f() { hand = pool(4d4); return hand[1] + sum(hand) }\nf()", "lazy"),
}


def restarts_in(text, method, **thresholds):
    """The result has the answer, and the safe point of each restart."""
    points, alarm = [], restarts._alarm

    def noting(point):
        try:
            alarm(point)
        except restarts.Restart:
            points.append(point)
            raise

    with mock.patch.object(restarts, "_alarm", noting), comparing.using(method, **thresholds) as session:
        return session.evaluate(text), points


def test_a_tick_never_sounds_the_alarm():
    meter = Budget()
    meter.due, meter.alarm = 0, mock.Mock()
    meter.tick()
    meter.spend(10**9)
    meter.alarm.assert_not_called()
    meter.safe_point(SafePoint.BETWEEN_STATES)
    meter.alarm.assert_called_once_with(SafePoint.BETWEEN_STATES)


def test_nothing_restarts_when_no_work_is_heavy():
    assert restarts_in(WALK, "layers")[1] == [SafePoint.BEFORE_ARRAYS]
    assert restarts_in(WALK, "layers", heavy_work=math.inf)[1] == []


@pytest.mark.parametrize("point", SafePoint)
def test_work_can_be_dropped_at_each_safe_point(point, monkeypatch):
    text, method = PROGRAMS[point]
    expected, safe_point = oddly.evaluate(text), Budget.safe_point
    monkeypatch.setattr(Budget, "safe_point", lambda meter, at, work=0: at is point and safe_point(meter, at, work))
    monkeypatch.setattr(THRESHOLDS, "heavy_work", 0)
    with comparing.always_restarting():
        answer, points = restarts_in(text, method)
    assert answer == expected and set(points) == {point}

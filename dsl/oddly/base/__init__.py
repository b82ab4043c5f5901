"""Every layer stands on this one, which has errors, limits and the budget that enforces them, and thresholds.

Errors are data, with a message, a hint and a place, and only `display` renders them. Work is sized before it is done
and ticks while it goes on, which is where limits, cancelling and progress take effect. Only `platform` starts a thread
or a process. What most layers use is imported from here:

    budget().need_states(len(rows), "This list")    # or a `LimitError` that names the limit to raise
"""

from oddly.base.advice import TRY_DIGITS
from oddly.base.caches import cached, derived
from oddly.base.context import setting
from oddly.base.errors import (
    Diagnostic,
    LimitError,
    NotExact,
    OddlyError,
    OddlyWarning,
    Source,
    Span,
    Undecided,
    Unmet,
    Unsolved,
    did_you_mean,
    nearest,
)
from oddly.base.limits import (
    RUNNING,
    USUAL_LIMITS,
    Budget,
    Limits,
    Progress,
    Report,
    budget,
    need_room_for_arrays,
    over_limit,
    ticking,
)
from oddly.base.numerals import read_whole, write_decimal, write_fraction, write_whole
from oddly.base.thresholds import THRESHOLDS

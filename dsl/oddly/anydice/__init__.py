"""This package interprets AnyDice programs, with the laws of `maths/`.

There a die is a value, each mention of it is a roll of its own, and control never hangs on chance. Chance comes in only
where a function that takes a number or a sequence is given dice, and is run once for each roll. That leaves nothing for
the IR or the engine to do, so a program's tree becomes Python closures (`compiler`), whose dice are tables.

    function: hits ROLL:s { result: ROLL >= 8 }
    output [hits 30d10]    # 31 runs of the body, in place of 211,915,132: see `expansion`
"""

"""A loop is taken for a wait only if that changes nothing, and a flag never stands for two answers."""

import pytest
from porting import IF, STOPS

WAIT = "CALLSTATIC Utility Wait ::NoneVar 0.1"


def loop(test, body, after='SAY "Done."'):
    return f"top: | {test} | JUMPF ::b out | {body} | JUMP top | out: | {after}"


COUNTS = 'SAY "Knock." | IADD k k 1'
UP_TO_ANSWER = "CALLSTATIC Test Count ::i | COMPARELT ::b k ::i"
BUSY = "CALLSTATIC Test IsBusy ::b"


@pytest.mark.parametrize("pause", ["", f"{WAIT} | "])
@pytest.mark.parametrize(
    "code",
    [
        loop(UP_TO_ANSWER, "{}" + COUNTS),
        "CALLSTATIC Test Count k | " + loop("COMPAREGT ::b k 0", '{}SAY "Knock." | ISUBTRACT k k 1'),
        loop(BUSY, '{}SAY "Knock."'),
        loop(BUSY, "{}IADD ::Knocks_var ::Knocks_var 1"),
        loop(BUSY, "{}IADD k k 1", f"CAST ::b k{IF}"),
    ],
    ids=["up to an answer", "down from an answer", "with a line", "with a flag", "with a count that is read"],
)
def test_a_loop_that_does_something_is_never_cut_short(port, code, pause):
    made = port(f"prop Knocks Int\nRun(): {code.format(pause)}")
    if made.status() == "provider":
        assert made.play() == [STOPS]
    else:
        (flag,) = made.function()["flagsToSet"]
        assert made.play({flag: 2}) == ["Knock.", "Knock.", "Done."]


def test_a_counted_loop_may_ask_the_game_in_each_round(port):
    made = port("Run(): " + loop(f"COMPARELT ::b k 2 | JUMPF ::b out | {BUSY}", f"{WAIT} | {COUNTS}"))
    assert (made.play(), made.play({"game.test.isbusy": True})) == (["Done."], ["Knock.", "Knock.", "Done."])


def test_a_wait_with_a_time_limit_ends(port):
    made = port("Run(): " + loop(f"COMPARELT ::b k 50 | JUMPF ::b out | {BUSY}", f"{WAIT} | IADD k k 1"))
    assert (made.status(), made.play()) == ("plays", ["Done."])


@pytest.mark.parametrize(
    "code",
    [
        loop("COMPARELT ::b k 3", 'CALLSTATIC Test IsFree ::c k | JUMPF ::c on | SAY "Free." | on: | IADD k k 1'),
        f"CALLSTATIC Test IsFree ::c n | JUMPF ::c no | IADD n n 1 | CALLSTATIC Test IsFree ::b n{IF}",
        f'ASSIGN ::Knocks_var 1 | SAY "Hm." | CALLSTATIC Test Count ::Knocks_var | CAST ::b ::Knocks_var{IF}',
    ],
    ids=["each round", "another argument", "a variable that was set"],
)
def test_a_question_that_one_flag_cannot_answer_is_required(port, code):
    assert port(f"prop Knocks Int\nRun(Int n): {code}").play()[-1] == STOPS


def test_the_same_question_may_be_asked_twice(port):
    made = port(
        f'Run(Int n): CALLSTATIC Test IsFree ::c n | JUMPF ::c no | SAY "Hm." | CALLSTATIC Test IsFree ::b n{IF}'
    )
    assert made.play({"game.test.isfree.n": True}) == ["Hm.", "yes"]

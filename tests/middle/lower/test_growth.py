"""Lowering does work in proportion to its input. Calls are counted, not timed."""

import cProfile
import pstats

import pytest
from porting import Port


def sums(ifs):
    """Each if has a parameter of its own, and changes one of the script's variables."""
    code = " | ".join(f"JUMPF p{at} past{at} | IADD seen seen p{at} | past{at}:" for at in range(ifs))
    return f"prop Seen Int\nRun({', '.join(f'Int p{at}' for at in range(ifs))}): {code.replace('seen', '::Seen_var')}"


def tail_calls(ifs):
    code = " | ".join(
        f"COMPAREEQ ::b n {at} | JUMPF ::b past{at} | CALLMETHOD F{at} self ::NoneVar | RETURN None | past{at}:"
        for at in range(ifs)
    )
    return "\n".join([f"Run(Int n): {code}", *(f'F{at}(): SAY "{at}"' for at in range(ifs))])


def calls_to_compile_back(folder, text):
    port, profile = Port(folder, text), cProfile.Profile()
    assert profile.runcall(port.back).ok
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize("script", [sums, tail_calls])
def test_ten_times_the_ifs(tmp_path, script):
    _, few, many = (calls_to_compile_back(tmp_path / str(ifs), script(ifs)) for ifs in (1, 30, 300))
    assert many < 10.5 * few

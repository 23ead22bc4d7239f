"""Written stories of any size, with a way through each: one that grows in lines, and one that grows in flags."""

from pathlib import Path

_SCENES_IN_A_CHAPTER, _FLAGS_IN_A_SCENE = 25, 4

_MAIN = """graph tale:main
var coins = 5 in 0..20
var trust = 0 in -5..5

== start
choice "How do you come?"
  * "As a stranger"
  * "As a friend"
    set trust += 2
  * "As a beggar"
    set coins -= 4
"You are known here." if trust > 0 or coins < 5
call greeting
{calls}call greeting
"That is all."
end

graph greeting

== start
Keeper: cycle "Evening." | "Back again?"
return
"""
_OF_LINES = """
== scene{n}
bg bg/room{n}.png ms=300
"The door of room {n} stands open, and somebody has been at the lamp."
Keeper: "You again, and in room {n}." if trust > 0
Keeper: "There was a time when I would have asked what you wanted with room {n}."
choice "What do you say in room {n}?"
  * "Ask about room {n}"
    call greeting
    if trust > 1
      Keeper: "They left room {n} an hour ago, and they took the ladder."
    else
      Keeper: "Nobody has been in room {n}."
      set trust += 1
  * "Pay for lamp {n}" if coins >= 3 else disable "Too dear"
    set coins -= 3, trust -= 1
    Keeper: $"After lamp {n}, that leaves you {{coins}}."
  * "Work in room {n}"
    set coins += 2
"She goes back to page {n} of her ledger."
-> scene{next}
"""
_FLAGS = """var asked{n} = false
var paid{n} = false
var favours{n} = 0 in 0..3
var mood{n} = "calm"
"""
_OF_FLAGS = """
== scene{n}
choice "What do you say in room {n}?"
  * "Ask about room {n}"
    set asked{n} = true, favours{n} += 1
  * "Pay for lamp {n}"
    set paid{n} = true, mood{n} = "glad"
  * "Do a favour in room {n}"
    set favours{n} += 2
Keeper: "You are curious in room {n}." if asked{n} and asked{before}
Keeper: "You are generous in room {n}." if paid{n} or paid{before}
Keeper: "I am glad of you in room {n}." if mood{n} == "glad" or favours{n} > 1
-> scene{next}
"""


def story_of_lines(lines: int, folder: Path) -> list[str]:
    """Its few flags are tested and set all through it. Returns the options that lead to its end."""
    return _write(folder, lines // _OF_LINES.count("\n"), _OF_LINES, "")


def story_of_flags(flags: int, folder: Path) -> list[str]:
    """Each scene sets flags that it and some far later ones test. Returns the options that lead to its end."""
    return _write(folder, flags // _FLAGS_IN_A_SCENE, _OF_FLAGS, _FLAGS)


def _write(folder: Path, scenes: int, scene: str, declarations: str) -> list[str]:
    folder.mkdir(parents=True)
    starts = range(0, scenes, _SCENES_IN_A_CHAPTER)
    calls = "".join(f"call chapter{chapter}\n" for chapter in range(len(starts)))
    (folder / "main.story").write_text(_MAIN.format(calls=calls))
    for chapter, start in enumerate(starts):
        own = range(start, min(start + _SCENES_IN_A_CHAPTER, scenes))
        parts = [f"graph tale:chapter{chapter}\n", *(declarations.format(n=n) for n in own)]
        parts += (scene.format(n=n, before=n // 2, next=n + 1) for n in own)
        (folder / f"chapter{chapter}.story").write_text(f"{''.join(parts)}\n== scene{own.stop}\nreturn\n")
    return ["As a stranger", *(f"Ask about room {n}" for n in range(scenes))]

"""Builds corpus/lantern/Lantern.esp. It has no master, so its form ids start at 0."""

from itertools import count

from plugins import GET_STAGE, Ref, condition, message
from quest_records import (
    COMPLETES,
    GET_IS_ALIAS_REF,
    GOODBYE,
    INITIALLY_DISABLED,
    RUNS_ONCE,
    SAY_ONCE,
    START_ENABLED,
    START_UP,
    alias,
    entry,
    phase,
    says,
    skyrim,
    stage,
)

QUEST, QUARREL, DOWNHILL, BEDTIME, QUESTION, CELL = range(0x800, 0x806)
HEDDA_BASE, ORM_BASE, BARROW_BASE, LANTERN_BASE, HEDDA_REF, ORM_REF, BARROW_REF, LANTERN_REF = range(0x810, 0x818)
HELLO, DARK, THIEF, PAY, ACCEPT, DEAD, BOOK, DEMAND, CULPRIT = range(0x820, 0x829)
ACCEPTING, DEMANDING = 0x830, 0x831  # lines, after which their fragments' scripts are named
HEDDA, ORM, BARROW, LANTERN = range(4)  # aliases


def lantern():
    forms = count(0x900)
    return skyrim.plugin(*_things(), _quest(), *_dialogue(forms), *_scenes(forms), masters=[])


def _things():
    yield skyrim.npc(HEDDA_BASE, "LanternHedda", "Hedda", female=True)
    yield skyrim.npc(ORM_BASE, "LanternOrm", "Orm")
    yield skyrim.named("ACTI", BARROW_BASE, "LanternBarrow", "the barrow")
    yield skyrim.named("ACTI", LANTERN_BASE, "LanternLamp", "the lantern")
    yield skyrim.cell(
        CELL,
        "LanternNetherWick",
        "Nether Wick",
        skyrim.placed(HEDDA_REF, "LanternHeddaRef", HEDDA_BASE, kind="ACHR"),
        skyrim.placed(ORM_REF, "LanternOrmRef", ORM_BASE, kind="ACHR", flags=INITIALLY_DISABLED),
        skyrim.placed(BARROW_REF, "LanternBarrowRef", BARROW_BASE),
        skyrim.placed(LANTERN_REF, "LanternLampRef", LANTERN_BASE),
    )
    yield message(
        QUESTION,
        "LanternQuestion",
        "The handle is warm. Two people are carefully not looking at you.",
        "Carry it down to the village",
        "Leave it where it is",
        "Think about it",
    )


def _quest():
    journal = {
        10: "I have reached Nether Wick after dark. There is more of it than I expected.",
        20: "The village lantern has gone up to the barrow, apparently on foot.",
        30: "I have found the lantern. A dead man is reading by it.",
        40: None,
        50: "One lantern, two claims. I seem to be the only one here who is not family.",
        100: "Nether Wick has its light back, and a dead man on the bench beneath it. He is on page one.",
        110: "I left them the lantern and the eleven pages. On the way down I found the ditch again.",
    }
    stages = (
        stage(
            number,
            entry(words, flags=COMPLETES * (number >= 100), run=f"Fragment_{at}"),
            flags=START_UP * (number == 10),
        )
        for at, (number, words) in enumerate(journal.items())
    )
    choosing = {"Question": Ref(QUESTION), "Downhill": Ref(DOWNHILL), "Bedtime": Ref(BEDTIME)}
    return skyrim.quest(
        QUEST,
        "LanternPages",
        *stages,
        name="Eleven Pages",
        flags=START_ENABLED | RUNS_ONCE,
        objectives=[
            skyrim.objective(10, "Ask the lamplighter about the dark", HEDDA),
            skyrim.objective(20, "Follow the footprints", BARROW),
            skyrim.objective(30, "Ask for the lantern back", ORM),
            skyrim.objective(50, "Decide who gets the lantern", LANTERN),
        ],
        aliases=[
            alias(HEDDA, "Hedda", actor=HEDDA_BASE),
            alias(ORM, "Orm", actor=ORM_BASE),
            alias(BARROW, "Barrow", reference=BARROW_REF, scripts={"LanternBarrowScript": {}}),
            alias(LANTERN, "Lantern", reference=LANTERN_REF, scripts={"LanternChoiceScript": choosing}),
        ],
        fragments={f"QF_LanternPages_{QUEST:08X}": {"Alias_Orm": Ref(QUEST, ORM), "Quarrel": Ref(QUARREL)}},
    )


def _dialogue(forms):
    def line(who, at, *responses, form=None, **more):
        """`at` is the quest's stage, or None for any."""
        when = [condition(GET_IS_ALIAS_REF, "==", 1, who)]
        when += [condition(GET_STAGE, "==", at, QUEST)] if at else []
        fragment = {"fragments": {f"TIF__{form:08X}": {}}, "end": "Fragment_0"} if form else {}
        return skyrim.info(form or next(forms), *responses, when=when, **fragment, **more)

    def branch(name, first, *rest, priority=50):
        """Each topic is its form, the player's words and the answer."""
        form = next(forms)
        yield skyrim.branch(form, f"Lantern{name}", QUEST, first[0])
        for at, (topic, prompt, info) in enumerate([first, *rest]):
            editor_id = f"Lantern{name}Topic{at or ''}"
            yield skyrim.topic(topic, editor_id, QUEST, info, prompt=prompt, branch=form, priority=priority)

    yield skyrim.topic(
        HELLO,
        "LanternHello",
        QUEST,
        line(HEDDA, 10, "Mind the ditch. No, the other... well. You've found it."),
        line(HEDDA, 20, "Up the hill. It's the only grave with a light on."),
        line(ORM, 30, "Shut the door. You're making the words jump."),
        line(ORM, 50, "Take your time. I have found there's plenty."),
        subtype="HELO",
    )
    stolen = (
        "We have one lantern, and for three nights somebody else has had it.",
        "Thirty years a lamplighter. Now I'm a woman with a pole.",
    )
    footprints = "The footprints go up to the barrow. They also start there."
    wage = "You'd be able to see where you were going."
    warning = "Good. If anyone in there talks to you, don't encourage him."
    yield from branch(
        "Dark",
        (DARK, "Why is it so dark?", line(HEDDA, 10, *stolen, leads_to=[THIEF, PAY, ACCEPT])),
        (THIEF, "Who would steal a lantern?", line(HEDDA, None, footprints, leads_to=[PAY, ACCEPT])),
        (PAY, "Is there a reward?", line(HEDDA, None, wage, leads_to=[ACCEPT])),
        (ACCEPT, "I'll fetch it.", line(HEDDA, None, warning, form=ACCEPTING, flags=GOODBYE)),
    )
    since = "Since the spring. It's done wonders for my reading."
    yield from branch("Dead", (DEAD, "Aren't you dead?", line(ORM, 30, since, flags=SAY_ONCE)), priority=70)
    plot = (
        "The Jarl Is Indisposed. Somebody has poisoned him, and I died with eleven pages to go.",
        "My wife buried it with me, which was thoughtful. She did not bury a candle.",
    )
    yield from branch("Book", (BOOK, "What are you reading?", line(ORM, 30, *plot, flags=SAY_ONCE)), priority=60)
    referral = line(
        ORM, 30, "Take it up with my wife. That's her on the path. I know the pole.", form=DEMANDING, flags=GOODBYE
    )
    yield from branch("Demand", (DEMAND, "The village wants its lantern back.", referral))
    secret = line(HEDDA, 50, "The cook. I looked, at the funeral.", "If you tell him, there's room in here for two.")
    yield from branch("Culprit", (CULPRIT, "Do you know how the book ends?", secret))


def _scenes(forms):
    def scene(form, name, *lines):
        topics = [next(forms) for _ in lines]
        for topic, (_, words) in zip(topics, lines, strict=True):
            yield skyrim.topic(topic, "", QUEST, skyrim.info(next(forms), words), subtype="SCEN")
        actions = [says(who, topics[at], at) for at, (who, _) in enumerate(lines)]
        fragments = {f"SF_Lantern{name}_{form:08X}": {}}
        phases = [phase() for _ in lines]
        yield skyrim.scene(form, f"Lantern{name}", QUEST, phases, actions, fragments=fragments, end="Fragment_0")

    yield from scene(
        QUARREL,
        "Quarrel",
        (ORM, "Hedda. You look well."),
        (HEDDA, "I look like everybody else, Orm. It's pitch dark."),
        (ORM, "I only had eleven pages left."),
        (HEDDA, "Eleven pages, in three nights?"),
        (ORM, "I keep going back to the beginning."),
        (HEDDA, "Whatever for?"),
        (ORM, "Once it's finished, I've no reason to be up."),
        (HEDDA, "You might have come to the house."),
        (ORM, "I did. You'd moved my chair. It looked better there."),
    )
    yield from scene(
        DOWNHILL,
        "Downhill",
        (ORM, "Quite right. I expect it was the steward."),
        (HEDDA, "There's a bench under the lamp post, you old fool. Bring the book."),
        (ORM, "People will stare."),
        (HEDDA, "They'll be able to."),
    )
    yield from scene(
        BEDTIME,
        "Bedtime",
        (HEDDA, "Move up, then. And do the voices."),
        (ORM, "What about the village?"),
        (HEDDA, "The village knows where the ditch is."),
        (ORM, "From where I left off?"),
        (HEDDA, "No. From the beginning."),
    )

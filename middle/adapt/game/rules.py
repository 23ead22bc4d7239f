"""What every rule of the game needs at hand."""

from collections.abc import Mapping, Sequence

from ...plugin.forms import FormId
from ..form.draft import slug
from ..form.queries import callees
from ..form.statements import Block, Line, Note, NoteKind, Say
from ..form.terms import Text
from ..scripts.calls import Calls
from ..scripts.frame import Frame
from ..scripts.values import Instance, Value
from .questions import Questions
from .state import State
from .texts import Texts, pages

Voices = Mapping[tuple[FormId, int], Mapping[str, str]]  # by INFO and response: each voice type's file


class Rules:
    def __init__(self, calls: Calls, voices: Voices) -> None:
        self.calls, self.voices = calls, voices
        self.slots, self.program, self.operators, self.draft = calls.slots, calls.program, calls.operators, calls.draft
        self.mod, self.names = self.program.mod, self.slots.names
        self.state = State(self.slots)
        self.questions = Questions(self.state)
        self.texts = Texts(self.questions)

    def send(self, instance: Instance, event: str, args: Sequence[Value] = (), within: FormId | None = None) -> Block:
        self.calls.method(frame := Frame(self.operators, within), instance, event, list(args))
        return tuple(frame.out)

    def fragment(self, form: FormId, event: str, *args: Value, number: int | None = None, entry: int = 0) -> Block:
        """What the game runs when that happens to a record."""
        block: Block = ()
        for own in self.mod.fragments(form):
            if (own.event, own.number, own.log_entry or 0) == (event, number, entry):
                script, function = own.script.lower(), own.function.lower()
                if script not in self.program.scripts:
                    cause = f"the script {own.script} was not given, so its {own.function} does not run"
                    block += (Note(NoteKind.GAP, cause, record=self.mod.place(form)),)
                    continue
                instance = self.program.instance(form, script) or Instance(form, script, {})
                block += (run := self.send(instance, function, args, self.mod.quest_of(form)))
                for routine in callees(run):
                    if routine.name.startswith("fragment"):
                        routine.name = slug(f"{self.names.id(form)} {event} {'' if number is None else number}", 60)
        return block

    def say(self, text: str, line: Line, speaker: Text = (), quest: FormId | None = None, voice: str = "") -> Block:
        parts = (self.texts.fill(page, quest) for page in pages(text))
        return tuple(Say(part, speaker, voice, (line,)) for part in parts if part)

"""The scripted model: it plays one step for each request and notes what it is told."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Call:
    tool: str
    input: Json | str


# Text ends the model's turn.
Step = Call | str
STOP = "Done."


@dataclass
class Model:
    steps: list[Step]
    # What was new in each request, so `heard[n + 1]` is the answer to step `n`.
    heard: list[str] = field(default_factory=list)
    seen: Counter[str] = field(default_factory=Counter)

    def exchange(self, conversation: list[str], has_tools: bool) -> tuple[str, Step]:
        """Returns a call id and the next step. Past the end of the script, the model only tries to stop."""
        if not has_tools:  # A request for a title or a route is not part of the conversation.
            return "aside", "ok"
        # Every request repeats the conversation so far. Counting keeps a real repetition visible.
        pieces = Counter(piece.strip() for piece in conversation)
        self.heard.append("\n".join((pieces - self.seen).elements()))
        self.seen |= pieces
        turn = len(self.heard) - 1
        return f"toolu_{turn:04}", self.steps[turn] if turn < len(self.steps) else STOP

"""Pairs a dialog's messages into exchanges."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from memorydash.dialog.cleaning import Dialog
from memorydash.dialog.marks import Mark
from memorydash.dialog.messages import Message
from memorydash.dialog.work import joined, render_work
from memorydash.hub.document import Exchange, model_label


@dataclass(frozen=True)
class LoggedExchange:
    """One exchange as the log has it. Its answer may still grow."""

    id: str  # from the question, so it survives a migration or a repair of the log
    question: Message
    answers: list[Message] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)  # of the question and the answers, among the log's messages

    @property
    def last(self) -> Message:
        return self.answers[-1] if self.answers else self.question

    def answers_in(self, text: str) -> int:
        """How many of the answer's messages a saved text seems to reach."""
        counts = (count for count, answer in enumerate(self.answers, 1) if answer.text and answer.text in text)
        return max(counts, default=len(self.answers))

    def exchange(self, start: int = 0, stop: int | None = None) -> Exchange:
        answers = self.answers[start:stop]
        models = dict.fromkeys(filter(None, (model_label(answer.model) for answer in answers if answer.model)))
        works = [answer.work for answer in answers if answer.work]
        parts = [*(answer.text for answer in answers), render_work(joined(works)) if works else ""]
        return Exchange(self.question.text, "\n\n".join(filter(None, parts)), ", ".join(models))


def pair(dialog: Dialog, only_talk: Mark) -> list[LoggedExchange]:
    """Up to `only_talk`, nothing but typed prompts and the model's text is taken."""
    exchanges: list[LoggedExchange] = []
    asked: Counter[str] = Counter()
    for position, (message, digest) in enumerate(zip(dialog.messages, dialog.digests, strict=True)):
        if not message.is_talk and (len(exchanges), len(exchanges[-1].answers) if exchanges else 0) < only_talk:
            continue
        if message.from_user:
            asked[digest] += 1
            exchanges.append(LoggedExchange(f"{digest}-{asked[digest]}", message, [], [position]))
        elif exchanges:
            exchanges[-1].answers.append(message)
            exchanges[-1].positions.append(position)
    return exchanges


def numbered(logged: Sequence[LoggedExchange], numbers: Sequence[int]) -> set[str]:
    """The ids of the exchanges with these numbers."""
    return {logged[number - 1].id for number in numbers if 0 < number <= len(logged)}


def mark_of(logged: Sequence[LoggedExchange], seen: Mapping[str, int]) -> Mark:
    return max((Mark(number, seen[one.id]) for number, one in enumerate(logged, 1) if one.id in seen), default=Mark())


def seen_up_to(logged: Sequence[LoggedExchange], mark: Mark) -> dict[str, int]:
    return {
        one.id: min(mark.answers, len(one.answers)) if number == mark.exchanges else len(one.answers)
        for number, one in enumerate(logged[: mark.exchanges], 1)
    }

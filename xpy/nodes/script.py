"""Timed lists of messages."""

from pathlib import Path

from xpy import Checker, Command, Node, Seconds, attribute, event, fold, message


class Script(Node):
    """Sends the messages of a file, each at its time.

    A line is `SECONDS NODE.MESSAGE ARGUMENTS`, or a `label:` that begins a section. Times count
    from the start of their section.
    """

    file: Path = attribute(..., "The text file.", fixed=True)

    finished = event("A section has sent its last message.")

    def __init__(self) -> None:
        super().__init__()
        self._labels: list[str] = []
        self._sections: dict[str, list[tuple[float, Command]]] = {}

    def check(self, checker: Checker) -> None:
        label = ""
        for line in checker.lines(self.file) or ():
            if line.words[0].endswith(":") or line.words[1:] == [":"]:
                name = line.words[0].removesuffix(":")
                label = fold(name)
                if label in self._sections or not label:
                    line.error(
                        f'there is already a label "{name}".' if label else "name the label."
                    )
                elif len(line.words) > 1 and line.words[1] != ":":
                    line.error("a label stands on a line of its own.")
                self._labels.append(name)
                self._sections[label] = []
                continue
            seconds = line.value(Seconds, "the start of a script's line", 0, 1)
            if seconds is not None and (command := line.command(1)):
                self._sections.setdefault(label, []).append((seconds, command))

    def choices(self, message: str) -> list[str] | None:
        return self._labels if message == "call" else None

    @message
    def execute(self) -> None:
        """Runs the first section."""
        self.call(next(iter(self._sections), ""))

    @message
    def call(self, label: str) -> None:
        """Runs the section under that label from its start. Other sections run on."""
        key = fold(label)
        if key and key not in self._sections:
            self.complain(f'this script has no label called "{label}".')
            return
        self.cancel(self._send, key)
        section = self._sections.get(key, [])
        for seconds, command in section:
            self.after(seconds, self._send, key, command)
        self.after(max((seconds for seconds, _ in section), default=0), self._send, key, None)

    @message
    def stop(self) -> None:
        """Sends nothing more."""
        self.cancel(self._send)

    def _send(self, section: str, command: Command | None) -> None:
        if command:
            command.send()
        else:
            # Once its last messages have arrived.
            self.after(0, self.finished.fire)

"""Writing a run's files while it trains, when another program may be holding one open."""

from collections.abc import Callable

from anachrony_env import AnachronyError


class Outputs:
    """A write that fails is reported once and tried again later, so that training goes on."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self.waiting: dict[str, Callable[[], None]] = {}
        """The latest write of each file that is out of date."""

    def write(self, name: str, action: Callable[[], None]) -> None:
        try:
            action()
        except (AnachronyError, OSError) as error:
            if name not in self.waiting:
                self._say(f"{error}. The run goes on without it for now.")
            self.waiting[name] = action
        else:
            self.waiting.pop(name, None)

    def retry(self) -> None:
        for name, action in list(self.waiting.items()):
            self.write(name, action)

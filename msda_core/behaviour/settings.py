"""The settings that every task has. A task adds its own, in a subclass."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from ..errors import MsdaError
from ..settings import MAX_RANDOM_SEED, setting

SHARED_TEXTS = {
    "participant": "Participant ID",
    "taken": "This ID has finished already. Please enter another.",
    "continue": "Continue",
    "card": "Hold a bank card against the screen. Move the slider until the box is as wide as its long side.",
    "distance": "Distance from your eyes to the screen, in cm",
    "too_large": "The pictures do not fit. Enlarge the window, or sit at most {cm} cm away and enter that.",
    "loading": "Loading the pictures",
    "practice": "First come a few practice trials.",
    "start": "The experiment starts now. It has {total} trials, with breaks.",
    "resume": "Welcome back, {participant}. You have done {done} of {total} trials.",
    "break": "You have done {done} of {total} trials. Take a break if you like.",
    "space": "Press the space bar to go on.",
    "right": "Correct",
    "wrong": "Incorrect",
    "end": "That was the last trial. Thank you!",
    "saved": "Your answers are in the file {file}. Please tell the experimenter.",
    "save": "Save the file",
    "sending": "Sending your answers",
    "unsent": "Your answers could not be sent. Check your connection, and reload this page.",
}
KEY = re.compile("[a-z0-9]|left|right|up|down")


@dataclass(frozen=True)
class ExperimentSettings:
    """A setting named NAME_key holds a response key, and {NAME} stands for that key in the texts."""

    practice: int = setting(4, "Trials that are saved but not analysed", 0, 1000)
    break_every: int = setting(48, "Trials between breaks, within a block", 1, 100_000)
    shuffle_blocks: bool = setting(True, "Give each participant their own order of blocks")
    feedback: str = setting("none", "On which trials", choices=("none", "practice", "all"))
    distance_cm: float = setting(80.0, "The viewing distance that the calibration first offers", 10, 500)
    fullscreen: bool = setting(True, "Fill the screen")
    seed: int = setting(0, "For the order of trials", 0, MAX_RANDOM_SEED)
    texts: Mapping[str, str] = field(default_factory=lambda: SHARED_TEXTS)

    def __post_init__(self) -> None:
        used: dict[str, str] = {}
        for name, given in self.keys.items():
            if not KEY.fullmatch(key := given.strip().lower()):
                raise MsdaError(
                    f"{name} must be a letter, a digit, or left, right, up or down, not {given!r}"
                )
            if used.setdefault(key, name) != name:
                raise MsdaError(f"{used[key]} and {name} are both {key!r}")
            object.__setattr__(self, name, key)

    @property
    def keys(self) -> dict[str, str]:
        return {name: value for name, value in vars(self).items() if name.endswith("_key")}

    @property
    def trial_seconds(self) -> float:
        """About how long a trial takes. Here that is just the response."""
        return 1.0

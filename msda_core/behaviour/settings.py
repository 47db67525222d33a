"""What an experimenter can set, and its form as a TOML file. The defaults are the paper's."""

import json
import re
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from ..errors import MsdaError
from .trials import REPEATS

FORMAT = "msda-experiment-settings/1"
TEXTS = {
    "title": "Same or different?",
    "participant": "Participant ID",
    "taken": "This ID has finished already. Please enter another.",
    "continue": "Continue",
    "card": "Hold a bank card against the screen. Move the slider until the box is as wide as its long side.",
    "distance": "Distance from your eyes to the screen, in cm",
    "too_large": "The pictures do not fit. Enlarge the window, or sit at most {cm} cm away and enter that.",
    "loading": "Loading the pictures",
    "instructions": "You will see two pictures, one after the other. The second shows the same object from "
    "another side, or a different object.\n\nWhen the question appears, press {yes} if they were the same "
    "object, and {no} if they were not.\n\nPlease keep your distance from the screen.",
    "practice": "First come a few practice trials.",
    "start": "The experiment starts now. It has {total} trials, with breaks.",
    "resume": "Welcome back, {participant}. You have done {done} of {total} trials.",
    "break": "You have done {done} of {total} trials. Take a break if you like.",
    "space": "Press the space bar to go on.",
    "question": "Are the objects shown the same?",
    "answers": "{yes} = YES          {no} = NO",
    "right": "Correct",
    "wrong": "Incorrect",
    "end": "That was the last trial. Thank you!",
    "saved": "Your answers are in the file {file}. Please tell the experimenter.",
    "save": "Save the file",
    "sending": "Sending your answers",
    "unsent": "Your answers could not be sent. Check your connection, and reload this page.",
}
CHOICES = {"pair": ("block", "foil"), "feedback": ("none", "practice", "all")}
RANGES = {
    "repeats": (1, 1000),
    "practice": (0, 1000),
    "break_every": (1, 100_000),
    "blank_ms": (0, 60_000),
    "stimulus_ms": (1, 600_000),
    "distance_cm": (10, 500),
    "seed": (0, 1 << 62),
}
KEY = re.compile("[a-z0-9]|left|right|up|down")


@dataclass(frozen=True)
class Settings:
    pair: str = "block"
    repeats: int = REPEATS
    practice: int = 4
    break_every: int = 48
    shuffle_blocks: bool = True
    blank_ms: int = 1000
    stimulus_ms: int = 4000
    yes_key: str = "f"
    no_key: str = "j"
    feedback: str = "none"
    distance_cm: float = 80.0
    fullscreen: bool = True
    seed: int = 0
    texts: Mapping[str, str] = field(default_factory=lambda: TEXTS)

    def __post_init__(self) -> None:
        for item in fields(self)[:-1]:
            _check(item.name, getattr(self, item.name), item.default)
        if self.yes_key == self.no_key:
            raise MsdaError(f"yes_key and no_key are both {self.yes_key!r}")

    def to_toml(self) -> str:
        def lines(values: Mapping[str, Any]) -> str:
            return "".join(
                f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in values.items()
            )

        plain = {key: value for key, value in asdict(self).items() if key != "texts"}
        return lines({"format": FORMAT, **plain}) + "\n[texts]\n" + lines(self.texts)


def load_settings(path: Path | None, changes: Mapping[str, Any]) -> Settings:
    """The defaults, then the file, then those `changes` that are not None."""
    given = read_toml(path) if path else {}
    if (version := given.pop("format", FORMAT)) != FORMAT:
        raise MsdaError(f"{path} has the format {version!r}, and this version reads {FORMAT!r}")
    given |= {key: value for key, value in changes.items() if value is not None}
    texts = given.pop("texts", {})
    if not isinstance(texts, dict) or not all(isinstance(text, str) for text in texts.values()):
        raise MsdaError(f"{path}: [texts] must hold quoted text only")
    refuse_unknown(given, [item.name for item in fields(Settings)], "setting")
    refuse_unknown(texts, list(TEXTS), "text")
    plain: dict[str, Any] = {
        key: value.strip().lower() if isinstance(value, str) else value for key, value in given.items()
    }
    return Settings(**plain, texts=TEXTS | texts)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise MsdaError(f"{path} is not UTF-8 text: save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise MsdaError(f"{path} is not valid TOML: {error}") from None


def refuse_unknown(given: Mapping[str, Any], known: list[str], kind: str) -> None:
    for name in given:
        if name not in known:
            near = get_close_matches(name, known, 1)
            hint = f"did you mean {near[0]!r}?" if near else f"the choices are {', '.join(known)}"
            raise MsdaError(f"there is no {kind} {name!r}: {hint}")


def _check(name: str, value: Any, default: Any) -> None:
    if type(value) is not type(default) and (type(value), type(default)) != (int, float):
        raise MsdaError(f"{name} must be like {json.dumps(default)}, not {value!r}")
    if name in CHOICES and value not in CHOICES[name]:
        raise MsdaError(f"{name} is one of {', '.join(CHOICES[name])}, not {value!r}")
    if name in RANGES and not RANGES[name][0] <= value <= RANGES[name][1]:
        raise MsdaError("{} must be {:,} to {:,}, not {}".format(name, *RANGES[name], value))
    if name.endswith("_key") and not KEY.fullmatch(value):
        raise MsdaError(f"{name} must be a letter, a digit, or left, right, up or down, not {value!r}")

"""The README's picture: the first object of the default preset, recovered by every model."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
import hand


def steps():
    yield from hand.open_tab()
    yield from hand.click("msda.generate()")
    yield from hand.click("msda.recover()")
    yield from hand.click("msda.recover_all()")
    yield from hand.picture("panel")


hand.play(steps(), viewport_aa="16")

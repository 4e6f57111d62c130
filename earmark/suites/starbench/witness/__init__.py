"""`signal`: a listener made of plain signal processing. It witnesses keys, and is a baseline."""

from earmark.suites.starbench.witness.hearing import Hearing, Sound
from earmark.suites.starbench.witness.listener import SignalListener, listen

__all__ = ["Hearing", "SignalListener", "Sound", "listen"]

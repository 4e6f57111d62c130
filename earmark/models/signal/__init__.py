"""`signal`: a listener made of plain signal processing. It witnesses keys, and is a baseline."""

from earmark.models.signal.hearing import Hearing, Sound
from earmark.models.signal.listener import SignalListener, listen

__all__ = ["Hearing", "SignalListener", "Sound", "listen"]

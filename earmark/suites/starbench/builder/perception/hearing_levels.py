"""From hearing level to digital level: RMS dBFS = dB HL + reference(frequency) - 100.

This relation was measured on STAR-Bench's sample tones between 750 and 1245 Hz. Elsewhere the
references are those usually given for TDH-49 earphones, which fit the measured ones.
"""

import math

import numpy as np

REFERENCE_DB_SPL = {
    125: 47.5,
    250: 26.5,
    500: 13.5,
    750: 8.5,
    1000: 7.5,
    1500: 7.5,
    2000: 11.0,
    3000: 9.5,
    4000: 10.5,
    6000: 13.5,
    8000: 13.0,
}
_FULL_SCALE_DB_SPL = 100
_SINE_CREST_DB = 10 * math.log10(2)


def peak_dbfs(frequency_hz: float, level_db_hl: float) -> float:
    reference = np.interp(frequency_hz, list(REFERENCE_DB_SPL), list(REFERENCE_DB_SPL.values()))
    # Rounded, so that the last bit of one machine's logarithm cannot change a recipe's digest.
    return round(float(level_db_hl + reference - _FULL_SCALE_DB_SPL + _SINE_CREST_DB), 4)

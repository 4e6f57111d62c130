"""The tags that say how hard a composed item is. Builders write them, and reports plot them."""

#: How far the asked sound lies above the background. `earmark vary` has the tag `snr_db`.
EVENT_SNR_DB = "event_snr_db"
#: How much of the asked sound is covered by other events: 0, 50 or 100.
OVERLAP_PERCENT = "overlap_percent"
#: How large the change is that an edit asks for: 1, 2 or 3.
CHANGE_SIZE = "change_size"

GRADES = (EVENT_SNR_DB, OVERLAP_PERCENT, CHANGE_SIZE)

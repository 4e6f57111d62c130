"""Tables with a row for each label: DCASE's, Raven's selection tables, and similar ones."""

from earmark.corpora.timed.label_file import BESIDE, LabelFile
from earmark.tables.rows import MissingColumnError, Row, Table, read_table_in_parts
from earmark.tables.time_columns import SpanColumns, span_columns

#: For each kind of column, the first of these names that the table has is used.
_LABELS = (
    *("event_label", "label", "annotation", "common_name", "species", "class", "event"),
    *("sound_event", "call_type", "species_code", "tags", "tag"),
)
_SPEAKERS = ("speaker", "speaker_id")
_TEXTS = ("text", "transcript", "word")
_FILES = (
    *("filename", "file_name", "file", "path", "audio_filepath", "audio", "recording"),
    *("recording_id", "segment_id", "begin_file", "begin_path"),
)
#: If Raven opened several files as one, "Begin Time" counts from the first of them.
_TIME_IN_FILE = "file_offset_(s)"
_DCASE_TIMES = SpanColumns("onset", "offset")


def read_label_table(file: LabelFile) -> None:
    """Raises MissingColumnError for a table that has no timed labels."""
    file.unit = "row"
    for table in read_table_in_parts(file.path, required=[(*_LABELS, *_SPEAKERS, *_TEXTS)]):
        add_rows(table, file)


def add_rows(table: Table, file: LabelFile) -> None:
    is_dcase = {"onset", "offset"} <= set(table.columns)  # Its columns may all be empty.
    times = _DCASE_TIMES if is_dcase else span_columns(table, table.columns)
    if not (times.start and (times.end or times.duration)):
        raise MissingColumnError(
            f"{table.path} has no columns with the times of its labels. Call them onset and offset."
        )
    columns = [
        next((name for name in names if name in table.columns), "")
        for names in (_LABELS, _SPEAKERS, _TEXTS, _FILES, ("group",), ("tier",))
    ]
    usual_tier = "words" if "word" in columns else ""
    for row in table.rows:
        label, speaker, text, recording, group, tier = (name and row[name] for name in columns)
        entry = file.entry(recording or BESIDE, row.number)
        entry.group = group or entry.group
        try:
            # DCASE lists a recording in which nothing is heard with only its name.
            if (name := label or speaker or text) or row[times.start]:
                times_s, is_speaker = _times_s(row, times), bool(speaker and not label)
                file.add(
                    recording or BESIDE,
                    row.number,
                    times_s,
                    name,
                    tier or usual_tier,
                    text,
                    is_speaker,
                )
        except ValueError as error:
            file.problems.append((row.number, str(error)))


def _times_s(row: Row, columns: SpanColumns) -> tuple[float, float]:
    start, end = row.raw.get(columns.start or ""), row.raw.get(columns.end or "")
    # A DCASE table may have a million rows, and its plain seconds are read ten times as fast.
    if columns == _DCASE_TIMES and _is_plain(start) and _is_plain(end):
        return float(str(start)), float(str(end))
    start_s, end_s = columns.times_s(row)
    if start_s is None or end_s is None:
        raise ValueError("the label needs a start and an end; fill them in, or remove the row")
    if (in_file_s := row.seconds(_TIME_IN_FILE)) is not None:
        return in_file_s, in_file_s + end_s - start_s
    return start_s, end_s


def _is_plain(cell: object) -> bool:
    return type(cell) is str and cell.replace(".", "", 1).isdecimal()

// The page of commit 5d06800 kept all marks in one entry for its address, without their benchmark.

function upgradeMarks(cardOf) {
  const key = `earmark errata ${location.pathname}`;
  const rows = storedEntry(key);
  if (!rows) return;
  const present = new Set(allMarks().map(markKey));
  for (const row of Object.values(rows)) {
    const card = cardOf(row);
    if (!(card || correctionsOf(row.id).length) || row.takenBy?.includes(MARKING.benchmark)) continue;
    const mark = { ...newMark({ name: row.id, digest: row.digest }, { ...row, drop: Boolean(row.drop) }), decidedAt: 0 };
    if (!isUpToDate(row, card)) mark.known = [];
    // It may have been applied and undone, or made again afterwards. Only the person knows.
    else if (correctionsOf(row.id).some((correction) => doesWhatIsAsked(correction, mark))) mark.digest = "";
    if (!present.has(markKey(mark))) storeMark(mark);
    // Another benchmark may have the same item, so the row stays, and each takes it once.
    row.takenBy = [...(row.takenBy ?? []), MARKING.benchmark];
  }
  if (!hasUnstoredMarks()) writeEntry(key, rows);
}

// Marking and correcting items in `earmark browse`, and saving that as a sheet for `earmark fix`.
// The marks are kept in the browser, by the item's digest, so that a reload loses nothing.

const STORAGE_NAME = `earmark errata ${location.pathname}`;
const COLUMNS = ["id", "answer", "drop", "reason", "digest"];
// A spreadsheet would run such a cell. `earmark fix` removes the apostrophe again.
const LIKE_A_FORMULA = /^'*(?:\s*[=+\-@＝＋－＠]|[\t\r])/;

let marks = {};
const markName = (card) => `${card.name} ${card.digest}`;
const isMarked = (card) => markName(card) in marks;

function saveMarks() {
  try {
    localStorage.setItem(STORAGE_NAME, JSON.stringify(marks));
  } catch {
    onbeforeunload = () => Object.keys(marks).length > 0 || null; // storage is off, so ask instead
  }
  const count = Object.keys(marks).length;
  byId("download").textContent = `Download ${count} marked as a sheet`;
  byId("download").disabled = byId("forget").disabled = count === 0;
}

function answerControl(card) {
  const choices = (card.options ?? []).map(([label, text]) => new Option(`${label}. ${text}`, text));
  if (choices.length) return element("select", {}, new Option("Keep the answer", ""), ...choices);
  return card.entries?.some(([heading]) => heading === "Answer") && element("input", { placeholder: "New answer" });
}

function errataForm(card) {
  const saved = marks[markName(card)];
  const mark = element("input", { type: "checkbox", name: "mark", checked: Boolean(saved) });
  const drop = element("input", { type: "checkbox", name: "drop", checked: Boolean(saved?.drop) });
  const reason = element("input", { name: "reason", placeholder: "Reason", ariaLabel: "Reason", value: saved?.reason ?? "" });
  const answer = answerControl(card);
  if (answer) Object.assign(answer, { name: "answer", ariaLabel: "New answer", value: saved?.answer ?? "" });
  const footer = element("footer", {}, element("label", {}, mark, " Mark"), answer, element("label", {}, drop, " Drop"), reason);
  footer.oninput = ({ target }) => {
    if (target !== mark) mark.checked = true;
    const row = { id: card.name, answer: answer?.value ?? "", drop: drop.checked ? "yes" : "", reason: reason.value, digest: card.digest };
    if (mark.checked) marks[markName(card)] = row;
    else delete marks[markName(card)];
    saveMarks();
  };
  return footer;
}

function sheetText() {
  const cell = (text) => `"${(LIKE_A_FORMULA.test(text) ? `'${text}` : text).replaceAll('"', '""')}"`;
  const rows = Object.values(marks).map((row) => COLUMNS.map((column) => cell(row[column])));
  return `\ufeff${[COLUMNS, ...rows].map((row) => row.join(",")).join("\r\n")}\r\n`;
}

function startErrata(cards, redraw) {
  try {
    const stored = JSON.parse(localStorage.getItem(STORAGE_NAME)) ?? {};
    // A mark is finished once its item has changed, for example because the sheet was applied.
    for (const name of cards.map(markName)) if (name in stored) marks[name] = stored[name];
  } catch {
    marks = {};
  }
  saveMarks();
  byId("download").onclick = () => {
    const href = URL.createObjectURL(new Blob([sheetText()], { type: "text/csv" }));
    element("a", { href, download: "errata.csv" }).click();
  };
  byId("forget").onclick = () => {
    if (!confirm("Remove all marks from this page?")) return;
    marks = {};
    saveMarks();
    redraw();
  };
}

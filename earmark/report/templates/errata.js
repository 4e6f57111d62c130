// Marking and correcting items in `earmark browse`, and saving that as a sheet for `earmark fix`.

const COLUMNS = ["id", "answer", "drop", "reason", "digest"];
// A spreadsheet would run or retype such a cell. `earmark fix` removes the apostrophe again.
const LIKE_A_FORMULA = /^'*(?:\s*[=+\-@＝＋－＠]|[\t\r])/;
const RETYPED = new RegExp(MARKING.retyped, "i");
const LOOK_AGAIN = "again";

let cardOf;
// Each card's marks, with the one to show first. The key `undefined` has those without a card.
let marksOf = new Map();

const markOf = (card) => marksOf.get(card)?.[0];
const needsAnotherLook = (card) => marksOf.has(card) && !isUpToDate(markOf(card), card);
const isMarked = (card, which) => (which === LOOK_AGAIN ? needsAnotherLook(card) : marksOf.has(card));
const markedCards = () => [...marksOf.keys()].filter(Boolean);
const readyMarks = () => markedCards().filter((card) => !needsAnotherLook(card)).map(markOf);

function loadMarks() {
  marksOf = new Map();
  for (const mark of openMarks(cardOf)) {
    const card = cardOf(mark);
    const others = marksOf.get(card) ?? [];
    marksOf.set(card, isUpToDate(mark, card) ? [mark, ...others] : [...others, mark]);
  }
  const [ready, doubtful, absent] = [readyMarks(), markedCards().filter(needsAnotherLook), marksOf.get(undefined) ?? []].map((each) => each.length);
  Object.assign(byId("download"), { textContent: `Download ${ready} marked as a sheet`, disabled: !ready });
  Object.assign(byId("look-again"), { textContent: `${doubtful} ${doubtful === 1 ? "needs" : "need"} another look`, hidden: !doubtful });
  Object.assign(byId("absent-marks"), { textContent: `Marks kept for items that are dropped or gone: ${absent}`, hidden: !absent });
  byId("forget").disabled = marksOf.size === 0;
}

// `asked` is what the card's form holds, or null to remove the card's mark.
function setMark(card, asked) {
  const before = markOf(card);
  const isSameDecision = before && isUpToDate(before, card) && before.answer === asked?.answer && before.drop === asked?.drop;
  const mark = asked && (isSameDecision ? { ...before, ...asked } : newMark(card, asked));
  if (mark) storeMark(mark);
  for (const each of marksOf.get(card) ?? []) if (!mark || markKey(each) !== markKey(mark)) removeMark(each);
  loadMarks();
}

function answerControl(card) {
  const choices = (card.options ?? []).map(([label, text]) => new Option(`${label}. ${text}`, text));
  if (choices.length) return element("select", {}, new Option("Keep the answer", ""), ...choices);
  return card.entries?.some(([heading]) => heading === "Answer") ? element("input", { placeholder: "New answer" }) : null;
}

function anotherLookNotice(saved, canKeep, keep) {
  const advice = canKeep ? "Your mark goes into no sheet until you keep or change it." : `Your answer “${saved.answer}” is no longer an option. Choose again, or remove the mark.`;
  const text = element("span", {}, `This item was changed or corrected after you marked it. ${advice}`);
  const button = canKeep && element("button", { name: "keep", onclick: keep }, "Keep the mark");
  return element("p", { className: "look-again" }, badge("needs another look"), text, button);
}

function errataForm(card) {
  const saved = markOf(card);
  const mark = element("input", { type: "checkbox", name: "mark", checked: Boolean(saved) });
  const drop = element("input", { type: "checkbox", name: "drop", checked: Boolean(saved?.drop) });
  const reason = element("input", { name: "reason", placeholder: "Reason", ariaLabel: "Reason", value: saved?.reason ?? "" });
  const answer = answerControl(card);
  if (answer) Object.assign(answer, { name: "answer", ariaLabel: "New answer", value: saved?.answer ?? "" });
  const asked = () => ({ answer: answer?.value ?? "", drop: drop.checked, reason: reason.value });
  const notice = needsAnotherLook(card) && anotherLookNotice(saved, asked().answer === saved.answer, save);
  const footer = element("footer", { card, shown: saved }, notice, element("label", {}, mark, " Mark"), answer, element("label", {}, drop, " Drop"), reason);

  function save({ target }) {
    if (target !== mark) mark.checked = true;
    setMark(card, mark.checked ? asked() : null);
    footer.shown = markOf(card);
    if (notice) notice.remove();
  }

  footer.oninput = save;
  return footer;
}

// Only the forms that differ are drawn again, so that no clip stops and no typing is disturbed.
function refreshMarks() {
  loadMarks();
  for (const footer of document.querySelectorAll(".card footer")) {
    if (JSON.stringify(footer.shown) !== JSON.stringify(markOf(footer.card))) footer.replaceWith(errataForm(footer.card));
  }
}

function sheetText(marks) {
  const cell = (text) => `"${(LIKE_A_FORMULA.test(text) || RETYPED.test(text) ? `'${text}` : text).replaceAll('"', '""')}"`;
  const rows = marks.map((mark) => ({ ...mark, drop: mark.drop ? "yes" : "" })).map((row) => COLUMNS.map((column) => cell(row[column])));
  return `\ufeff${[COLUMNS, ...rows].map((row) => row.join(",")).join("\r\n")}\r\n`;
}

function startErrata(cards, redraw) {
  cardOf = cardFinder(cards);
  upgradeMarks(cardOf);
  loadMarks();
  for (const event of ["storage", "focus"]) addEventListener(event, refreshMarks);
  onbeforeunload = () => hasUnstoredMarks() || null;
  byId("download").onclick = () => {
    refreshMarks();
    const href = URL.createObjectURL(new Blob([sheetText(readyMarks().reverse())], { type: "text/csv" }));
    element("a", { href, download: "errata.csv" }).click();
  };
  byId("forget").onclick = () => {
    if (!confirm("Remove all marks of this benchmark?")) return;
    openMarks(cardOf).forEach(removeMark);
    loadMarks();
    redraw();
  };
}

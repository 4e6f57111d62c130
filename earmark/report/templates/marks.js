// The marks that a person makes in `earmark browse`, as the browser keeps them.
//
// Each mark is an entry of its own, so no tab and no other benchmark ever writes over it. It has:
//   benchmark, folders  the benchmark's name, and the digests of the folders where it was seen
//   id, digest          the item, and its version that the person saw
//   answer, drop, reason
//   decidedAt, known    when the answer or drop was chosen, and the item's corrections until then

const MARK_PREFIX = "earmark mark ";
const markKey = (mark) => MARK_PREFIX + JSON.stringify([mark.benchmark, mark.id, mark.digest]);

// The changes that the browser refused to store, by key. A removed mark is null.
const unstored = new Map();

function writeEntry(key, mark) {
  try {
    if (mark) localStorage.setItem(key, JSON.stringify(mark));
    else localStorage.removeItem(key);
    unstored.delete(key);
  } catch {
    unstored.set(key, mark);
  }
}

const storeMark = (mark) => writeEntry(markKey(mark), mark);
const removeMark = (mark) => writeEntry(markKey(mark), null);
const hasUnstoredMarks = () => [...unstored.values()].some(Boolean);

function storedEntry(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

function storedKeys() {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(MARK_PREFIX));
  } catch {
    return []; // storage is switched off
  }
}

function allMarks() {
  const entries = new Map([...storedKeys().map((key) => [key, storedEntry(key)]), ...unstored]);
  return [...entries.values()].filter(Boolean);
}

const correctionsOf = (id) => (Object.hasOwn(MARKING.corrections, id) ? MARKING.corrections[id] : []);

function newMark(card, { answer, drop, reason }) {
  const [decidedAt, known] = [Date.now(), correctionsOf(card.name).map((each) => each.id)];
  return { benchmark: MARKING.benchmark, folders: [MARKING.folder], id: card.name, digest: card.digest, answer, drop, reason, decidedAt, known };
}

function doesWhatIsAsked(correction, mark) {
  if (mark.drop) return correction.drop;
  if (mark.answer) return correction.answer?.trim() === mark.answer.trim();
  return Boolean(mark.reason) && correction.reason === mark.reason.trim();
}

// The log keeps a correction that was undone, so a mark that was applied never comes back.
function wasApplied(mark) {
  const decidedAt = Math.floor(mark.decidedAt / 1000) * 1000; // the log has whole seconds
  const isEarlier = (correction) => mark.known.includes(correction.id) || Date.parse(correction.created_at) < decidedAt;
  return correctionsOf(mark.id).some((correction) => !isEarlier(correction) && doesWhatIsAsked(correction, mark));
}

// Returns a function that gives the card that a mark is about, even if its id or content changed.
function cardFinder(cards) {
  const editable = cards.filter((card) => card.digest);
  const index = (key) => new Map(editable.map((card) => [key(card), card]));
  const [exact, named, alike] = [(card) => `${card.name} ${card.digest}`, (card) => card.name, (card) => card.digest].map(index);
  const dropped = new Set(cards.filter((card) => !card.digest).map((card) => card.name));
  return ({ id, digest }) => exact.get(`${id} ${digest}`) ?? named.get(id) ?? (dropped.has(id) ? undefined : alike.get(digest));
}

const isUpToDate = (mark, card) => mark.id === card?.name && mark.digest === card.digest;

// This benchmark's marks that are still to be applied, newest first.
function openMarks(cardOf) {
  const open = [];
  for (const mark of allMarks().filter((each) => each.benchmark === MARKING.benchmark)) {
    if (!mark.folders.includes(MARKING.folder)) {
      // With the very same item, the folder was moved or copied. Otherwise only the name is equal.
      if (!isUpToDate(mark, cardOf(mark))) continue;
      mark.folders.push(MARKING.folder);
      storeMark(mark);
    }
    if (wasApplied(mark)) removeMark(mark);
    else open.push(mark);
  }
  return open.sort((a, b) => b.decidedAt - a.decidedAt);
}

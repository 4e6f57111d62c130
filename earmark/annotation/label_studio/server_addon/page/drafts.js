// Drafts: each change goes at once into the browser's storage, and from there to the server.
// Label Studio's own drafts are switched off, because they keep the ticks but not the text.

const SEND_DELAY_MS = 500;
const serverFetch = window.fetch.bind(window);
/** By the task's id, the drafts that the server sent with it. */
const fetchedDrafts = new Map();
/** The page on the screen: its task and annotation, and its fields as they were when it opened. */
let openPage = null;
let sendTimer = null;

const storagePrefix = () => `earmark-draft:${APP_SETTINGS.user.email}:`;

function unsentDrafts() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(storagePrefix()));
  return keys.map((key) => JSON.parse(localStorage[key]));
}

/** Draft times only grow, even if the last draft came from a computer whose clock is ahead. */
function storeDraft(draft, after = 0) {
  const time = Math.max(Date.now(), after + 1);
  localStorage[storagePrefix() + draft.ticket] = JSON.stringify({ ...draft, time });
  sendTimer ??= setTimeout(sendDrafts, SEND_DELAY_MS);
  return time;
}

async function sendDrafts() {
  clearTimeout(sendTimer);
  sendTimer = null;
  for (const draft of unsentDrafts()) {
    const body = JSON.stringify(draft);
    const options = { method: "PUT", body, keepalive: body.length < 15000 }; // Browsers limit its size.
    const response = await serverFetch(`/earmark/drafts/${draft.ticket}`, options).catch(() => null);
    const key = storagePrefix() + draft.ticket;
    if (!response?.ok) sendTimer ??= setTimeout(sendDrafts, 6 * SEND_DELAY_MS);
    else if (localStorage[key] === body) localStorage.removeItem(key);
  }
}

/** Save the page, if it has changed since the last time. */
function keepDraft() {
  const page = openPage;
  if (!page || page.isSubmitted || !isOnScreen(page)) return;
  const fields = readFields(page.annotation);
  if (isSame(fields, page.kept)) return;
  page.kept = fields;
  const changes = controlsOf(page.annotation)
    .filter(({ name }) => !isSame(fields[name], page.original[name]))
    .map(({ name, type }) => ({
      name,
      kind: FIELD_KINDS[type].kind,
      title: titleOf(name),
      value: fields[name],
      original: page.original[name],
      place: placeOf(name, page.data),
    }));
  // Label Studio keeps Update grey until a tick changes, unless there is a draft.
  if (page.annotation.pk && !page.annotation.draftId) page.annotation.setDraftId(-1);
  const { ticket, question, number } = page.data;
  const about = { queue: dataManager.store.project.title, heading: question ?? number ?? "" };
  page.time = storeDraft({ ticket, version: page.version, changes, ...about }, page.time);
}

function endDraft(page) {
  page.isSubmitted = true;
  storeDraft({ ticket: page.data.ticket, changes: [] }, page.time);
}

/** Put the page's own draft into it, or else that of the item's earlier version. */
function restoreDraft(page) {
  const { drafts, replaces } = fetchedDrafts.get(page.taskId);
  const newestFirst = [...drafts, ...unsentDrafts()].sort((one, other) => other.time - one.time);
  const newest = (ticket) => newestFirst.find((draft) => draft.ticket === ticket);
  const own = newest(page.data.ticket);
  page.time = own?.time ?? 0;
  if (own?.changes.length && own.version === page.version) {
    for (const { name, value } of own.changes) {
      if (name in page.original) writeField(page.annotation, name, value);
    }
  } else if (!page.version) {
    const earlier = newestFirst.find(
      (draft) => replaces.includes(draft.ticket) && draft === newest(draft.ticket) && draft.changes.length,
    );
    if (earlier) carryOver(earlier, page);
  }
}

/** The decision is left out, because it was about the earlier version. */
function carryOver(draft, page) {
  const lines = ["This item has changed since you opened it. Here is its new version, with what you typed. Check it, and then choose your decision again."];
  const unplaced = [];
  for (const change of draft.changes.filter(({ name }) => name !== "decision")) {
    const name = Object.keys(page.original).find((each) => placeOf(each, page.data) === change.place);
    if (name) writeField(page.annotation, name, change.value);
    if (change.kind === "text" && !name) {
      unplaced.push(change);
      lines.push(`Your text for “${change.title}” has no place in the new version: ${change.value}`);
    } else if (name && !isSame(page.original[name], change.original) && !isSame(page.original[name], change.value)) {
      const theirs = change.kind === "text" ? `“${titleOf(name)}”, which said: ${page.original[name]}` : "a part of it that had changed too.";
      lines.push(`Your change replaces the new version's ${theirs}`);
    }
  }
  keepDraft();
  // Text without a place stays on the home page, under a ticket that no task has.
  if (unplaced.length) storeDraft({ ...draft, ticket: `${draft.ticket}0`, changes: unplaced });
  storeDraft({ ticket: draft.ticket, changes: [] }, draft.time);
  showNotice("changed", ...lines);
}

/** What a field is about. A rubric may move, so it is known by its text, and cuts by their clip. */
function placeOf(name, data) {
  const [, field, position] = name.match(/^(old_\w+|delete)_(\d+)$/) ?? [];
  if (field) return JSON.stringify([field, { ...data.old?.[position], title: null }]);
  return name === "parts" ? `${name} ${data.url}` : name;
}

addEventListener("pagehide", () => {
  keepDraft();
  sendDrafts();
});

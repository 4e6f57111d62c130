// The editor's requests. They outlast a restart of the server, and a refusal never ends in a dead page.

const RETRY_DELAY_MS = 1500;
const IS_ANNOTATOR = document.currentScript.dataset.role === "annotator";
const NO_ANSWER = "The server does not answer. It may be restarting. Your work is kept, and this page goes on by itself as soon as the server is back.";
/** The editor asks for these but does not need them, and the server would refuse an annotator. */
const NOT_NEEDED = {
  "/api/dm/views": () => [{ id: 1, data: { title: "Default" } }],
  "/api/dm/actions": () => [],
  "/api/ml": () => [],
  "/api/label_links": () => ({ results: [] }),
  "/api/tasks": () => ({ tasks: [], total: 0, total_annotations: 0, total_predictions: 0 }),
  "/api/users": () => [],
  "/heidi-tips": () => ({}),
};

let postponed = [];

const isWorking = () => Boolean(window.dataManager?.lsf?.labelStream);

window.fetch = async (resource, options = {}) => {
  const url = new URL(resource.url ?? resource, location.href);
  const path = url.pathname.replace(/\/$/, "");
  const method = (options.method ?? resource.method ?? "GET").toUpperCase();
  if (IS_ANNOTATOR && method === "GET" && path in NOT_NEEDED) return Response.json(NOT_NEEDED[path]());
  if (!path.startsWith("/api/") || !(IS_ANNOTATOR || isWorking())) return serverFetch(resource, options);
  if (/\/drafts\b/.test(path)) {
    // The right arrow postpones a task by saving a draft with this mark.
    if (!JSON.parse(options.body ?? "{}").was_postponed) return Response.json({});
    if (!IS_ANNOTATOR) return serverFetch(resource, options);
    postponed = [...postponed.filter((id) => id !== dataManager.lsf.taskID), dataManager.lsf.taskID];
    return Response.json({});
  }
  const isNext = url.searchParams.get("id") === "next_task";
  if (isNext && postponed.length) resource = `${url}&postponed=${postponed}`;
  if (path.endsWith("/label-stream-history")) openLinkedTask();
  const send = () => patiently(resource, options);
  if (method !== "GET" && /\/annotations(\/\d+)?$/.test(path)) return submitted(send);
  const isTask = /^\/api\/tasks\/\d+$/.test(path);
  return isTask || isNext ? withDrafts(send, isTask) : send();
};

async function patiently(resource, options) {
  for (;;) {
    try {
      const response = await serverFetch(resource, options);
      await response.clone().arrayBuffer(); // The server may stop in the middle of its answer.
      // These come from a proxy whose server is away.
      if (![502, 503, 504].includes(response.status)) {
        hideNotice("no-answer");
        return response;
      }
    } catch (error) {
      if (error.name === "AbortError") throw error;
    }
    if (!document.getElementById("earmark-no-answer")) showNotice("no-answer", NO_ANSWER);
    await new Promise((resolve) => setTimeout(resolve, RETRY_DELAY_MS));
  }
}

async function submitted(send) {
  const page = openPage;
  if (!page) return send();
  const response = await send();
  if (response.ok) {
    endDraft(page);
    showInAddress(null);
  }
  await sendDrafts();
  if (response.ok) return response;
  if (![403, 404].includes(response.status)) {
    return reloadWithNotice("Your work could not be submitted, but it is still here. Submit it again.");
  }
  location.assign(`/earmark/changed?ticket=${page.data.ticket}`);
  return new Promise(() => {});
}

/** A task reaches the editor only together with its drafts, so that nobody types into a bare page. */
async function withDrafts(send, isNamed) {
  keepDraft();
  await sendDrafts();
  const response = await send();
  if (isNamed && [403, 404].includes(response.status)) {
    showInAddress(null);
    return reloadWithNotice("That task is no longer on the server, because its item has changed or moved on. If something in it was wrong, tell the maintainer.");
  }
  if (!response.ok) return response;
  const task = await response.json();
  if (task.data?.ticket) {
    const drafts = await patiently(`/earmark/tasks/${task.id}/drafts`);
    if (!drafts.ok) return withDrafts(send, isNamed); // The task has just been withdrawn.
    fetchedDrafts.set(task.id, { ...(await drafts.json()), task });
  }
  return Response.json({ ...task, drafts: [] });
}

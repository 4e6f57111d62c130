// Moving between tasks. The address names the open task, and an annotator's other ways lead home.

const linked = new URLSearchParams(location.hash.slice(1));
const replaceAddress = history.replaceState.bind(history);

/** After a reload, or from the home page, the first task is the one in the address. */
function openLinkedTask() {
  const [task, annotation] = [linked.get("task"), linked.get("annotation") ?? undefined];
  const editor = window.dataManager?.lsf;
  if (!task || !editor) return;
  linked.delete("task");
  editor.loadTask = () => {
    delete editor.loadTask;
    return editor.loadTask(Number(task), annotation, true);
  };
}

function showInAddress(page) {
  const annotation = page?.annotation.pk ? `&annotation=${page.annotation.pk}` : "";
  const hash = page ? `#task=${page.taskId}${annotation}` : "";
  if (location.hash !== hash) replaceAddress(history.state, "", location.pathname + location.search + hash);
}

async function leaveFor(address) {
  keepDraft();
  await sendDrafts();
  location.assign(address);
}

if (IS_ANNOTATOR) {
  const hidden = ".main-menu-trigger, [data-testid=hotkeys-button] { display: none; }";
  document.head.append(Object.assign(document.createElement("style"), { textContent: hidden }));
  const editorPath = location.pathname.replace(/\/$/, "");
  for (const name of ["pushState", "replaceState"]) {
    const change = history[name].bind(history);
    history[name] = (state, title, address) => {
      const { pathname, searchParams } = new URL(address ?? location.href, location.href);
      const isEditor = pathname.replace(/\/$/, "") === editorPath && searchParams.has("labeling");
      if (isEditor) change(state, title, address);
      else leaveFor("/");
    };
  }
}

// The end of one queue is not the end of a person's work.
setInterval(async () => {
  const ending = document.querySelector(".ant-result-success");
  const response = ending && (await serverFetch("/earmark/waiting").catch(() => null));
  if (!response?.ok) return;
  const notice = document.getElementById("earmark-next") ?? document.createElement("p");
  notice.id = "earmark-next";
  // Label Studio would take over a link without a target.
  const html = (await response.json()).has_work
    ? '<a href="/earmark/" target="_self">More work is waiting for you. Continue</a>'
    : 'There is no other task for you right now. <a href="/" target="_self">See your work</a>';
  if (notice.innerHTML !== html) notice.innerHTML = html;
  if (!notice.isConnected) ending.append(notice);
}, 2000);

// Following the editor from page to page, and adjusting each page when it appears.

document.head.append(
  Object.assign(document.createElement("style"), {
    textContent: `
      #earmark-notices { position: fixed; top: 56px; right: 12px; width: min(420px, 90vw); z-index: 99999; }
      #earmark-notices > div { background: #fff6e0; color: #1f2430; border-left: 4px solid #e69500;
        padding: 12px 16px; margin-bottom: 8px; max-height: 70vh; overflow: auto; font-size: 16px;
        box-shadow: 0 2px 8px #0004; }
      #earmark-notices p { margin: 0 0 8px; white-space: pre-wrap; overflow-wrap: anywhere; }
      #earmark-notices button { float: right; margin-left: 12px; text-decoration: underline; }
      #earmark-next { font-size: 20px; text-align: center; margin-top: 24px; }
      #earmark-next a { text-decoration: underline; }
      /* These buttons take text out of the boxes, and cannot bring it back. */
      .lsf-bottombar:has(.lsf-current-task__history-controls) :is([aria-label=Reset], [aria-label=Undo], [aria-label=Redo]) { display: none; }`,
  }),
);

function isOnScreen(page) {
  return isWorking() && dataManager.lsf.currentAnnotation === page.annotation;
}

/** The page on the screen, once the editor has finished building it. */
function newPage() {
  const store = isWorking() && dataManager.lsf.lsf;
  const annotation = store && !store.isLoading && !store.noTask && dataManager.lsf.currentAnnotation;
  const task = annotation && fetchedDrafts.get(store.task?.id)?.task;
  if (!task || annotation.type !== "annotation" || !document.querySelector(".em-guide")) return null;
  const controls = controlsOf(annotation);
  if (controls.some((control) => control.type === "choices" && !control.tiedChildren.length)) return null;
  // A box that was submitted empty has no result, and the editor would fill it from the item again.
  const boxes = controls.filter(({ type }) => type === "textarea");
  const wasSubmitted = annotation.pk || boxes.some((box) => box.regions.length);
  for (const box of boxes) {
    if (wasSubmitted) box.setValue("");
    else box.updateValue(store); // The editor may still hold the text of the last visit.
  }
  const original = readFields(annotation);
  const version = task.annotations?.find(({ id }) => String(id) === annotation.pk)?.updated_at ?? null;
  const keys = namedKeys(store.config, task.data);
  return { annotation, taskId: task.id, data: task.data, version, original, kept: original, keys };
}

function followEditor() {
  if (openPage && !isOnScreen(openPage)) {
    openPage = null;
    hideNotice("changed");
  }
  if (!openPage && (openPage = newPage())) {
    restoreDraft(openPage);
    showInAddress(openPage);
  }
  if (!openPage) return;
  keepDraft();
  hideOtherKeys(openPage);
  for (const tag of openPage.annotation.names.values()) if (tag._ws?.regions) preferEdges(tag._ws.regions);
  for (const box of document.querySelectorAll(".em-field textarea")) {
    if (box.scrollHeight > box.clientHeight + 1) box.style.minHeight = `${box.scrollHeight + 4}px`;
  }
}

// Before an event, the page must be known as it was. After it, the change must be kept.
for (const name of ["beforeinput", "pointerdown"]) addEventListener(name, followEditor, true);
for (const name of ["click", "mouseup"]) addEventListener(name, () => setTimeout(followEditor), true);
addEventListener("input", ({ target }) => {
  // A box that was submitted before would tell the editor its text only when it loses the focus.
  const [name, region] = target.name?.split(":") ?? [];
  if (openPage && region && target.matches("textarea")) writeField(openPage.annotation, name, target.value);
  followEditor();
});
setInterval(followEditor, 200);

new MutationObserver((changes) => {
  // A box with submitted text takes the focus when it appears. That would scroll past the reason why
  // a task came back, and a keyboard shortcut would be typed into the box.
  const focused = document.activeElement;
  const isNew = (change) => [...change.addedNodes].some((node) => node.contains(focused));
  if (focused?.dataset.testid === "htx-textbox-input" && changes.some(isNew)) {
    focused.blur();
    document.querySelector(".em-guide")?.scrollIntoView();
  }
  if (!openPage || !isOnScreen(openPage)) followEditor();
}).observe(document.body, { childList: true, subtree: true });

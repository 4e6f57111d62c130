// The keyboard. Label Studio gives a key to every option, even to a hidden one, and has dozens of
// other shortcuts. Here a key does something only if Earmark's page names it and shows it.

const KEY_HINTS = ".lsf-choice .lsf-hint, .lsf-label__hotkey";
const keyOf = (hint) => hint.textContent.replace(/[[\]\s]/g, "").toLowerCase();

function namedKeys(config, data) {
  const options = Object.values(data).flat().map((each) => each?.hotkey);
  return new Set([...options, ...[...config.matchAll(/ hotkey="([^"]+)"/g)].map((match) => match[1])]);
}

function hideOtherKeys(page) {
  for (const hint of document.querySelectorAll(KEY_HINTS)) {
    if (!page.keys.has(keyOf(hint))) hint.style.display = "none";
  }
}

function isLeftToLabelStudio(event, isTyping) {
  const isCommand = event.ctrlKey || event.metaKey;
  if (event.altKey && !isCommand && /^Digit\d$/.test(event.code)) return true; // It plays a clip.
  if (isTyping) return false;
  const hasParts = openPage && controlsOf(openPage.annotation).some(({ type }) => type === "labels");
  const editsParts = isCommand ? event.code === "KeyZ" : ["Backspace", "Delete"].includes(event.key);
  return event.key === "Escape" || event.key === "Tab" || (hasParts && editsParts);
}

function choose(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  // The key's place serves keyboards without Latin letters, or with digits only under Shift.
  const key = /^[a-z\d]$/i.test(event.key) ? event.key : event.code.match(/^(?:Key|Digit)(.)$/)?.[1];
  const hint = [...document.querySelectorAll(KEY_HINTS)].find(
    (each) => keyOf(each) === key?.toLowerCase() && each.getClientRects().length,
  );
  if (!hint) return;
  event.preventDefault();
  hint.scrollIntoView({ block: "nearest" });
  hint.click();
}

addEventListener(
  "keydown",
  (event) => {
    if (!isWorking() || !fetchedDrafts.size) return;
    followEditor();
    const isTyping = event.target.matches("textarea, input:not([type=radio], [type=checkbox])");
    if (isLeftToLabelStudio(event, isTyping)) return;
    event.stopImmediatePropagation();
    const dialogs = [...document.querySelectorAll(".ant-modal")];
    if (!openPage || dialogs.some((each) => each.getClientRects().length)) return;
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      if (!event.repeat) document.querySelector('.lsf-controls button[name="submit"]')?.click();
    } else if (!isTyping) {
      choose(event);
    }
  },
  true,
);

// Additions to Label Studio's pages.

// Label Studio ignores its keyboard shortcuts while a text box or a tick box has the focus.
document.addEventListener(
  "keydown",
  (event) => {
    const isSubmit = event.key === "Enter" && (event.ctrlKey || event.metaKey);
    const button = document.querySelector('.lsf-controls button[name="submit"]');
    if (isSubmit && button && event.target.matches("textarea, input")) {
      event.preventDefault();
      event.stopPropagation();
      event.target.blur(); // This makes the box keep its text.
      setTimeout(() => button.click(), 100);
    }
  },
  true,
);

// A box with submitted text takes the focus when it appears. That would scroll past the reason why
// a task came back, and a keyboard shortcut would be typed into the box.
new MutationObserver((changes) => {
  const focused = document.activeElement;
  if (focused?.dataset.testid !== "htx-textbox-input") return;
  if (changes.some((change) => [...change.addedNodes].some((node) => node.contains(focused)))) {
    focused.blur();
    document.querySelector(".em-guide")?.scrollIntoView();
  }
}).observe(document.body, { childList: true, subtree: true });

// The end of one queue is not the end of a person's work.
setInterval(async () => {
  const ending = document.querySelector(".ant-result-success");
  if (!ending) return;
  const { has_work: hasWork } = await (await fetch("/earmark/waiting")).json();
  const notice = document.getElementById("earmark-next") ?? document.createElement("p");
  notice.id = "earmark-next";
  notice.style = "font-size: 20px; text-align: center; margin-top: 24px";
  // Label Studio would take over a link without a target.
  const html = hasWork
    ? '<a href="/earmark/" target="_self">More work is waiting for you. Continue</a>'
    : "There is no other task for you right now. A link appears here when there is one.";
  if (notice.innerHTML !== html) notice.innerHTML = html;
  if (!notice.isConnected) ending.append(notice);
}, 2000);

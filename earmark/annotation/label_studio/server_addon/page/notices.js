// Messages above the editor. They are plain text, because they may quote what somebody typed.

const NEXT_NOTICE = "earmark-notice";

function showNotice(id, ...paragraphs) {
  hideNotice(id);
  let board = document.getElementById("earmark-notices");
  if (!board) {
    board = Object.assign(document.createElement("div"), { id: "earmark-notices" });
    document.body.append(board);
  }
  const notice = Object.assign(document.createElement("div"), { id: `earmark-${id}`, role: "alert" });
  const close = Object.assign(document.createElement("button"), { textContent: "Close" });
  close.onclick = () => notice.remove();
  const texts = paragraphs.map((text) => Object.assign(document.createElement("p"), { textContent: text }));
  notice.append(close, ...texts);
  board.append(notice);
}

function hideNotice(id) {
  document.getElementById(`earmark-${id}`)?.remove();
}

/** Load the page again. The promise never settles, so that Label Studio shows no error of its own. */
function reloadWithNotice(text) {
  sessionStorage.setItem(NEXT_NOTICE, text);
  location.reload();
  return new Promise(() => {});
}

if (sessionStorage.getItem(NEXT_NOTICE)) showNotice("reloaded", sessionStorage.getItem(NEXT_NOTICE));
sessionStorage.removeItem(NEXT_NOTICE);

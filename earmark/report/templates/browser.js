// The card browser. Only one page of cards exists at a time, and all content goes in as text.
const CARDS_PER_PAGE = 25;
const MAX_VALUES_IN_A_FILTER = 60;

const byId = (id) => document.getElementById(id);
const { cards, links } = JSON.parse(byId("data").textContent);
const filters = new Map();
let shown = cards;
let first = 0;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

function player(clip, index, clips) {
  const preview = byId(`preview-${clip}`);
  const link = links[clip];
  if (!link) return element("p", { className: "muted" }, "This clip is not on disk.");
  const src = preview ? `data:audio/mpeg;base64,${preview.textContent}` : link;
  const audio = element("audio", { src, controls: true, preload: "metadata" });
  audio.onerror = () => audio.replaceWith(`Cannot play ${decodeURI(link)}`);
  audio.onplay = () => {
    for (const other of document.querySelectorAll("audio")) if (other !== audio) other.pause();
  };
  const number = clips.length > 1 && element("small", {}, `${index + 1}`);
  const original = element("a", { href: link }, "original");
  return element("div", { className: "player" }, number, audio, original);
}

function option([label, text, isAnswer, isChosen]) {
  const marks = [isAnswer && "answer", isChosen && "chosen"].filter(Boolean);
  const legend = element("small", {}, marks.join(", "));
  return element("li", { className: marks.join(" ") }, `${label}. ${text}`, legend);
}

function cardElement(card) {
  const verdict = element("span", { className: "verdict" }, card.verdict);
  verdict.dataset.verdict = card.verdict;
  const facets = Object.entries(card.facets).map(([name, value]) => `${name}: ${value}`);
  const texts = card.texts.flatMap(([heading, text]) => [
    element("dt", {}, heading),
    element("dd", { dir: "auto" }, text),
  ]);
  const figures = card.figures.map(({ source, caption }) =>
    element("figure", {}, element("img", { src: source, alt: caption })),
  );
  return element(
    "article",
    { className: "card" },
    element("header", {}, verdict, element("code", {}, card.name), element("small", {}, facets.join(" · "))),
    element(
      "div",
      {},
      ...card.clips.map(player),
      element("p", { dir: "auto" }, card.question),
      element("ul", {}, ...card.options.map(option)),
    ),
    element("div", {}, element("dl", {}, ...texts), ...figures),
  );
}

function showFrom(start) {
  first = start;
  const page = shown.slice(first, first + CARDS_PER_PAGE);
  const last = first + page.length;
  byId("cards").replaceChildren(...page.map(cardElement));
  byId("position").textContent = page.length
    ? `${first + 1}–${last} of ${shown.length.toLocaleString("en")}`
    : "Nothing matches";
  byId("previous").disabled = first === 0;
  byId("next").disabled = last === shown.length;
}

const facetOf = (card, name) => (name === "verdict" ? card.verdict : card.facets[name]);

function searchText(card) {
  card.searchText ??= [card.name, card.question, ...card.options.map(([, text]) => text), ...card.texts.map(([, text]) => text)]
    .join("\n")
    .toLowerCase();
  return card.searchText;
}

function applyFilters() {
  const query = byId("search").value.trim().toLowerCase();
  const active = [...filters].filter(([, select]) => select.value);
  shown = cards.filter(
    (card) =>
      active.every(([name, select]) => facetOf(card, name) === select.value) &&
      (!query || searchText(card).includes(query)),
  );
  showFrom(0);
}

function addFilter(name) {
  const values = [...new Set(cards.map((card) => facetOf(card, name)))].filter(Boolean);
  if (name !== "verdict" && (values.length < 2 || values.length > MAX_VALUES_IN_A_FILTER)) return;
  values.sort((a, b) => a - b || a.localeCompare(b));
  const select = element(
    "select",
    { name, ariaLabel: name, onchange: applyFilters },
    new Option(`any ${name.replaceAll("_", " ")}`, ""),
    ...values.map((value) => new Option(value, value)),
  );
  filters.set(name, select);
  byId("filters").append(select);
}

function turnPage(step) {
  showFrom(first + step * CARDS_PER_PAGE);
  byId("browser").scrollIntoView();
}

new Set(["verdict", ...cards.flatMap((card) => Object.keys(card.facets))]).forEach(addFilter);
byId("search").oninput = applyFilters;
byId("previous").onclick = () => turnPage(-1);
byId("next").onclick = () => turnPage(1);
for (const tally of document.querySelectorAll(".tallies button")) {
  tally.onclick = () => {
    filters.get("verdict").value = tally.dataset.verdict;
    applyFilters();
    byId("browser").scrollIntoView();
  };
}
showFrom(0);

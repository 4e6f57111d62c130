// The filter bar. The address holds its whole state, and the page is always drawn from the address.

const CARDS_PER_PAGE = 25;
const FILTERS_ALWAYS_SHOWN = 6;
const MOST_VALUES_IN_A_FILTER = 60;
// A filter is stored as ".name=value", so that a tag cannot be confused with these.
const SEARCH = "search";
const FIRST = "from";
const MARKED = "marked";

const address = () => new URLSearchParams(location.hash.slice(1));

async function pageData() {
  const { type, textContent } = byId("data");
  if (type === "application/json") return JSON.parse(textContent);
  const bytes = Uint8Array.from(atob(textContent), (byte) => byte.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// A card must hold each word, and each phrase that is in quotation marks.
function searchTerms(query) {
  return [...query.toLowerCase().matchAll(/["“”]([^"“”]*)["“”]?|[^\s"“”]+/g)].map(([word, phrase]) => phrase ?? word);
}

function matchingCards(cards, state) {
  const terms = searchTerms(state.get(SEARCH) ?? "");
  const filters = [...state].filter(([name]) => name.startsWith("."));
  const onlyMarked = state.has(MARKED) && byId("only-marked");
  return cards.filter(
    (card) =>
      filters.every(([name, value]) => facetValues(card, name.slice(1)).includes(value)) &&
      (!onlyMarked || isMarked(card, state.get(MARKED))) &&
      terms.every((term) => searchText(card).includes(term)),
  );
}

function facetChoices(cards) {
  const values = new Map(["verdict", ...MAIN_FILTERS].map((name) => [name, new Set()]));
  const counts = new Map();
  for (const card of cards) {
    for (const name of ["verdict", ...Object.keys(card.facets ?? {})]) {
      if (!values.has(name)) values.set(name, new Set());
      for (const value of facetValues(card, name)) values.get(name).add(value);
      counts.set(name, (counts.get(name) ?? 0) + 1);
    }
  }
  const divides = (name, found) => found.size > 1 || counts.get(name) < cards.length;
  const isMain = (name, found) => name === "verdict" || (MAIN_FILTERS.includes(name) && found.size > 0);
  return [...values].filter(([name, found]) => isMain(name, found) || (divides(name, found) && found.size <= MOST_VALUES_IN_A_FILTER));
}

function startBrowser({ cards, clips }) {
  const selects = [];
  let first = 0;

  function draw() {
    const state = address();
    const shown = matchingCards(cards, state);
    first = Math.max(0, Math.min((parseInt(state.get(FIRST)) || 1) - 1, shown.length - 1));
    const visible = shown.slice(first, first + CARDS_PER_PAGE);
    const [from, to, total] = [first + 1, first + visible.length, shown.length].map((n) => n.toLocaleString("en"));
    byId("cards").replaceChildren(...visible.map((card) => cardElement(card, clips)));
    byId("position").textContent = visible.length ? `${from}–${to} of ${total}` : "Nothing matches";
    byId("previous").disabled = first === 0;
    byId("next").disabled = first + visible.length === shown.length;
    byId("clear").hidden = [...state.keys()].every((name) => name === FIRST);
    byId("search").value = state.get(SEARCH) ?? "";
    for (const select of selects) select.value = state.get(`.${select.name}`) ?? "";
    byId("more-filters").open ||= selects.slice(FILTERS_ALWAYS_SHOWN).some((select) => select.value);
    if (byId("only-marked")) byId("only-marked").checked = state.has(MARKED);
  }

  function go(state, method = "pushState") {
    history[method](null, "", `#${state}`);
    draw();
  }

  function change(name, value, method) {
    const state = address();
    state.delete(FIRST);
    if (value) state.set(name, value);
    else state.delete(name);
    go(state, method);
  }

  function turnPage(step) {
    change(FIRST, Math.max(1, first + 1 + step * CARDS_PER_PAGE));
    byId("browser").scrollIntoView();
  }

  for (const [name, values] of facetChoices(cards)) {
    const choices = [...values].sort((a, b) => a - b || a.localeCompare(b)).map((value) => new Option(value, value));
    const select = element("select", { name, ariaLabel: name, autocomplete: "off" }, new Option(`any ${name.replaceAll("_", " ")}`, ""), ...choices);
    select.onchange = () => change(`.${name}`, select.value);
    selects.push(select);
  }
  byId("search").after(...selects.slice(0, FILTERS_ALWAYS_SHOWN));
  byId("more-filters").append(...selects.slice(FILTERS_ALWAYS_SHOWN));
  byId("more-filters").hidden = selects.length <= FILTERS_ALWAYS_SHOWN;
  // Back goes to before the search, and not through each letter that was typed.
  byId("search").oninput = ({ target }) => change(SEARCH, target.value, address().has(SEARCH) ? "replaceState" : "pushState");
  byId("previous").onclick = () => turnPage(-1);
  byId("next").onclick = () => turnPage(1);
  byId("clear").onclick = () => go(new URLSearchParams());
  if (byId("only-marked")) byId("only-marked").onchange = ({ target }) => change(MARKED, target.checked && "yes");
  if (byId("look-again")) byId("look-again").onclick = () => go(new URLSearchParams({ [MARKED]: LOOK_AGAIN }));
  for (const tally of document.querySelectorAll(".tallies button")) {
    tally.onclick = () => {
      go(new URLSearchParams({ ".verdict": tally.dataset.verdict }));
      byId("browser").scrollIntoView();
    };
  }
  addEventListener("popstate", draw);
  addEventListener("pageshow", draw); // the browser may have restored old values of the boxes
  if (byId("only-marked")) startErrata(cards, draw);
  draw();
  if (location.hash.length > 1) byId("browser").scrollIntoView();
}

pageData().then(startBrowser);

// The item card, which is the same on every kind of page.

function badge(verdict) {
  const node = element("span", { className: "verdict" }, verdict);
  node.dataset.verdict = verdict;
  return node;
}

function option([label, text, isAnswer, isChosen]) {
  const marks = [isAnswer && "answer", isChosen && "chosen"].filter(Boolean);
  const legend = element("small", {}, marks.join(", "));
  return element("li", { className: marks.join(" "), dir: "auto" }, `${label}. ${text}`, legend);
}

// Where no model has made an output, a rubric's reference to it plays the target.
function listenButton([playerLabel, [startS, endS, text]], players) {
  const find = (label) => players.find((each) => each.dataset.label === label)?.querySelector("audio");
  const audio = find(playerLabel) ?? (playerLabel === "output" && !players.some(isOutput) && find("target"));
  return audio && element("button", { className: "listen", onclick: () => playSpan(audio, startS, endS) }, `▶ ${text}`);
}

const isOutput = (node) => node.querySelector(".label").textContent === "output";

function entry([heading, text, verdict, listen], players) {
  const buttons = listen.map((each) => listenButton(each, players)).filter(Boolean);
  const spans = buttons.length > 0 && element("div", {}, ...buttons);
  const group = element("div", {}, element("dt", {}, heading, verdict && badge(verdict)), element("dd", { dir: "auto" }, text, spans));
  if (verdict) group.dataset.verdict = verdict;
  return group;
}

const facetValues = (card, name) => (name === "verdict" ? [card.verdict] : [card.facets?.[name] ?? []].flat());
const facetTexts = (card) =>
  Object.keys(card.facets ?? {})
    .filter((name) => facetValues(card, name).length)
    .map((name) => `${name}: ${facetValues(card, name).join("; ")}`);

function cardElement(card, clips) {
  const { options = [], players: wanted = [], entries = [], figures = [] } = card;
  const players = wanted.map((each) => player(each, clips));
  const facets = element("small", {}, facetTexts(card).join(" · "));
  const pictures = figures.map(({ source, caption }) => element("figure", {}, element("img", { src: source, alt: caption })));
  return element(
    "article",
    { className: "card" },
    element("header", {}, badge(card.verdict), element("code", {}, card.name), facets),
    element("div", {}, element("p", { dir: "auto" }, card.question), element("ul", {}, ...options.map(option)), ...players),
    element("div", {}, element("dl", {}, ...entries.map((each) => entry(each, players))), ...pictures),
    card.digest && errataForm(card),
  );
}

// Everything that the card shows as text.
function searchText(card) {
  const { options = [], players = [], entries = [] } = card;
  card.searchText ??= [
    card.name,
    card.verdict,
    card.question,
    ...facetTexts(card),
    ...options.map(([label, text]) => `${label}. ${text}`),
    ...players.flatMap(([label, , timeline]) => [label, ...timeline.map((span) => span[2])]),
    ...entries.flatMap((each) => each.slice(0, 3)),
  ]
    .join("\n")
    .toLowerCase();
  return card.searchText;
}

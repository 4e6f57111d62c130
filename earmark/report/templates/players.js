// A labelled player with the clip's waveform and timeline. All content goes in as text.

const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

function svgElement(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// With two channels, the left one is drawn above the middle line and the right one below it.
function waveform(channels) {
  const [upper, lower = upper] = channels.map((text) => [...atob(text)].map((byte) => byte.charCodeAt(0)));
  const bars = upper.map((peak, x) => `M${x + 0.1} ${256 - peak}h0.8v${peak + lower[x] + 4}h-0.8z`);
  const viewBox = `0 0 ${upper.length} 516`;
  return svgElement("svg", { viewBox, preserveAspectRatio: "none" }, svgElement("path", { d: bars.join("") }));
}

// A negative time counts from the end of the clip, as in a rubric's <audio output[-2s:]>.
// The spans in `later` are played after this one.
async function playSpan(audio, startS, endS, later = []) {
  if (!audio.readyState) {
    await new Promise((resolve) => audio.addEventListener("loadedmetadata", resolve, { once: true }));
  }
  const place = (timeS) => (timeS < 0 ? audio.duration + timeS : timeS);
  audio.stopAtS = endS === null ? null : place(endS);
  audio.laterSpans = [...later];
  audio.currentTime = Math.max(0, place(startS));
  await audio.play().catch(() => {}); // it was paused again before it could start
}

function followPlayback(audio, cursor) {
  if (audio.stopAtS != null && audio.currentTime >= audio.stopAtS) {
    if (audio.laterSpans.length) [audio.currentTime, audio.stopAtS] = audio.laterSpans.shift();
    else audio.pause();
  }
  cursor.style.left = `${(100 * audio.currentTime) / audio.duration}%`;
  if (!audio.paused) requestAnimationFrame(() => followPlayback(audio, cursor));
}

const MOST_NAMED_LANES = 12;

// A few labels that recur, or that include evidence, get a lane each.
// Otherwise each span takes the first free lane.
function lanesOf(timeline, durationS) {
  const laneEndsS = [];
  const packed = timeline.map(([startS, end]) => {
    const free = laneEndsS.findIndex((laneEndS) => laneEndS <= startS + 0.01);
    const lane = free < 0 ? laneEndsS.length : free;
    laneEndsS[lane] = end ?? durationS;
    return lane;
  });
  const labels = [...new Set(timeline.map((span) => span[2]))];
  const isInARow = timeline.every(([startS], n) => !n || Math.abs(startS - timeline[n - 1][1]) < 0.01);
  const isPlain = labels.length === timeline.length && !timeline.some((span) => span[3]);
  if (isInARow || isPlain || labels.length > MOST_NAMED_LANES) return [packed, []];
  return [timeline.map((span) => labels.indexOf(span[2])), labels];
}

function timelineBar(audio, timeline, durationS) {
  const bar = element("div", { className: "timeline" });
  const [lanes, names] = lanesOf(timeline, durationS);
  const laneRem = names.length ? 1.7 : 1.2;
  bar.classList.toggle("named", names.length > 0);
  names.forEach((name, lane) => {
    bar.appendChild(element("small", {}, name)).style.top = `${laneRem * lane}rem`;
  });
  timeline.forEach(([startS, end, label, isEvidence], number) => {
    const endS = end ?? durationS;
    const title = `${label} (${startS.toFixed(1)} to ${endS.toFixed(1)} s)${isEvidence ? ", evidence" : ""}`;
    const onclick = () => playSpan(audio, startS, endS);
    const span = element("button", { title, ariaLabel: title, onclick }, !names.length && label);
    span.classList.toggle("evidence", Boolean(isEvidence));
    span.style.left = `${(100 * startS) / durationS}%`;
    span.style.width = `${(100 * Math.max(0, Math.min(endS, durationS) - startS)) / durationS}%`;
    span.style.top = `${laneRem * lanes[number]}rem`;
    bar.append(span);
  });
  bar.style.height = `${laneRem * (lanes.reduce((a, b) => Math.max(a, b)) + 1)}rem`;
  return bar;
}

const AROUND_EVIDENCE_S = 0.25;

function evidenceButton(audio, timeline) {
  const spans = [];
  for (const [startS, endS] of timeline.filter((span) => span[3]).sort((a, b) => a[0] - b[0])) {
    const [fromS, toS, last] = [Math.max(0, startS - AROUND_EVIDENCE_S), endS + AROUND_EVIDENCE_S, spans.at(-1)];
    if (last && fromS <= last[1]) last[1] = Math.max(last[1], toS);
    else spans.push([fromS, toS]);
  }
  const onclick = () => playSpan(audio, ...spans[0], spans.slice(1));
  return spans.length > 0 && element("button", { className: "listen", onclick }, "▶ Play the evidence");
}

function missingClip(text) {
  return element("p", { className: "missing" }, text);
}

function player([label, clipNumber, timeline], clips) {
  const [link, wasOnDisk, durationS, channels] = clips[clipNumber];
  const name = element("small", { className: "label" }, label);
  const path = new URLSearchParams(`path=${link}`).get("path"); // decodes, and never throws
  if (!wasOnDisk) {
    const advice = "Build the benchmark, or import it with its audio. Then write this page again.";
    return element("div", { className: "player" }, name, missingClip(`${path} is missing. ${advice}`));
  }
  const preview = byId(`preview-${clipNumber}`);
  const src = preview ? `data:audio/mpeg;base64,${preview.textContent}` : link;
  const audio = element("audio", { src, controls: true, preload: "metadata", ariaLabel: label });
  const cursor = element("span", { className: "cursor" });
  const picture = element("div", { className: "waveform" }, channels && waveform(channels), cursor);
  const body = element("div", {}, channels && picture);
  const original = element("a", { href: link }, "original");
  const whole = element("div", { className: "player" }, name, original, body, audio);
  whole.dataset.label = label;

  const drawTimeline = (lengthS) =>
    timeline.length && body.append(timelineBar(audio, timeline, lengthS), evidenceButton(audio, timeline) || "");
  if (durationS) drawTimeline(durationS);
  else audio.addEventListener("loadedmetadata", () => drawTimeline(audio.duration), { once: true });
  picture.onclick = (event) => {
    const { left, width } = picture.getBoundingClientRect();
    playSpan(audio, (durationS * (event.clientX - left)) / width, null);
  };
  audio.onplay = () => {
    for (const other of document.querySelectorAll("audio")) if (other !== audio) other.pause();
    followPlayback(audio, cursor);
  };
  audio.onpause = () => (audio.stopAtS = null);
  audio.onerror = () => {
    const advice =
      "Put this page back where it was written, beside the benchmark. " +
      "Or write it again with a larger --embed-minutes, so that it contains the audio.";
    audio.replaceWith(missingClip(`${path} cannot be played. ${advice}`));
  };
  return whole;
}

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
async function playSpan(audio, startS, endS) {
  if (!audio.readyState) {
    await new Promise((resolve) => audio.addEventListener("loadedmetadata", resolve, { once: true }));
  }
  const place = (timeS) => (timeS < 0 ? audio.duration + timeS : timeS);
  audio.stopAtS = endS === null ? null : place(endS);
  audio.currentTime = Math.max(0, place(startS));
  await audio.play().catch(() => {}); // it was paused again before it could start
}

function followPlayback(audio, cursor) {
  if (audio.stopAtS != null && audio.currentTime >= audio.stopAtS) audio.pause();
  cursor.style.left = `${(100 * audio.currentTime) / audio.duration}%`;
  if (!audio.paused) requestAnimationFrame(() => followPlayback(audio, cursor));
}

function timelineBar(audio, timeline, durationS) {
  const bar = element("div", { className: "timeline" });
  const laneEndsS = [];
  for (const [startS, end, label] of timeline) {
    const endS = end ?? durationS;
    let lane = laneEndsS.findIndex((laneEndS) => laneEndS <= startS + 0.01);
    if (lane < 0) lane = laneEndsS.length;
    laneEndsS[lane] = endS;
    const title = `${label} (${startS.toFixed(1)} to ${endS.toFixed(1)} s)`;
    const span = element("button", { title, onclick: () => playSpan(audio, startS, endS) }, label);
    span.style.left = `${(100 * startS) / durationS}%`;
    span.style.width = `${(100 * Math.max(0, Math.min(endS, durationS) - startS)) / durationS}%`;
    span.style.top = `${1.2 * lane}rem`;
    bar.append(span);
  }
  bar.style.height = `${1.2 * laneEndsS.length}rem`;
  return bar;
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

  const drawTimeline = (lengthS) => timeline.length && body.append(timelineBar(audio, timeline, lengthS));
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

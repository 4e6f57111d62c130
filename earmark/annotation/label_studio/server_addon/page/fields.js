// Reading and writing all that a person can change on a page: text, ticks and parts of a waveform.

const FIELD_KINDS = {
  textarea: {
    kind: "text",
    // Once a box has been submitted, its text is in a "region".
    read: (control) => (control.regions.at(-1) ?? control)._value,
    write: (control, text) => (control.regions.at(-1) ?? control).setValue(text),
  },
  choices: {
    kind: "ticks",
    read: (control) => [...(control.result?.mainValue ?? [])],
    write(control, ticks) {
      control.setResult(ticks);
      control.updateResult();
    },
  },
  labels: {
    kind: "parts",
    read: (control, annotation) =>
      partsOf(control, annotation).map(({ start, end, labels }) => ({ start, end, labels: [...labels] })),
    write(control, parts, annotation) {
      for (const part of partsOf(control, annotation)) annotation.deleteRegion(part);
      const names = { from_name: control.name, to_name: control.toname, type: "labels" };
      annotation.deserializeResults(parts.map((value, n) => ({ ...names, id: `kept${n}`, value })));
      annotation.updateObjects();
    },
  },
};

function partsOf(control, annotation) {
  return annotation.regions.filter((part) => part.object.name === control.toname && part.labels.length);
}

function controlsOf(annotation) {
  return [...annotation.names.values()].filter((control) => control.type in FIELD_KINDS);
}

function readFields(annotation) {
  const read = (control) => [control.name, FIELD_KINDS[control.type].read(control, annotation)];
  return Object.fromEntries(controlsOf(annotation).map(read));
}

function writeField(annotation, name, value) {
  const control = annotation.names.get(name);
  FIELD_KINDS[control.type].write(control, value, annotation);
}

function titleOf(name) {
  const box = document.querySelector(`textarea[name="${name}"], textarea[name^="${name}:"]`);
  return box?.closest(".em-field")?.querySelector(".em-label")?.textContent ?? name;
}

function isSame(one, other) {
  return JSON.stringify(one) === JSON.stringify(other);
}

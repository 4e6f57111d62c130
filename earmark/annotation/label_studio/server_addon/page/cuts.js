// Where two parts of a waveform overlap, Label Studio always moves the upper one. Here an edge under
// the pointer comes first, also if another part covers it.

const EDGE_PX = 5;

function preferEdges(parts) {
  if (Object.hasOwn(parts, "findRegionUnderCursor")) return;
  const topmost = parts.findRegionUnderCursor.bind(parts);
  parts.findRegionUnderCursor = (event) => {
    const top = topmost(event);
    if (!top) return top;
    const x = event.clientX - parts.visualizer.container.getBoundingClientRect().left;
    // Of two parts that touch, the one under the pointer wins.
    const distance = (part) =>
      Math.min(Math.abs(x - part.xStart), Math.abs(x - part.xEnd)) + (x < part.xStart || x > part.xEnd ? 0.5 : 0);
    const [nearest] = parts.visible.reverse().sort((one, other) => distance(one) - distance(other));
    for (const part of parts.visible) part.handleWidth = EDGE_PX;
    return distance(nearest) < EDGE_PX ? nearest : top;
  };
}

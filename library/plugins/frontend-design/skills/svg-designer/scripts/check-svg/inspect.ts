export interface Inspection {
  faults: string[];
  labels: { name: string; size: number; color: string; backgrounds: string[] }[];
}

/** Runs in the browser, from its own source text, so it can use nothing from outside itself. */
export function inspect(svg: SVGSVGElement): Inspection {
  const SLACK = 1;
  const faults = new Set<string>();
  const frame = svg.getBoundingClientRect();
  const toViewBox = (svg.getScreenCTM() ?? new DOMMatrix()).inverse();
  const order = new Map([...svg.querySelectorAll("*")].map((element, index) => [element, index]));
  const layer = (element: Element) => order.get(element) ?? 0;
  const isDrawn = (element: Element) =>
    !element.closest("defs, marker, symbol, clipPath, mask, pattern, style, script, title, desc, metadata") &&
    element.getClientRects().length > 0 &&
    getComputedStyle(element).visibility === "visible";
  const holds = (outer: DOMRect, inner: DOMRect) =>
    Math.min(inner.left - outer.left, inner.top - outer.top, outer.right - inner.right, outer.bottom - inner.bottom) >=
    -SLACK;
  const meet = (a: DOMRect, b: DOMRect) =>
    Math.min(a.right - b.left, b.right - a.left, a.bottom - b.top, b.bottom - a.top) > SLACK;

  const shapes = [...svg.querySelectorAll<SVGGeometryElement>("rect, circle, ellipse, polygon, polyline, line, path")]
    .filter(isDrawn)
    .map((element) => {
      const { fill, fillOpacity, opacity, stroke } = getComputedStyle(element);
      const matrix = element.getScreenCTM() ?? new DOMMatrix();
      // In the viewBox's units, since shapes that a transform places all have 0,0 as their own.
      const { x, y } = DOMPoint.fromPoint(element.getBBox()).matrixTransform(toViewBox.multiply(matrix));
      const filled = fill !== "none" && element.tagName !== "line";
      const alpha = Number(fillOpacity) * Number(opacity);
      return {
        element,
        name: `<${element.tagName}${element.id && ` id="${element.id}"`}> at ${Math.round(x)},${Math.round(y)}`,
        box: element.getBoundingClientRect(),
        matrix,
        paint: fill.replace(/^rgb\((.*)\)$/, `rgba($1, ${alpha})`),
        filled,
        opaque: filled && alpha === 1 && !fill.startsWith("rgba"),
        stroked: stroke !== "none",
      };
    });
  type Shape = (typeof shapes)[number];

  const labels = [...svg.querySelectorAll("text, text *, foreignObject *")].filter(isDrawn).flatMap((element) =>
    [...element.childNodes]
      .filter((node) => node.nodeType === Node.TEXT_NODE && node.textContent?.trim())
      .map((node) => {
        const range = document.createRange();
        range.selectNodeContents(node);
        const { x, y, width, height } = range.getBoundingClientRect();
        const style = getComputedStyle(element);
        const owner = element.closest("text, foreignObject") as SVGGraphicsElement;
        const { b, c, d } = owner.getScreenCTM() ?? new DOMMatrix();
        const size = Number.parseFloat(style.fontSize) * Math.hypot(c, d);
        // The line box is taller than the ink, by half as much again in Chinese fonts.
        const ink = Math.abs(b) < 0.01 && height < size * 2 ? size * 0.85 : height;
        return {
          owner,
          name: JSON.stringify(node.textContent?.trim().slice(0, 40)),
          box: new DOMRect(x, y + (height - ink) / 2, width, ink),
          size,
          color: element instanceof SVGElement ? style.fill : style.color,
        };
      }),
  );

  /** The share of a box that lies in a shape's fill. */
  const shareIn = ({ element, matrix, box: bounds }: Shape, box: DOMRect) => {
    if (!meet(bounds, box)) return 0;
    const steps = [0, 0.25, 0.5, 0.75, 1];
    const inverse = matrix.inverse();
    const points = steps.flatMap((u) => steps.map((v) => new DOMPoint(box.x + u * box.width, box.y + v * box.height)));
    return points.filter((point) => element.isPointInFill(point.matrixTransform(inverse))).length / points.length;
  };
  const strikes = ({ element, matrix, box: bounds }: Shape, box: DOMRect) => {
    if (!meet(bounds, box)) return false;
    const length = element.getTotalLength();
    const step = Math.max(length / 2000, 2 / Math.hypot(matrix.a, matrix.b));
    for (let along = 0; along <= length; along += step) {
      const { x, y } = element.getPointAtLength(along).matrixTransform(matrix);
      if (x > box.left && x < box.right && y > box.top && y < box.bottom) return true;
    }
    return false;
  };

  const nodes = new Set<Shape>();
  const measured = labels.map(({ owner, name, box, size, color }, index) => {
    const below = shapes.filter(
      (shape) => shape.filled && layer(shape.element) < layer(owner) && shareIn(shape, box) === 1,
    );
    // Whatever lies under the label's own backing cannot touch it.
    const backing = below.findLast(({ opaque }) => opaque);
    if (backing?.stroked) nodes.add(backing);
    for (const shape of shapes.slice(backing ? shapes.indexOf(backing) + 1 : 0)) {
      // Leaving the background is reported once, as leaving the viewBox.
      if (holds(shape.box, frame) && !holds(frame, box)) continue;
      const share = shape.filled ? shareIn(shape, box) : 0;
      if (share > 0 && shape.opaque && layer(shape.element) > layer(owner))
        faults.add(`overlap: ${shape.name} covers ${name}`);
      else if (share > 0 && share < 1) faults.add(`overflow: ${name} crosses the edge of ${shape.name}`);
      else if (shape.stroked && strikes(shape, box)) faults.add(`overlap: ${shape.name} runs through ${name}`);
    }
    const clips = owner.tagName === "foreignObject" && getComputedStyle(owner).overflow !== "visible";
    if (clips && !holds(owner.getBoundingClientRect(), box))
      faults.add(`overflow: ${name} is cut off by its <foreignObject>`);
    for (const other of labels.slice(index + 1)) {
      if (meet(box, other.box)) faults.add(`overlap: ${name} and ${other.name}`);
    }
    return { name, size, color, backgrounds: below.map(({ paint }) => paint) };
  });

  const boxes = [...nodes];
  for (const [index, one] of boxes.entries()) {
    for (const other of boxes.slice(index + 1)) {
      const nested = holds(one.box, other.box) || holds(other.box, one.box);
      if (!nested && meet(one.box, other.box) && strikes(one, other.box) && strikes(other, one.box)) {
        faults.add(`overlap: ${one.name} and ${other.name}`);
      }
    }
  }
  for (const { name, box } of [...labels, ...shapes]) {
    if (!holds(frame, box)) faults.add(`overflow: ${name} is cut off by the viewBox`);
  }
  return { faults: [...faults], labels: measured };
}

// Tells what the pointer is on. The page is complete without it. Names come from the document, and go back
// into it only as text.
"use strict";

const tip = document.getElementById("tip");
const all = (selector, parent = document) => [...parent.querySelectorAll(selector)];
const numbers = (text) => (text ? text.split(" ").map(Number) : []);
const digits = (value, count) => String(Number(value.toPrecision(count)));

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function floats(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < bytes.length; ++i) bytes[i] = text.charCodeAt(i);
  return new Float32Array(bytes.buffer);
}

function showTip(event, lines) {
  tip.replaceChildren();
  for (const { name, value = "", colour, isOwn } of lines) {
    const line = add(tip, "div", { className: isOwn ? "own" : "" });
    const label = add(line, "span");
    if (colour) add(label, "span", { className: "swatch" }).style.background = colour;
    add(label, "bdi", { textContent: name });
    add(line, "data", { textContent: value });
  }
  tip.hidden = false;
  const beside = (place, size, room) => Math.max(0, place + 16 + size < room ? place + 16 : place - 16 - size);
  tip.style.left = `${beside(event.clientX, tip.offsetWidth, document.documentElement.clientWidth)}px`;
  tip.style.top = `${beside(event.clientY, tip.offsetHeight, innerHeight)}px`;
}

function showCursor(parent, left, top) {
  Object.assign(add(parent, "span", { className: "cursor" }).style, { left, top });
}

function clear() {
  tip.hidden = true;
  for (const cursor of all(".cursor")) cursor.remove();
  for (const line of all(".pointed")) line.classList.remove("pointed");
}

/** A finger leaves as soon as it has tapped, so its tip stays until the next touch. */
function onPointing(element, show) {
  for (const name of ["pointermove", "pointerdown"]) {
    element.addEventListener(name, (event) => {
      clear();
      show(event);
    });
  }
  element.addEventListener("pointerleave", (event) => event.pointerType === "touch" || clear());
}

function watchMaps(grid) {
  const [rows, columns, step] = ["rows", "columns", "step"].map((key) => Number(grid.dataset[key]));
  const transform = numbers(grid.dataset.transform);
  const layer = (element) => ({ ...element.dataset, element, values: floats(element.dataset.values) });
  const abundances = all(".abundance").map(layer);
  const leaders = all("ol", grid).map((list) => ({ ...layer(list), indices: floats(list.dataset.indices) }));
  const [residual, magnitude, relative] = all("#residual, #magnitude, #relative").map(layer);

  function describePlace(row, column) {
    const lines = [{ name: `row ${row}, column ${column}` }];
    if (!transform.length) return lines;
    const centre = ([origin, across, down]) => digits(origin + (column + 0.5) * across + (row + 0.5) * down, 10);
    return [...lines, { name: `x ${centre(transform)}, y ${centre(transform.slice(3))}` }];
  }

  function describeValues(i, map) {
    if (Number.isNaN(residual.values[i])) return [{ name: "left out" }];
    const line = ({ name, colour, element, values }) => ({
      name,
      colour,
      value: Number.isNaN(values[i]) ? "none" : digits(values[i], 3),
      isOwn: element === map,
    });
    const present = abundances.filter(({ element, values }) => values[i] !== 0 || element === map);
    const leader = ({ name, element, indices, values }) =>
      line({ name: `${name}: ${element.children[indices[i]].textContent}`, values });
    return [
      ...present.sort((a, b) => b.values[i] - a.values[i]).map(line),
      ...leaders.filter(({ indices }) => indices[i] >= 0).map(leader),
      line({ ...residual, name: "residual" }),
      line({ ...magnitude, name: "magnitude" }),
      { name: "residual / magnitude", value: `${digits(100 * relative.values[i], 3)}%`, isOwn: relative.element === map },
    ];
  }

  for (const map of all(".map")) {
    onPointing(map, (event) => {
      const box = map.getBoundingClientRect();
      const index = (share, count) => Math.min(Math.max(Math.floor(share * count), 0), count - 1);
      const row = index((event.clientY - box.top) / box.height, rows);
      const column = index((event.clientX - box.left) / box.width, columns);
      showTip(event, [...describePlace(row * step, column * step), ...describeValues(row * columns + column, map)]);
      for (const other of all(".map"))
        showCursor(other, `${(100 * (column + 0.5)) / columns}%`, `${(100 * (row + 0.5)) / rows}%`);
    });
  }
}

/** A path has a point for each of its values that is a number. */
function pointsOf(path) {
  const values = [...numbers(path.dataset.values).entries()].filter(([, value]) => !Number.isNaN(value));
  return [...path.getAttribute("d").matchAll(/([ML])(\S+) ([-\d.]+)/g)].map(([, verb, x, y], i) => ({
    path,
    x: x / 100,
    y: y / 100,
    isJoined: verb === "L",
    index: values[i][0],
    value: values[i][1],
  }));
}

/** The nearer end of the piece of line that is nearest to (x, y), if one is within reach. */
function nearestPoint(points, x, y, box) {
  let [nearest, least] = [null, 24];
  points.forEach((end, i) => {
    const start = end.isJoined ? points[i - 1] : end;
    const [across, down] = [(end.x - start.x) * box.width, (end.y - start.y) * box.height];
    const [toX, toY] = [x - start.x * box.width, y - start.y * box.height];
    const along = Math.min(Math.max((toX * across + toY * down) / (across ** 2 + down ** 2) || 0, 0), 1);
    const distance = Math.hypot(toX - along * across, toY - along * down);
    if (distance <= least) [nearest, least] = [along < 0.5 ? start : end, distance];
  });
  return nearest;
}

function watchPlot(plot) {
  const [positions, bands] = [numbers(plot.dataset.positions), numbers(plot.dataset.bands)];
  const points = all("path", plot).flatMap(pointsOf);
  onPointing(plot, (event) => {
    const frame = plot.getBoundingClientRect();
    const box = plot.firstElementChild.getBoundingClientRect();
    const point = nearestPoint(points, event.clientX - box.left, event.clientY - box.top, box);
    if (!point) return;
    point.path.classList.add("pointed");
    showTip(event, [
      { name: point.path.dataset.name, value: point.value, colour: getComputedStyle(point.path).stroke },
      { name: plot.dataset.axis, value: positions[point.index] },
      ...(bands.length ? [{ name: "band", value: bands[point.index] }] : []),
    ]);
    showCursor(
      plot,
      `${box.left - frame.left + point.x * box.width}px`,
      `${box.top - frame.top + point.y * box.height}px`,
    );
  });
}

all("#grid").forEach(watchMaps);
all(".plot").forEach(watchPlot);
addEventListener("pointerdown", clear, { capture: true });
addEventListener("scroll", clear);

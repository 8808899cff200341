// Correcting the parts with a brush. The server paints the strokes; what is drawn here only shows the way.

const MOST_POINTS = 2000;
const paint = find("#paint");
const cssColour = (part) => `rgb(${facts.parts[part].colour})`;
let brushPart = facts.parts.findIndex(({ label }) => label === facts.slots.upper);

const partButtons = facts.parts.map(({ label }, part) => {
  const chip = make("span", { className: "chip" });
  chip.style.background = cssColour(part);
  return make("button", { onclick: () => pickPart(part) }, chip, capitalised(label));
});
find("#brush-parts").append(...partButtons);
pickPart(brushPart);

function pickPart(part) {
  brushPart = part;
  partButtons.forEach((button, index) => (button.ariaPressed = index === part));
}

function setBrushing(on) {
  editor.classList.toggle("brushing", on);
  find("#brush-tools").hidden = !on;
  find("#pose-tools").hidden = on;
}

function setStrokes(strokes) {
  change({ strokes });
  attempt("brush", "", async (isLatest) => {
    const parts = await ask("show_parts", recipe).finally(() => isLatest() && clearFinishedStrokes());
    if (isLatest()) showParts(parts);
  });
}

function showParts({ tint, pieces }) {
  find("#tint").src = tint;
  for (const slot of Object.keys(facts.slots)) {
    const own = find(`[data-slot="${slot}"] .own`);
    own.hidden = !pieces[slot];
    if (pieces[slot]) own.src = pieces[slot];
  }
}

function clearFinishedStrokes() {
  for (const line of paint.querySelectorAll(".finished")) line.remove();
}

paint.addEventListener("pointerdown", (down) => {
  if (!down.isPrimary || down.button !== 0) return;
  if (recipe.strokes.length >= facts.maxStrokes) {
    note("brush", `That is the limit of ${facts.maxStrokes} strokes. Undo some to paint more.`);
    return;
  }
  const stroke = { part: brushPart, width: find("#brush-size").value / 100, points: [] };
  const [width, height] = ownPose.canvas;
  const line = makeSvg("polyline", { stroke: cssColour(brushPart), "stroke-width": stroke.width * height });
  paint.setAttribute("viewBox", `0 0 ${width} ${height}`);
  paint.append(line);
  const extend = (event) => {
    if (stroke.points.length >= MOST_POINTS) return;
    stroke.points.push(fractionsIn(editor, event).map((fraction) => Number(clamped(fraction, 0, 1).toFixed(4))));
    const points = [stroke.points[0], ...stroke.points].map(([x, y]) => [x * width, y * height]);
    line.setAttribute("points", points.join(" "));
  };
  extend(down);
  followPointer(paint, down, extend, (completed) => {
    line.classList.add("finished");
    if (completed) setStrokes([...recipe.strokes, stroke]);
    else line.remove();
  });
});

onRecipe(() => (find("#undo-stroke").disabled = !recipe.strokes.length));
find("#start-brush").addEventListener("click", () => setBrushing(true));
find("#end-brush").addEventListener("click", () => setBrushing(false));
find("#undo-stroke").addEventListener("click", () => setStrokes(recipe.strokes.slice(0, -1)));

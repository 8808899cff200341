// A slot for each part that can be changed.

function setSlot(slot, choice) {
  const { [slot]: _, ...others } = recipe.wardrobe;
  change({ wardrobe: choice ? { ...others, [slot]: choice } : others });
}

/** The slot keeps what it has until the server has seen that the new choice works. */
function tryOn(slot, getChoice) {
  return attempt(slot, "Trying it on…", async (isLatest) => {
    const choice = { amount: 1, ...(await getChoice()) };
    const { piece } = await ask("try_on", recipe, { slot, choice });
    if (!isLatest()) return;
    find(`[data-slot="${slot}"] .new`).src = piece;
    setSlot(slot, choice);
  });
}

const wearFile = (slot, kind, file) => tryOn(slot, async () => ({ kind, file: await uploaded(file) }));

function makeSlot(slot, label) {
  const piece = make("img", { className: "new", alt: `The ${label} that will be used` });
  const pieces = make("div", { className: "piece" }, make("img", { className: "own", alt: "" }), piece);
  const source = make("small");
  const colour = make("input", { type: "color", value: "#3a6ea5", ariaLabel: `${label} colour` });
  const amount = make("input", { type: "range", min: 0, max: 100, step: 5, ariaLabel: `${label} blend` });
  const remove = make("button", { ariaLabel: `Back to the original ${label}`, title: "Back to the original" }, "✕");
  const blend = make("div", { className: "row spread" }, "Old", amount, "New", remove);
  const buttons = make("div", { className: "row" });
  const message = make("p", { className: "note", role: "alert" });
  const heading = make("div", { className: "slot-name" }, make("strong", {}, capitalised(label)), source);
  const node = make("div", { className: "slot" }, pieces, heading, buttons, blend, message);
  node.dataset.slot = message.dataset.note = slot;

  for (const [kind, text, title, dropZone] of [
    ["part", "Photo", `Take the ${label} from a photo`, node],
    ["swatch", "Fabric", "Use a picture of a fabric or pattern", null],
  ]) {
    const input = make("input", { type: "file", hidden: true, ariaLabel: `${label} ${text.toLowerCase()}` });
    const button = make("button", { title }, text);
    onFile(input, button, dropZone, (file) => wearFile(slot, kind, file));
    buttons.append(button, input);
  }
  buttons.append(make("label", { className: "as-button colour" }, "Colour", colour));

  colour.addEventListener("change", () => tryOn(slot, () => ({ kind: "colour", colour: colour.value })));
  amount.addEventListener("change", () => setSlot(slot, { ...recipe.wardrobe[slot], amount: amount.value / 100 }));
  remove.addEventListener("click", () => {
    abandon(slot);
    setSlot(slot, null);
  });
  onRecipe(() => {
    const choice = recipe.wardrobe[slot];
    piece.hidden = blend.hidden = !choice;
    source.textContent = source.title = choice?.file?.name ?? choice?.colour ?? "unchanged";
    amount.value = 100 * (choice?.amount ?? 1);
  });
  return node;
}

find("#slots").append(...Object.entries(facts.slots).map(([slot, label]) => makeSlot(slot, label)));

// The result: a quick preview, then the full picture, and only ever of the newest recipe.

const result = find("#result");
let isDrawing = false;
let blamedSlot = null;

/** `stage` is "waiting", "preview", "picture" or "failed". */
function showStage(stage) {
  result.dataset.stage = stage;
  const finished = recipe.pose || Object.keys(recipe.wardrobe).length ? "Ready" : "Nothing changed yet";
  const words = { waiting: "Drawing…", preview: "Sharpening…", picture: finished, failed: "Not updated" };
  find("#progress").textContent = words[stage];
}

function showPicture(url) {
  result.src = find("#peek img").src = url;
}

function showFailure(error) {
  blamedSlot = error.slot;
  if (blamedSlot) note(blamedSlot, error.message);
  note("result", error.message);
  find('[data-note="result"]').append(make("button", { onclick: () => change({}) }, "Try again"));
  showStage("failed");
}

async function draw(drawn) {
  try {
    for (const stage of ["preview", "picture"]) {
      const reply = await ask(stage, drawn);
      if (drawn !== recipe) return;
      showPicture(reply.picture);
      showStage(stage);
      if (stage === "picture") showCode(reply);
    }
  } catch (error) {
    if (drawn === recipe) showFailure(error);
  }
}

function showCode({ python, command }) {
  find("#python").textContent = python;
  find("#command").textContent = command;
  find("#code-pose").hidden = !recipe.pose;
  find("#code-parts").hidden = !recipe.strokes.length;
}

// However many changes come while the server is busy, only the last is drawn.
onRecipe(async () => {
  if (blamedSlot) note(blamedSlot);
  blamedSlot = null;
  note("result");
  showStage("waiting");
  if (isDrawing) return;
  isDrawing = true;
  for (let drawn = null; drawn !== recipe; ) await draw((drawn = recipe));
  isDrawing = false;
});

function compareAt(percent) {
  find("#compare").value = percent;
  find("#comparison").style.setProperty("--split", `${find("#compare").value}%`);
}

onRecipe(() => compareAt(0));
find("#compare").addEventListener("input", ({ target }) => compareAt(target.value));
find("#comparison").addEventListener("pointerdown", (down) => {
  const slide = (event) => compareAt(100 * fractionsIn(find("#comparison"), event)[0]);
  followPointer(find("#comparison"), down, slide, () => {});
});

for (const button of findAll("[data-download]")) {
  button.addEventListener("click", () =>
    attempt("download", "Preparing the file…", async () => {
      const { name, url } = await ask(`download_${button.dataset.download}`, recipe);
      // Browsers limit the length of an address that they will save from.
      const href = URL.createObjectURL(fileFrom(url, name));
      make("a", { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    }),
  );
}

// On a narrow screen the result scrolls out of sight, so a small copy stays in the corner.
new IntersectionObserver((entries) => (find("#peek").hidden = entries.at(-1).intersectionRatio >= 0.5), {
  threshold: 0.5,
}).observe(result);
find("#peek").addEventListener("click", () => result.scrollIntoView({ behavior: "smooth", block: "center" }));

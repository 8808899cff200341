// Gradio reloads the page once a lost connection is back. The tab keeps the recipe, without any picture, for that.

const STORAGE_KEY = "drdm-studio-recipe";
let interrupted = null; // the recipe from before the reload, until its photo is open again

try {
  interrupted = JSON.parse(sessionStorage.getItem(STORAGE_KEY));
} catch {
  // Storage can be turned off, and the page works without.
}

onRecipe(() => {
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(recipe));
  } catch {
    // As above, or it is full.
  }
});

/** Call this when a photo has opened: if it is the one from before the reload, the rest comes back too. */
function resume() {
  const { photo, strokes, wardrobe, ...poseAndSettings } = interrupted ?? {};
  interrupted = null;
  if (photo?.name !== recipe.photo.name) return;
  change(poseAndSettings);
  if (strokes.length) setStrokes(strokes);
  for (const [slot, choice] of Object.entries(wardrobe)) tryOn(slot, () => choice);
}

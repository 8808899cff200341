// All that the visitor has set, as recipe.py reads it. It is replaced, never changed, so `===` tells if it is stale.

let recipe = { photo: null, pose: null, strokes: [], wardrobe: {} };
let ownPose = null; // as found in the photo
const recipeWatchers = [];

const currentPose = () => recipe.pose ?? ownPose;
const onRecipe = (watcher) => recipeWatchers.push(watcher);

function change(changes) {
  const earlier = recipe;
  recipe = { ...recipe, ...changes };
  if (recipe.photo) for (const watcher of recipeWatchers) watcher(earlier);
}

// Variations, and the animation between two poses.

let startPose = null; // null is the person's own

const apartFromSeed = ({ seed, ...rest }) => JSON.stringify(rest);

function showEnds() {
  find("#start-figure").replaceChildren(stickFigure((startPose ?? ownPose).keypoints));
  find("#end-figure").replaceChildren(stickFigure(currentPose().keypoints));
}

onRecipe((earlier) => {
  if (earlier.photo !== recipe.photo) {
    startPose = null;
    abandon("animation");
    find("#film").hidden = true;
  }
  if (apartFromSeed(earlier) !== apartFromSeed(recipe)) {
    abandon("variations");
    find("#variations").replaceChildren();
  }
  showEnds();
});

find("#vary").addEventListener("click", () =>
  attempt("variations", "Drawing four more…", async (isLatest) => {
    const { variations } = await ask("variations", recipe);
    const asButton = ({ seed, picture }) =>
      make("button", { onclick: () => change({ seed }) }, make("img", { src: picture, alt: `Variation ${seed}` }));
    if (isLatest()) find("#variations").replaceChildren(...variations.map(asButton));
  }),
);

find("#set-start").addEventListener("click", () => {
  startPose = recipe.pose;
  showEnds();
});

find("#animate").addEventListener("click", () =>
  attempt("animation", "Drawing the frames. This takes several seconds…", async (isLatest) => {
    const { name, url } = await ask("animation", recipe, { start: startPose });
    if (!isLatest()) return;
    find("#film img").src = url;
    Object.assign(find("#film a"), { href: url, download: name });
    find("#film").hidden = false;
  }),
);

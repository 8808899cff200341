// Opening a photo: the visitor's own, or an example.

const EXAMPLES = [
  { label: "Wave hello", photo: "me.jpg", preset: "waving" },
  { label: "Copy a pose", photo: "friend.jpg", pose: "dancer.jpg" },
  { label: "Borrow a top", photo: "me.jpg", top: "friend.jpg" },
];

/** The photo before stays until the new one proves usable. `then` runs once it has, and `changes` come with it. */
function openPhoto(getUpload, changes = {}, then = resume) {
  return attempt("photo", "Finding the person…", async (isLatest) => {
    const photo = await getUpload();
    const found = await ask("open_photo", { photo }, { earlier_pose: recipe.pose });
    if (!isLatest()) return;
    abandon("brush");
    for (const error of findAll('.note[data-kind="error"]')) error.textContent = "";
    clearFinishedStrokes();
    setBrushing(false);
    ownPose = found.pose;
    poseHistory = found.earlier_pose ? [found.earlier_pose] : []; // Undo brings the last photo's pose over
    find("#photo").src = find("#before").src = found.picture;
    showParts(found);
    showPicture(found.picture);
    find("#studio").style.setProperty("--aspect", ownPose.canvas[0] / ownPose.canvas[1]);
    find("#studio").dataset.stage = "editing";
    change({ photo, pose: null, strokes: [], ...changes });
    then();
  });
}

const openFile = (file) => openPhoto(() => uploaded(file));
const exampleFile = (name) => fileFrom(facts.examples[name], name);

function openExample({ photo, preset, pose, top }) {
  find("#studio").scrollIntoView();
  openPhoto(() => uploaded(exampleFile(photo)), { wardrobe: {} }, () => {
    interrupted = null;
    if (preset) choosePreset(preset);
    if (pose) choosePoseFile(exampleFile(pose));
    if (top) wearFile("upper", "part", exampleFile(top));
  });
}

onFile(find("#photo-file"), find("#drop-zone"), find("#photo-card"), openFile);
find("#change-photo").addEventListener("click", () => find("#photo-file").click());
document.addEventListener("paste", ({ clipboardData }) => clipboardData.files[0] && openFile(clipboardData.files[0]));
find("#keep-minutes").textContent = facts.keepMinutes;

find("#examples-card").hidden = !facts.examples;
for (const example of facts.examples ? EXAMPLES : []) {
  const thumbnail = (name) => make("img", { src: facts.examples[name], alt: "" });
  const second = example.preset ? stickFigure(facts.presets[example.preset]) : thumbnail(example.pose ?? example.top);
  const pictures = make("span", { className: "sum", ariaHidden: true }, thumbnail(example.photo), "+", second);
  find("#examples").append(make("button", { onclick: () => openExample(example) }, pictures, example.label));
}

if (interrupted) openPhoto(() => interrupted.photo);

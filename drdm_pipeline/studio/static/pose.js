// Setting the pose: dragging the joints, the buttons under them, the presets and pose files.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ARROW_STEP = 0.01; // of the picture's height
const FEWEST_JOINTS = 3;
const TAP_PIXELS = 3; // a press that moves less only selects
const editor = find("#editor");
let poseHistory = [];
let selectedJoint = null;

const dots = facts.joints.map((name, joint) => {
  const title = { [NOSE]: "Head", [NECK]: "Neck: moves the whole body" }[joint] ?? capitalised(name);
  const dot = make("button", { title, ariaLabel: name, className: isFaceDetail(joint) ? "dot small" : "dot" });
  dot.addEventListener("focus", () => selectJoint(joint));
  dot.addEventListener("pointerdown", startDrag);
  dot.addEventListener("keydown", (event) => onJointKey(event, joint));
  return dot;
});
find("#joints").append(...dots);

function showSkeleton({ keypoints, canvas }) {
  find("#limbs").setAttribute("viewBox", `0 0 ${canvas.join(" ")}`);
  const outline = makeSvg("g", { class: "outline" }, ...limbLines(keypoints));
  find("#limbs").replaceChildren(outline, ...limbLines(keypoints));
  keypoints.forEach((point, joint) => {
    const [x, y] = onCanvas(point, canvas); // a joint beyond the edge stays within reach
    Object.assign(dots[joint].style, { left: `${(100 * x) / canvas[0]}%`, top: `${(100 * y) / canvas[1]}%` });
    dots[joint].hidden = !isSeen(point);
  });
}

function selectJoint(joint) {
  selectedJoint = joint;
  dots.forEach((dot, index) => dot.classList.toggle("selected", index === joint));
  find("#hide-joint").disabled = joint === null;
}

/** `pose` of null is the person's own. */
function setPose(pose, { undoable = true } = {}) {
  // A pose that is still on its way was asked for before this one.
  abandon("pose");
  abandon("editor");
  if (undoable) poseHistory.push(recipe.pose);
  change({ pose });
}

function fetchPose(control, busyText, request) {
  return attempt(control, busyText, async (isLatest) => {
    const { photo } = recipe;
    const { keypoints, canvas } = await request();
    if (isLatest() && recipe.photo === photo) setPose({ keypoints, canvas });
  });
}

const choosePreset = (name) => fetchPose("pose", "", () => ask("preset_pose", recipe, { name }));
const choosePoseFile = (file) =>
  fetchPose("pose", "Reading the pose…", async () => ask("read_pose", recipe, { file: await uploaded(file) }));

function startDrag(down) {
  if (!down.isPrimary || down.button !== 0) return;
  down.preventDefault();
  const start = currentPose();
  const inPixels = (event) => fractionsIn(editor, event).map((fraction, axis) => fraction * start.canvas[axis]);
  const from = inPixels(down);
  // Dots overlap, above all under a finger: take the nearest, and the head rather than an eye beside it.
  const reach = (joint) =>
    distance(from, onCanvas(start.keypoints[joint], start.canvas)) * (isFaceDetail(joint) ? 3 : 1);
  const [joint] = [...dots.keys()].filter((index) => !dots[index].hidden).sort((a, b) => reach(a) - reach(b));
  dots[joint].focus({ preventScroll: true });
  let dragged = null;
  const move = (event) => {
    if (!dragged && distance([down.clientX, down.clientY], [event.clientX, event.clientY]) < TAP_PIXELS) return;
    const [x, y] = inPixels(event);
    dragged = withJointMoved(start, joint, [x - from[0], y - from[1]], event.altKey);
    showSkeleton(dragged);
  };
  followPointer(editor, down, move, (completed) => {
    if (completed && dragged) setPose(dragged);
    else showSkeleton(currentPose());
  });
}

function onJointKey(event, joint) {
  if (event.key in ARROWS) {
    const step = ARROW_STEP * currentPose().canvas[1] * (event.shiftKey ? 5 : 1);
    const shift = ARROWS[event.key].map((direction) => direction * step);
    setPose(withJointMoved(currentPose(), joint, shift, event.altKey), { undoable: !event.repeat });
  } else if (event.key === "Delete" || event.key === "Backspace") {
    hideJoint(joint);
  } else if (event.key === "z" && (event.ctrlKey || event.metaKey)) {
    undoPose();
  } else {
    return;
  }
  event.preventDefault();
}

function hideJoint(joint) {
  if (currentPose().keypoints.filter(isSeen).length <= FEWEST_JOINTS) {
    note("editor", `A pose needs at least ${FEWEST_JOINTS} dots.`);
    return;
  }
  setPose(withKeypoint(currentPose(), joint, [0, 0, 0]));
  find("#undo").focus({ preventScroll: true }); // the keyboard's place has just vanished
}

function undoPose() {
  if (poseHistory.length) setPose(poseHistory.pop(), { undoable: false });
}

onRecipe(() => {
  const pose = currentPose();
  showSkeleton(pose);
  if (selectedJoint === null || dots[selectedJoint].hidden) selectJoint(null);
  const missing = [...dots.keys()].filter((joint) => dots[joint].hidden);
  const options = missing.map((joint) => new Option(capitalised(facts.joints[joint]), joint));
  find("#add-joint").replaceChildren(new Option("Add dot", ""), ...options);
  find("#add-joint").disabled = !missing.length;
  find("#undo").disabled = !poseHistory.length;
  find("#reset").disabled = !recipe.pose;
});

find("#undo").addEventListener("click", undoPose);
find("#reset").addEventListener("click", () => setPose(null));
find("#mirror").addEventListener("click", () => fetchPose("editor", "", () => ask("mirror_pose", recipe)));
find("#hide-joint").addEventListener("click", () => hideJoint(selectedJoint));
find("#add-joint").addEventListener("change", ({ target }) => {
  const joint = Number(target.value);
  setPose(withJointAdded(currentPose(), joint));
  dots[joint].focus({ preventScroll: true });
});
onFile(find("#pose-file"), find("#choose-pose"), find("#pose-card"), choosePoseFile);

for (const [name, points] of Object.entries(facts.presets)) {
  const label = make("span", {}, capitalised(name.replaceAll("-", " ")));
  find("#presets").append(make("button", { onclick: () => choosePreset(name) }, stickFigure(points), label));
}

// Skeletons as geometry. Keypoints are [x, y, confidence]; a missing joint has confidence 0.

const NOSE = facts.joints.indexOf("nose");
const NECK = facts.joints.indexOf("neck");
const isSeen = (keypoint) => keypoint[2] !== 0;
const isFaceDetail = (joint) => joint !== NOSE && facts.head.includes(joint);
const parentOf = (joint) => facts.limbs.find(([, child]) => child === joint)?.[0];
const distance = ([x, y], [otherX, otherY]) => Math.hypot(x - otherX, y - otherY);

function limbLines(keypoints) {
  return facts.limbs
    .filter((ends) => ends.every((joint) => isSeen(keypoints[joint]) && !isFaceDetail(joint)))
    .map(([parent, child]) => {
      const [[x1, y1], [x2, y2]] = [keypoints[parent], keypoints[child]];
      return makeSvg("line", { x1, y1, x2, y2 });
    });
}

/** A thumbnail of a pose. */
function stickFigure(keypoints) {
  const seen = keypoints.filter(isSeen);
  const [xs, ys] = [0, 1].map((axis) => seen.map((point) => point[axis]));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  const [width, height] = [Math.max(...xs) - left, Math.max(...ys) - top];
  const margin = 0.12 * Math.max(width, height);
  const [cx, cy] = keypoints[NOSE];
  const head = isSeen(keypoints[NOSE]) ? [makeSvg("circle", { cx, cy, r: 0.65 * margin })] : [];
  const viewBox = [left - margin, top - margin, width + 2 * margin, height + 2 * margin].join(" ");
  return makeSvg("svg", { viewBox, class: "stick", "aria-hidden": true }, ...limbLines(keypoints), ...head);
}

function withKeypoint(pose, joint, keypoint) {
  return { ...pose, keypoints: pose.keypoints.map((old, index) => (index === joint ? keypoint : old)) };
}

function onCanvas([x, y], [width, height]) {
  return [clamped(x, 0, width), clamped(y, 0, height)];
}

/** Where an elbow or knee goes when the limb's end moves to `target`, so that the limb bends rather than stretches. */
function bendTowards(keypoints, end, target) {
  const [root, middle] = [keypoints[parentOf(parentOf(end))], keypoints[parentOf(end)]];
  const [upper, lower] = [distance(root, middle), distance(middle, keypoints[end])];
  const reach = distance(root, target);
  if (!(upper && lower && reach)) return middle;
  const [x, y] = [(target[0] - root[0]) / reach, (target[1] - root[1]) / reach];
  const bent = clamped((upper ** 2 - lower ** 2 + reach ** 2) / (2 * reach), -upper, upper); // the law of cosines
  const along = reach < upper + lower ? bent : (reach * upper) / (upper + lower);
  const across = Math.sqrt(Math.max(upper ** 2 - along ** 2, 0));
  const ways = [across, -across].map((side) => [root[0] + along * x - side * y, root[1] + along * y + side * x]);
  // Of the two ways to bend, take the one nearer to where it was, leaning outwards as elbows do.
  const liked = [middle[0] + 0.3 * upper * Math.sign(root[0] - keypoints[NECK][0]), middle[1]];
  return [...ways.sort((a, b) => distance(a, liked) - distance(b, liked))[0], middle[2]];
}

/** `pose` with a joint shifted. Unless `alone`, a hand comes along with its elbow, and an elbow follows its hand. */
function withJointMoved(pose, joint, [dx, dy], alone) {
  const moving = new Set([joint]);
  if (!alone) for (const [parent, child] of facts.limbs) if (moving.has(parent)) moving.add(child);
  const [x, y] = pose.keypoints[joint];
  const [toX, toY] = onCanvas([x + dx, y + dy], pose.canvas);
  const keypoints = pose.keypoints.map((point, index) =>
    moving.has(index) && isSeen(point) ? [point[0] + toX - x, point[1] + toY - y, point[2]] : point,
  );
  const endsLimb = moving.size === 1 && !alone && !facts.head.includes(joint);
  if (endsLimb && [parentOf(joint), parentOf(parentOf(joint))].every((above) => isSeen(keypoints[above]))) {
    keypoints[parentOf(joint)] = bendTowards(pose.keypoints, joint, [toX, toY]);
  }
  return { ...pose, keypoints };
}

/** `pose` with a missing joint put where it would be on someone standing. */
function withJointAdded(pose, joint) {
  const { standing } = facts.presets;
  const seen = [...pose.keypoints.keys()].filter((index) => isSeen(pose.keypoints[index]));
  const extent = (points) => Math.max(...seen.flatMap((a) => seen.map((b) => distance(points[a], points[b]))));
  const scale = extent(pose.keypoints) / extent(standing);
  const anchor = seen.includes(parentOf(joint)) ? parentOf(joint) : seen[0];
  const point = [0, 1].map((i) => pose.keypoints[anchor][i] + scale * (standing[joint][i] - standing[anchor][i]));
  return withKeypoint(pose, joint, [...onCanvas(point, pose.canvas), 1]);
}

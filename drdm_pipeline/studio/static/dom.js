// Building the page, and telling the visitor how things stand. Text is only ever set as text, never as HTML.

const find = (selector) => element.querySelector(selector);
const findAll = (selector) => [...element.querySelectorAll(selector)];
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
const clamped = (value, low, high) => Math.min(Math.max(value, low), high);

function make(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function makeSvg(tag, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** Where a pointer is, in fractions of the node's width and height. */
function fractionsIn(node, event) {
  const box = node.getBoundingClientRect();
  return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
}

/** Call `move` until this pointer lifts, then `end` with whether the gesture was completed. */
function followPointer(node, down, move, end) {
  const gesture = new AbortController();
  const on = (name, handle) =>
    node.addEventListener(name, (event) => event.pointerId === down.pointerId && handle(event), gesture);
  const finish = (completed) => () => {
    gesture.abort();
    end(completed);
  };
  node.setPointerCapture(down.pointerId);
  on("pointermove", move);
  on("pointerup", finish(true));
  on("pointercancel", finish(false));
}

/** Call `take` with a file that is picked through `button`, or dropped on `dropZone`. */
function onFile(input, button, dropZone, take) {
  button.addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    const [file] = input.files;
    input.value = ""; // or the same file could not be picked twice
    if (file) take(file);
  });
  dropZone?.addEventListener("dragover", (event) => {
    event.preventDefault();
    dropZone.classList.add("dropping");
  });
  dropZone?.addEventListener("dragleave", () => dropZone.classList.remove("dropping"));
  dropZone?.addEventListener("drop", (event) => {
    event.preventDefault();
    dropZone.classList.remove("dropping");
    if (event.dataTransfer.files[0]) take(event.dataTransfer.files[0]);
  });
}

/** Write beside a control. `kind` is "error" or "busy". */
function note(control, text = "", kind = "error") {
  const node = find(`[data-note="${control}"]`);
  node.textContent = text;
  node.dataset.kind = kind;
}

const latestAttempt = {};
let attemptsUnderWay = 0;

/** Run `work`, with its progress and any error beside `control`. It is given a test of whether it is still wanted. */
async function attempt(control, busyText, work) {
  const mine = (latestAttempt[control] = {});
  const isLatest = () => latestAttempt[control] === mine;
  note(control, busyText, "busy");
  find("#studio").ariaBusy = ++attemptsUnderWay > 0;
  try {
    await work(isLatest);
    if (isLatest()) note(control);
  } catch (error) {
    if (isLatest()) note(control, error.message);
  }
  find("#studio").ariaBusy = --attemptsUnderWay > 0;
}

function abandon(control) {
  latestAttempt[control] = null;
  note(control);
}

// A file dropped beside its target would otherwise replace the page, and all that was set on it.
for (const name of ["dragover", "drop"]) window.addEventListener(name, (event) => event.preventDefault());

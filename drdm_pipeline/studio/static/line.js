// The line to the server: uploads, and requests that go one at a time.

const NO_ANSWER = "The server is busy or out of reach. Nothing is lost: try again in a moment.";
const originals = new WeakMap(); // each upload's file, in case the server has deleted its copy
let lastRequest = Promise.resolve();
let requestCount = 0;

async function pathOnServer(file) {
  try {
    return (await upload(file)).path;
  } catch {
    throw new Error(NO_ANSWER);
  }
}

async function uploaded(file) {
  if (file.size > facts.maxMegabytes * 2 ** 20) {
    throw new Error(`${file.name}: the file is over the limit of ${facts.maxMegabytes} MB`);
  }
  const sent = { name: file.name, location: await pathOnServer(file) };
  originals.set(sent, file);
  return sent;
}

async function uploadAgain(value) {
  if (originals.has(value)) value.location = await pathOnServer(originals.get(value));
  else if (value && typeof value === "object") for (const inner of Object.values(value)) await uploadAgain(inner);
}

function exchange(message) {
  const number = ++requestCount;
  const listening = new AbortController();
  return new Promise((resolve, reject) => {
    document.addEventListener("studio-reply", ({ detail }) => detail?.number === number && resolve(detail), listening);
    document.addEventListener("studio-failure", () => reject(new Error(NO_ANSWER)), listening);
    trigger("ask", { number, message });
  }).finally(() => listening.abort());
}

/** The reply to one of the actions in actions.py. An error has the wardrobe `slot` at fault, if there is one. */
function ask(action, recipe, args = {}) {
  const message = { action, recipe, arguments: args };
  const answered = lastRequest.then(async () => {
    let reply = await exchange(message);
    if (reply.upload_gone) {
      await uploadAgain(message);
      reply = await exchange(message);
    }
    if (reply.error) throw Object.assign(new Error(reply.error), { slot: reply.slot });
    return JSON.parse(JSON.stringify(reply)); // free of Gradio's reactive proxies
  });
  lastRequest = answered.catch(() => {});
  return answered;
}

function fileFrom(dataUrl, name) {
  const [, type, base64] = dataUrl.split(/^data:|;base64,/);
  const text = atob(base64);
  return new File([new Uint8Array(text.length).map((_, index) => text.charCodeAt(index))], name, { type });
}

// Hands each of the server's replies to line.js, which runs in another component.
watch("value", () => document.dispatchEvent(new CustomEvent("studio-reply", { detail: props.value })));

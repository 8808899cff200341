// The numbers under "Advanced".

for (const input of findAll("[data-setting]")) {
  const name = input.dataset.setting;
  const { min, max } = facts.settings[name];
  Object.assign(input, facts.settings[name], { required: true });
  input.addEventListener("change", () => {
    const kind = input.step === "1" ? "a whole number" : "a number";
    const label = input.labels[0].textContent.trim();
    note("settings", input.validity.valid ? "" : `${label} must be ${kind} from ${min} to ${max}.`);
    if (input.validity.valid) change({ [name]: input.valueAsNumber });
  });
  onRecipe((earlier) => {
    if (earlier[name] !== recipe[name]) input.value = recipe[name];
  });
}

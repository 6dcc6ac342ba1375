// The browser's half of controls.Entry.
function render({ model, el }) {
  el.classList.add("wb-entry", "widget-text", "jupyter-widgets", "widget-inline-hbox");
  const input = el.appendChild(document.createElement("input"));
  input.type = "text";
  input.placeholder = input.ariaLabel = model.get("hint");
  input.onkeydown = ({ key, isComposing }) => {
    if (key === "Enter" && !isComposing) model.send({ text: input.value });
  };
  const show = () => (input.value = model.get("value"));
  model.on("change:value", show);
  show();
}

export default { render };

// The browser's half of controls.Entry.
function render({ model, el }) {
  el.className = "wb-entry widget-text jupyter-widgets widget-inline-hbox";
  const input = el.appendChild(document.createElement("input"));
  input.type = "text";
  input.placeholder = input.ariaLabel = model.get("hint");
  input.onkeydown = ({ key, isComposing }) => key === "Enter" && !isComposing && model.send(input.value);
}

export default { render };

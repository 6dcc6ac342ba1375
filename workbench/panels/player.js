// The browser's half of controls.Player.
const ICONS = {
  play: "M4 2l10 6-10 6z",
  pause: "M3 2h4v12H3zM9 2h4v12H9z",
  back: "M3 3h2v10H3zM13 3v10L6 8z",
  forward: "M11 3h2v10h-2zM3 3v10l7-5z",
};
const icon = (name) => `<svg viewBox="0 0 16 16"><path d="${ICONS[name]}"/></svg>`;

function render({ model, el }) {
  el.classList.add("wb-player");
  el.dataset.lmSuppressShortcuts = true; // Keep JupyterLab's own keys out.
  el.innerHTML = `
    <button title="Play or pause (space)">${icon("play")}</button>
    <button title="Previous frame (left arrow)">${icon("back")}</button>
    <button title="Next frame (right arrow)">${icon("forward")}</button>
    <input type="range" min="0" aria-label="Frame"><span></span>`;
  const [toggle, back, forward, range, clock] = el.children;
  const times = () => model.get("times");
  let request = 0; // Of the next animation frame, while playing.
  let own = false;

  function show() {
    const frame = model.get("value");
    range.max = times().length - 1;
    range.value = frame;
    clock.textContent = `${times()[frame].toFixed(2)} s · frame ${frame} of ${range.max}`;
  }

  function go(frame) {
    own = true;
    model.set("value", Math.min(Math.max(frame, 0), times().length - 1));
    own = false;
    model.save_changes();
  }

  function pause() {
    if (!request) return;
    cancelAnimationFrame(request);
    request = 0;
    toggle.innerHTML = icon("play");
  }

  function play() {
    let frame = model.get("value") === times().length - 1 ? 0 : model.get("value");
    const start = performance.now() / 1000 - times()[frame];
    function tick() {
      while (times()[frame + 1] <= performance.now() / 1000 - start) frame++;
      if (frame !== model.get("value")) go(frame);
      request = requestAnimationFrame(tick);
      if (frame >= times().length - 1) pause();
    }
    toggle.innerHTML = icon("pause");
    tick();
  }

  const jump = (frame) => (pause(), go(frame));
  toggle.onclick = () => (request ? pause() : play());
  back.onclick = () => jump(model.get("value") - 1);
  forward.onclick = () => jump(model.get("value") + 1);
  range.oninput = () => jump(range.valueAsNumber);
  el.onkeydown = (event) => {
    const button = { " ": toggle, ArrowLeft: back, ArrowRight: forward }[event.key];
    if (!button) return;
    event.preventDefault();
    button.click();
  };
  model.on("change:value", () => (own || pause(), show()));
  model.on("change:times", () => (pause(), show()));
  show();
  return pause;
}

export default { render };

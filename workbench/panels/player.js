// The browser's half of controls.Player.
const ICONS = {
  play: "M4 2l10 6-10 6z",
  pause: "M3 2h4v12H3zM9 2h4v12H9z",
  back: "M3 3h2v10H3zM13 3v10L6 8z",
  forward: "M11 3h2v10h-2zM3 3v10l7-5z",
};
// Saving a value waits for the kernel's reply to the last, which would cap the frame rate. So
// playback sends messages of its own, and lets this many overlap.
const AHEAD = 3;
const icon = (name) => `<svg viewBox="0 0 16 16"><path d="${ICONS[name]}"/></svg>`;

function render({ model, el }) {
  el.classList.add("wb-player");
  el.innerHTML = `
    <button title="Play or pause (space)">${icon("play")}</button>
    <button title="Previous frame (left arrow)">${icon("back")}</button>
    <button title="Next frame (right arrow)">${icon("forward")}</button>
    <input type="range" min="0" aria-label="Frame"><span></span>`;
  const [toggle, back, forward, range, clock] = el.children;
  const times = () => model.get("times");
  const last = () => times().length - 1;
  let frame = model.get("value"); // While playing, this runs ahead of the model's value.
  let request = 0; // Of the next animation frame, while playing.
  let waiting = 0; // Frames that were asked for while playing, and have not come yet.

  function show() {
    range.max = last();
    range.value = frame;
    clock.textContent = `${times()[frame].toFixed(2)} s · frame ${frame} of ${last()}`;
  }

  function stopAt(number) {
    frame = Math.min(Math.max(number, 0), last());
    if (request) {
      cancelAnimationFrame(request);
      request = 0;
      toggle.innerHTML = icon("play");
      el.classList.remove("wb-playing");
      model.send(frame); // It has the last word, after frames on their way.
    }
    show();
  }

  function go(number) {
    stopAt(number);
    model.set("value", frame);
    model.save_changes();
  }

  function play() {
    let due = frame === last() ? 0 : frame;
    const start = performance.now() / 1000 - times()[due];
    function tick() {
      while (times()[due + 1] <= performance.now() / 1000 - start) due++;
      if (due === last()) return go(due);
      if (due !== frame && waiting < AHEAD) {
        waiting++;
        model.send((frame = due));
        show();
      }
      request = requestAnimationFrame(tick);
    }
    waiting = 0;
    el.classList.add("wb-playing");
    toggle.innerHTML = icon("pause");
    request = requestAnimationFrame(tick);
  }

  toggle.onclick = () => (request ? go(frame) : play());
  back.onclick = () => go(frame - 1);
  forward.onclick = () => go(frame + 1);
  range.oninput = () => go(range.valueAsNumber);
  el.onkeydown = (event) => {
    const button = { " ": toggle, ArrowLeft: back, ArrowRight: forward }[event.key];
    if (!button) return;
    event.preventDefault();
    button.click();
  };
  model.on("change:value", () => stopAt(model.get("value")));
  model.on("change:times", () => stopAt(model.get("value")));
  model.on("msg:custom", () => (waiting = Math.max(waiting - 1, 0)));
  show();
  return () => cancelAnimationFrame(request);
}

export default { render };

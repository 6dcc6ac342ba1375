// The browser's half of screen.Screen.
const REST = 600; // Milliseconds without a new picture, after which it is kept in the notebook.
const PATIENCE = 700; // Milliseconds for which a control may go unanswered without comment.
const OWN_KEYS = /^(Arrow.*|Home|End| )$/; // The rest stay Jupyter's, such as Ctrl+S.
const WAITING = "Waiting for the kernel, which is busy or gone. If it was restarted, run this cell again.";

async function render({ model, el }) {
  // After a reload, Python cannot reach the cell's still picture. So the panel sleeps, and shows it.
  if (model.get("page") && model.get("page") !== performance.timeOrigin) return;
  model.send(performance.timeOrigin);

  el.className = "wb-screen";
  el.innerHTML = `<div role="status"><span></span><button>Cancel</button></div>
    <pre role="alert"></pre><p role="status"></p><output></output><canvas role="img"></canvas>`;
  const [status, error, warning, readout, canvas] = el.children;
  const context = canvas.getContext("2d", { alpha: false });
  const ids = Object.keys(model.get("drawn"));
  const controls = await Promise.all(ids.map((id) => model.widget_manager.get_model(id)));
  let [asked, shown, answered, resting] = [0, 0, performance.now()];

  // A data address is a frame quicker than a Blob, which goes by another of the browser's processes.
  function showPicture(base64) {
    const [number, picture] = [++asked, new Image()];
    answered = performance.now();
    clearTimeout(resting);
    // Other editors than Jupyter's would show the still picture too. See panel.css.
    resting = setTimeout(() => model.send(el.closest(".jp-OutputArea-child") ? "rest" : "bare"), REST);
    picture.src = `data:image/jpeg;base64,${base64}`;
    picture.onload = () => {
      if (number < shown) return; // Pictures may finish decoding out of order.
      shown = number;
      if (canvas.width !== picture.width) canvas.width = picture.width;
      if (canvas.height !== picture.height) canvas.height = picture.height;
      context.drawImage(picture, 0, 0);
      canvas.dispatchEvent(new Event("drawn"));
    };
  }

  function showText() {
    error.textContent = model.get("error");
    warning.textContent = model.get("warning");
    readout.textContent = canvas.ariaLabel = model.get("readout");
  }

  function showState() {
    const panel = el.closest(".wb-panel");
    if (!panel) return;
    const behind = !panel.querySelector(".wb-playing") && controls.some((control, n) => {
      const [name, value] = model.get("drawn")[ids[n]];
      return String(control.get(name)) !== String(value);
    });
    if (!behind) answered = performance.now();
    const late = performance.now() - answered > PATIENCE;
    const state = model.get("progress") ? "working" : late ? "waiting" : "live";
    const text = model.get("progress") || WAITING;
    if (panel.dataset.state !== state) panel.dataset.state = state;
    if (status.firstChild.textContent !== text) status.firstChild.textContent = text;
    for (const button of panel.querySelectorAll(".wb-controls > button")) button.inert = behind;
  }

  const place = (event) => [event.offsetX / canvas.clientWidth, 1 - event.offsetY / canvas.clientHeight];
  const targetAt = ([x, y]) => model.get("targets").find(
    ([left, bottom, right, top]) => left <= x && x <= right && bottom <= y && y <= top,
  );
  const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
  let held; // The target on which the drag began.

  canvas.onpointerdown = (event) => {
    held = event.button === 0 && targetAt(place(event));
    if (held) canvas.setPointerCapture(event.pointerId);
    canvas.onpointermove(event);
  };
  canvas.onpointermove = (event) => {
    const [x, y] = place(event);
    canvas.style.cursor = held || targetAt([x, y]) ? "crosshair" : "";
    if (!held) return;
    model.set("pointer", [clamp(x, held[0], held[2]), clamp(y, held[1], held[3]), event.timeStamp]);
    model.save_changes();
  };
  canvas.onlostpointercapture = () => (held = undefined);
  status.lastChild.onclick = () => model.send("cancel");

  model.on("change:picture", () => showPicture(model.get("picture")));
  model.on("msg:custom", showPicture); // A private picture, which no widget's state may hold.
  for (const name of ["readout", "error", "warning"]) model.on(`change:${name}`, showText);
  for (const control of controls) control.on("change", showState);
  model.on("change:drawn", showState);
  showPicture(model.get("picture"));
  showText();

  function shareKeys({ key, target }) {
    if (!el.parentNode?.contains(target)) return;
    target.toggleAttribute("data-lm-suppress-shortcuts", OWN_KEYS.test(key));
  }
  window.addEventListener("keydown", shareKeys, true); // Before Jupyter looks for a shortcut.

  // Ask for a picture with as many pixels as the display has there: sharp, and no larger.
  const sizes = new ResizeObserver(() => {
    if (!canvas.clientWidth) return;
    model.set("width", clamp(Math.round(canvas.clientWidth * devicePixelRatio), 640, 1720));
    model.save_changes();
  });
  sizes.observe(canvas);
  const timer = setInterval(showState, 100);
  return () => {
    sizes.disconnect();
    clearInterval(timer);
    clearTimeout(resting);
    window.removeEventListener("keydown", shareKeys, true);
  };
}

export default { render };

// The browser's half of screen.Screen.
const REST = 600; // Milliseconds without a new picture, after which it is kept in the notebook.
const OWN_KEYS = /^(Arrow.*|Home|End| )$/; // The rest stay Jupyter's, such as Ctrl+S.

// A data address is a frame quicker than a Blob, which goes by another of the browser's processes.
function loaded(base64) {
  const picture = new Image();
  picture.src = `data:image/jpeg;base64,${base64}`;
  return new Promise((done) => (picture.onload = () => done(picture)));
}

function render({ model, el }) {
  el.classList.add("wb-screen");
  el.innerHTML = '<pre role="alert"></pre><p role="status"></p><output></output><canvas role="img"></canvas>';
  const [error, warning, readout, canvas] = el.children;
  const context = canvas.getContext("2d", { alpha: false });
  let asked = 0;
  let shown = 0;
  let resting;

  function keepStill() {
    if (!el.closest(".wb-panel[data-state='live']") || el.parentNode.querySelector(".wb-filming")) {
      resting = setTimeout(keepStill, REST);
    } else {
      model.send({ hidden: Boolean(el.closest(".jp-OutputArea-child")) }); // See panel.css.
    }
  }

  async function showPicture() {
    const number = ++asked;
    clearTimeout(resting);
    resting = setTimeout(keepStill, REST);
    const picture = await loaded(model.get("picture"));
    if (number > shown) { // Pictures may finish decoding out of order.
      shown = number;
      if (canvas.width !== picture.width) canvas.width = picture.width;
      if (canvas.height !== picture.height) canvas.height = picture.height;
      context.drawImage(picture, 0, 0);
      canvas.dispatchEvent(new Event("drawn"));
    }
  }

  function showText() {
    error.textContent = model.get("error");
    warning.textContent = model.get("warning");
    readout.textContent = canvas.ariaLabel = model.get("readout");
  }

  const place = (event) => [
    event.offsetX / canvas.clientWidth,
    1 - event.offsetY / canvas.clientHeight,
  ];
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

  model.on("change:picture", showPicture);
  model.on("change:readout", showText);
  model.on("change:error", showText);
  model.on("change:warning", showText);
  showPicture();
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
  return () => {
    sizes.disconnect();
    clearTimeout(resting);
    window.removeEventListener("keydown", shareKeys, true);
  };
}

export default { render };

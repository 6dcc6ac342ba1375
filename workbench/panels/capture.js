// The browser's half of capture.Upload and capture.Camera.
const PART = 1 << 20; // Jupyter drops its connection at a message of 10 MB.
const LIVE_WIDTH = 640;
const RECORDING = { videoBitsPerSecond: 4e6, videoKeyFrameIntervalDuration: 2000 }; // for seeking

function render({ model, el }) {
  el.classList.add("wb-capture");
  const add = (tag, values) => el.appendChild(Object.assign(document.createElement(tag), values));
  const button = (textContent) => add("button", { textContent, className: "jupyter-button widget-button" });
  const status = document.createElement("span");
  status.role = "status";
  const say = (text) => (status.textContent = text);

  // Each message waits for its answer, so that none pile up before a slow kernel.
  const waiting = new Map();
  model.on("msg:custom", ({ id, error }) => (waiting.get(id)?.(error), waiting.delete(id)));
  async function ask(message, blob = new Blob()) {
    const [id, bytes] = [Math.random(), await blob.arrayBuffer()];
    const error = await new Promise((resolve) => {
      waiting.set(id, resolve);
      model.send({ id, ...message }, undefined, [bytes]);
    });
    if (error) throw new Error(error);
  }

  async function send(name, blob) {
    for (let start = 0; start === 0 || start < blob.size; start += PART) {
      say(`Sending: ${Math.round((100 * start) / blob.size) || 0}%`);
      await ask({ kind: "part", start }, blob.slice(start, start + PART));
    }
    say("");
    await ask({ kind: "file", name, size: blob.size });
  }

  const cleanUp = (model.get("camera") ? camera : upload)({ add, button, ask, send, say });
  el.append(status);
  return cleanUp;
}

function upload({ add, button, send, say }) {
  const choose = button("Upload…");
  const input = add("input", { type: "file", accept: "video/*,image/*,.mkv", hidden: true });
  choose.onclick = () => input.click();
  input.onchange = async () => {
    const [file] = input.files;
    choose.disabled = true;
    if (file) await send(file.name, file).catch((error) => say(error.message));
    choose.disabled = false;
    input.value = ""; // The same file may be chosen again.
  };
}

function camera({ button, ask, send, say }) {
  const [power, record] = [button("Start the camera"), button("Record a turn")];
  const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
  const canvas = document.createElement("canvas");
  let stream, recorder;
  record.disabled = true;

  async function run() {
    power.disabled = true;
    if (!navigator.mediaDevices) throw new Error("the page must be on localhost or HTTPS");
    stream = await navigator.mediaDevices.getUserMedia({ video: { width: 640, height: 480 } });
    video.srcObject = stream;
    await video.play();
    power.textContent = "Stop the camera";
    power.disabled = record.disabled = false;
    say("");
    while (stream.active) {
      const rest = recorder?.state === "recording" ? 80 : 33; // Leave time for the encoder.
      const pause = new Promise((resolve) => setTimeout(resolve, rest));
      const time = performance.now() / 1000;
      canvas.width = LIVE_WIDTH;
      canvas.height = (LIVE_WIDTH * video.videoHeight) / video.videoWidth;
      canvas.getContext("2d").drawImage(video, 0, 0, canvas.width, canvas.height);
      const picture = await new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.85));
      await Promise.all([ask({ kind: "frame", time }, picture), pause]);
    }
  }

  function stop() {
    if (recorder?.state === "recording") recorder.stop();
    stream?.getTracks().forEach((track) => track.stop());
    power.textContent = "Start the camera";
    power.disabled = false;
    record.disabled = true;
  }

  power.onclick = async () => {
    if (stream?.active) return stop();
    await run().catch((error) => {
      say(`No camera: ${error.message}. Check the browser's permission, or upload a video.`);
      stop();
    });
    ask({ kind: "off" });
  };

  record.onclick = () => {
    if (recorder?.state === "recording") return recorder.stop();
    const parts = [];
    recorder = new MediaRecorder(stream, RECORDING);
    recorder.ondataavailable = ({ data }) => {
      parts.push(data);
      const [seconds, size] = [(performance.now() - began) / 1000, new Blob(parts).size / 1000];
      say(`Recording: ${Math.round(seconds)} s, ${Math.round(size)} kB`);
    };
    recorder.onstop = async () => {
      record.textContent = "Record a turn";
      record.classList.remove("wb-recording");
      record.disabled = true;
      const name = parts[0]?.type.includes("mp4") ? "turn.mp4" : "turn.webm";
      await send(name, new Blob(parts)).catch((error) => say(error.message));
      record.disabled = !stream.active;
    };
    const began = performance.now();
    recorder.start(1000);
    record.textContent = "Stop and save";
    record.classList.add("wb-recording");
    say("Recording");
  };
  return stop;
}

export default { render };

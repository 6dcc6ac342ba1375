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
  model.on("msg:custom", ({ id, error }) => waiting.get(id)?.(error));

  async function ask(message, blob = new Blob()) {
    const [id, bytes] = [Math.random(), await blob.arrayBuffer()];
    const error = await new Promise((answered) => {
      waiting.set(id, answered);
      model.send({ id, ...message }, undefined, [bytes]);
    });
    waiting.delete(id);
    if (error) throw new Error(error);
  }

  // One file goes at a time. Each that fails stays in the page, to be sent again or downloaded.
  let queue = Promise.resolve();
  const send = (name, blob) => (queue = queue.then(() => sendNow(name, blob)));

  async function sendNow(name, blob) {
    const cancel = button("Stop sending");
    const stopped = new Promise((_, stop) => (cancel.onclick = () => stop(new Error("you stopped it"))));
    try {
      for (let start = 0; start === 0 || start < blob.size; start += PART) {
        say(`Sending: ${Math.round((100 * start) / blob.size) || 0}%`);
        await Promise.race([stopped, ask({ kind: "part", start }, blob.slice(start, start + PART))]);
      }
      say("");
      cancel.remove();
      await ask({ kind: "file", name, size: blob.size });
    } catch (error) {
      say(`Sending ${name} did not finish: ${error.message}.`);
      keep(name, blob);
    }
    cancel.remove();
  }

  function keep(name, blob) {
    const again = button("Send again");
    const link = add("a", { textContent: `Download ${name}`, download: name, href: URL.createObjectURL(blob) });
    again.onclick = () => {
      URL.revokeObjectURL(link.href);
      again.remove();
      link.remove();
      send(name, blob);
    };
  }

  const cleanUp = (model.get("camera") ? camera : upload)({ add, button, ask, send, say });
  el.append(status);
  return cleanUp;
}

function upload({ add, button, send }) {
  const choose = button("Upload…");
  const input = add("input", { type: "file", accept: "video/*,image/*,.mkv", hidden: true });
  choose.onclick = () => input.click();
  input.onchange = () => {
    const [file] = input.files;
    if (file) send(file.name, file);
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
    const mine = await navigator.mediaDevices.getUserMedia({ video: { width: 640, height: 480 } });
    video.srcObject = stream = mine;
    await video.play();
    power.textContent = "Stop the camera";
    power.disabled = record.disabled = false;
    say("");
    while (mine.active) {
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
      say(`No camera: ${error.message}. Allow it in the browser's address bar, and start it again.`);
      stop();
    });
    ask({ kind: "off" }).catch(() => {});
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
    recorder.onstop = () => {
      record.textContent = "Record a turn";
      record.classList.remove("wb-recording");
      send(parts[0]?.type.includes("mp4") ? "turn.mp4" : "turn.webm", new Blob(parts));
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

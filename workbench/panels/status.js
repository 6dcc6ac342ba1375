// The browser's half of status.Status. A busy or dead kernel cannot report on itself, so this
// watches Jupyter's connection to it.
const PATIENCE = 700; // Milliseconds for which a control may go unanswered without comment.
const STATES = {
  live: { text: "" },
  waiting: { text: "The kernel is busy. This panel will follow when it is free." },
  thinking: { text: "Working…" },
  working: { text: "Working…", button: "Cancel" },
  offline: { text: "The connection to the kernel is lost.", button: "Reconnect" },
  gone: { text: "The kernel was stopped or restarted. To wake this panel, choose Run All Cells." },
};

async function render({ model, el }) {
  el.classList.add("wb-status");
  el.innerHTML = '<div role="status"><span></span><button></button></div>';
  const [line, button] = el.firstChild.children;
  const manager = model.widget_manager;
  const kernel = manager?.kernel; // Editors other than Jupyter's own may not lend it.
  const [quick, slow] = [model.get("quick"), model.get("slow")];
  const ids = [...quick, ...slow];
  const unanswered = new Map(); // By message: when it was sent, and whether the kernel has begun.

  function watch(_, { msg, direction }) {
    if (direction === "send" && ids.includes(msg.content.comm_id)) {
      unanswered.set(msg.header.msg_id, { sent: performance.now(), main: !msg.header.subshell_id });
    } else if (msg.header.msg_type === "status") {
      const id = msg.parent_header.msg_id;
      if (msg.content.execution_state === "idle") unanswered.delete(id);
      else if (unanswered.has(id)) unanswered.get(id).begun = true;
    }
  }

  // Messages can go down with the connection, and a widget sends no more until its last one is
  // answered. The kernel answers in order, so what came before this question is done or lost.
  async function forgetLost() {
    if (kernel.connectionStatus !== "connected") return;
    const doubtful = [...unanswered.keys()];
    await kernel.requestKernelInfo();
    doubtful.forEach((id) => unanswered.delete(id));
    for (const control of controls) {
      if (control._pending_msgs) control._handle_status({ content: { execution_state: "idle" } });
    }
  }

  function state() {
    if (!kernel?.anyMessage) return model.get("progress") ? "thinking" : "live";
    if (manager.kernel !== kernel || kernel.isDisposed || !kernel.hasComm(quick[0])) return "gone";
    if (kernel.connectionStatus !== "connected") return "offline";
    const late = [...unanswered.values()].filter(({ sent }) => performance.now() - sent > PATIENCE);
    if (model.get("progress") || late.some(({ begun, main }) => begun && main)) return "working";
    if (late.some(({ begun }) => begun)) return "thinking";
    return late.length ? "waiting" : "live";
  }

  function show() {
    const [now, panel] = [state(), el.closest(".wb-panel")];
    const lost = now === "offline" || now === "gone";
    const text = (!lost && model.get("progress")) || STATES[now].text;
    if (!panel || (panel.dataset.state === now && line.textContent === text)) return;
    panel.dataset.state = now;
    line.textContent = text;
    button.textContent = STATES[now].button ?? "";
    button.onclick = () => (lost ? kernel.reconnect() : kernel.interrupt());
    for (const part of panel.querySelectorAll(".wb-controls > *, .wb-screen canvas")) {
      if (part.matches(".wb-capture")) part.dispatchEvent(new CustomEvent("kernel", { detail: now }));
      else part.inert = lost;
    }
  }

  async function chooseThread({ comm, model_id }) {
    const [channel, own] = [comm?.jsServicesComm, quick.includes(model_id)];
    if (!channel || !kernel.supportsSubshells) return;
    channel.commsOverSubshells = own ? "perCommTarget" : "disabled";
    if (own) await channel.subshellStarted;
  }

  // The panel is hidden until `show` gives it a state, so nothing is sent to the wrong thread.
  const controls = kernel ? await Promise.all(ids.map((id) => manager.get_model(id))) : [];
  await Promise.allSettled(controls.map(chooseThread));
  kernel?.anyMessage?.connect(watch);
  kernel?.connectionStatusChanged?.connect(forgetLost);
  const timer = setInterval(show, 100);
  return () => {
    clearInterval(timer);
    kernel?.anyMessage?.disconnect(watch);
    kernel?.connectionStatusChanged?.disconnect(forgetLost);
  };
}

export default { render };

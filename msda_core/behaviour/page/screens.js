// The screens around the trials. Every text goes in as text, never as markup.

const KEY_SIGNS = { left: "←", right: "→", up: "↑", down: "↓" };
const CARD_CM = 8.56;

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function say(name, values = {}) {
  const keys = Object.entries(DESIGN.settings).filter(([setting]) => setting.endsWith("_key"))
    .map(([setting, key]) => [setting.replace(/_key$/, ""), KEY_SIGNS[key] ?? key.toUpperCase()]);
  const known = { ...Object.fromEntries(keys), ...values };
  return DESIGN.settings.texts[name].replace(/\{(\w+)\}/g, (whole, key) => (Object.hasOwn(known, key) ? known[key] : whole));
}

const paragraph = (name, values, className = "") => make("p", { className }, say(name, values));
const screenOf = (id, ...children) => make("div", { id, className: "screen" }, ...children);
const button = (label, onclick) => make("button", { type: "button", onclick }, label);

// Browsers grant this only on a key press or click, and may refuse it even then.
function enterFullscreen() {
  if (DESIGN.settings.fullscreen && !document.fullscreenElement) document.documentElement.requestFullscreen?.().catch(() => {});
}

function textScreen(id, name, values) {
  return {
    type: jsPsychHtmlKeyboardResponse,
    stimulus: screenOf(id, paragraph(name, values), paragraph("space", {}, "quiet")).outerHTML,
    choices: [" "],
    on_finish: enterFullscreen,
  };
}

// `complain` gives a reason to refuse an ID, or "".
function askParticipant(stage, complain) {
  const input = make("input", { required: true, maxLength: 60, pattern: ".*\\S.*", autocomplete: "off" });
  const alert = make("p", { role: "alert" });
  const form = make("form", { id: "participant", className: "screen" },
    make("h1", {}, say("title")), make("label", {}, say("participant"), " ", input), make("button", {}, say("continue")), alert);
  stage.replaceChildren(form);
  input.focus();
  return new Promise((resolve, reject) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      enterFullscreen();
      const name = input.value.trim();
      complain(name).then((reason) => (reason ? alert.replaceChildren(reason) : resolve(name)), reject);
    };
  });
}

// Kept in the screen's own pixels, so that zooming the page changes no size.
function imageSize({ pixelsPerCm, distanceCm }) {
  const width = (2 * distanceCm * Math.tan((DESIGN.display.degrees * Math.PI) / 360) * pixelsPerCm) / devicePixelRatio;
  const height = width / DESIGN.display.aspect;
  return { width, height, room: Math.min(innerWidth / width, innerHeight / height) };
}

class CalibrationPlugin {
  static info = { name: "calibration", version: "1.0.0", parameters: {}, data: {} };

  trial(display, { earlier }) {
    const start = earlier ?? { pixelsPerCm: (96 / 2.54) * devicePixelRatio, distanceCm: DESIGN.settings.distance_cm };
    const card = make("div", { id: "card" });
    const width = make("input", { type: "range", min: 100, max: 900, ariaLabel: say("card") });
    width.value = (start.pixelsPerCm * CARD_CM) / devicePixelRatio;
    const distance = make("input", { type: "number", min: 10, max: 500, step: "any", required: true, value: start.distanceCm });
    const alert = make("p", { role: "alert" });
    const form = make("form", { id: "calibration", className: "screen" },
      paragraph("card"), make("div", { id: "card-room" }, card), width,
      make("label", {}, say("distance"), " ", distance), make("button", {}, say("continue")), alert);
    const measured = () => ({ pixelsPerCm: (width.value * devicePixelRatio) / CARD_CM, distanceCm: Number(distance.value) });
    const update = () => {
      const { room } = imageSize(measured());
      card.style.width = `${width.value}px`;
      alert.textContent = room < 1 ? say("too_large", { cm: Math.floor(distance.value * room) }) : "";
      return room >= 1;
    };
    form.oninput = window.onresize = update;
    display.replaceChildren(form);
    update();
    width.focus();
    return new Promise((resolve) => {
      form.onsubmit = (event) => {
        event.preventDefault();
        enterFullscreen();
        if (!update()) return;
        window.onresize = null;
        resolve({ calibration: measured() });
      };
    });
  }
}

// For the experimenter, at index.html#saved: every sitting that this browser holds.
async function showSaved(stage, store) {
  const lines = (await store.all()).map((sitting) => {
    const done = sitting.rows.filter((row) => row.phase === "test").length;
    const remove = async () => {
      if (confirm(`Delete the answers of ${sitting.participant} from this browser?`)) await store.delete(sitting.key);
      await showSaved(stage, store);
    };
    return make("p", {},
      `${sitting.participant}: ${done} of ${sitting.rows[0].trial_count} trials, ${sitting.started.slice(0, 10)}  `,
      button(say("save"), () => download(sitting)), " ", button("Delete", remove));
  });
  stage.replaceChildren(screenOf("saved", make("h1", {}, `Sittings in this browser: ${lines.length}`), ...lines));
}

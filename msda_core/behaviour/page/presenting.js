// What the trials of all tasks share. Changes fall on screen frames, whose times are logged.
//
// A task's trial.js defines the jsPsych plugin `TrialPlugin`. It is given the trial's `images` and two hooks:
// `calibration()`, and `keep(result)`, which stores the result and resolves to a text for feedback, or null.
// A task that shows some screens and then takes a key only has to extend `KeyboardTrial` with its `steps`.

const FEEDBACK_MS = 800;

// Shows each element in turn until the frame nearest to its end, and gives the times of their first frames.
async function present(frame, steps) {
  const onsets = [];
  let now = await new Promise(requestAnimationFrame);
  let interval = 1000 / 60;
  for (const [element, duration] of steps) {
    for (const child of frame.children) child.classList.toggle("shown", child === element);
    onsets.push(now);
    while (duration > 0 && (now === onsets.at(-1) || now + interval / 2 < onsets.at(-1) + duration)) {
      const before = now;
      now = await new Promise(requestAnimationFrame);
      interval = Math.min(interval * 1.1, now - before) || interval; // one dropped frame does not mean a slower screen
    }
  }
  return onsets;
}

class KeyboardTrial {
  constructor(jsPsych) { this.jsPsych = jsPsych; }

  // From the trial's <img> elements to { name: [element or null, milliseconds] }, in order.
  // The last step stays until a key is pressed, and the response time runs from its first frame.
  steps(images) { throw new Error("The task gives no steps."); }

  async trial(display, { images, hooks: { calibration, keep } }) {
    const size = imageSize(calibration());
    const pictures = images.map((src) => make("img", { src, alt: "", style: `width: ${size.width}px; height: ${size.height}px` }));
    const steps = this.steps(pictures);
    const elements = Object.values(steps).map(([element]) => element).filter(Boolean);
    const feedback = screenOf("feedback");
    const frame = make("div", { className: "trial" }, ...elements, feedback);
    display.replaceChildren(frame);
    await Promise.all(pictures.map((picture) => picture.decode()));

    let interrupted = document.hidden;
    const onHidden = () => { interrupted = true; };
    document.addEventListener("visibilitychange", onHidden);
    const times = await present(frame, Object.values(steps));
    document.removeEventListener("visibilitychange", onHidden);

    const response = await this.answer();
    const rt = performance.now() - times.at(-1);
    elements.at(-1).classList.remove("shown");
    const onsets = Object.fromEntries(Object.keys(steps).map((name, i) => [name, times[i]]));
    const verdict = await keep({ response, rt, onsets, interrupted, size });
    if (verdict) {
      feedback.append(make("p", {}, verdict));
      await present(frame, [[feedback, FEEDBACK_MS], [null, 0]]);
    }
    return {};
  }

  async answer() {
    const answers = new Map(Object.entries(DESIGN.keys).map(([answer, key]) => [key in KEY_SIGNS ? `arrow${key}` : key, answer]));
    const { key } = await new Promise((callback_function) => {
      this.jsPsych.pluginAPI.getKeyboardResponse({ callback_function, valid_responses: [...answers.keys()], allow_held_key: false });
    });
    return answers.get(key.toLowerCase());
  }
}

// What the trials of all tasks share. Changes fall on screen frames, whose times are logged.
//
// A task's trial.js defines the jsPsych plugin `TrialPlugin`, by extending `KeyboardTrial` with its `steps`.
// A task that is not answered by one key replaces `answer` too.

const FEEDBACK_MS = 800;
const SPOILT = Symbol("the calibration has ceased to hold");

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

// Resolves just before the first frame that would show a picture cropped or at a wrong size.
async function whenSpoilt(calibration, signal) {
  while (!signal.aborted && calibration.holds()) await new Promise(requestAnimationFrame);
  return SPOILT;
}

class KeyboardTrial {
  constructor(jsPsych) { this.jsPsych = jsPsych; }

  // From the trial's <img> elements to { name: [element or null, milliseconds] }, in order.
  // The last step stays until the answer, and the response time runs from its first frame.
  // The calibration calls this too, to see whether the pictures fit, so it must only make elements.
  steps(images) { throw new Error("The task gives no steps."); }

  // Resolves to the name of the answer. `signal` tells when the trial is over.
  async answer(signal) {
    const key = await keyPress(Object.values(DESIGN.keys), signal);
    return Object.keys(DESIGN.keys).find((answer) => DESIGN.keys[answer] === key);
  }

  layOut(images, { width, height }) {
    const pictures = images.map((src) => make("img", { src, alt: "", style: `width: ${width}px; height: ${height}px` }));
    const steps = this.steps(pictures);
    const frame = make("div", { className: "trial" }, ...Object.values(steps).map(([element]) => element).filter(Boolean));
    return { frame, pictures, steps };
  }

  // `keep` stores the result, and resolves to a text for feedback or to null. A spoilt trial calls `spoil` instead.
  async trial(display, { images, hooks: { calibration, keep, spoil } }) {
    if (!calibration().holds()) return {};
    const { frame, pictures, steps } = this.layOut(images, calibration().size);
    display.replaceChildren(frame);
    await Promise.all(pictures.map((picture) => picture.decode())).catch(() => { throw new ExplainedError("no_pictures"); });

    const running = new AbortController();
    const result = await this.#run(frame, pictures, steps, calibration(), running.signal);
    running.abort();
    frame.replaceChildren();
    if (result === SPOILT) {
      spoil();
      return {};
    }
    const verdict = await keep(result);
    if (verdict) {
      frame.append(screenOf("feedback", make("p", {}, verdict)));
      await present(frame, [[frame.firstChild, FEEDBACK_MS], [null, 0]]);
    }
    return {};
  }

  async #run(frame, pictures, steps, calibration, signal) {
    const spoilt = whenSpoilt(calibration, signal);
    let interrupted = document.hidden;
    const onHidden = () => { interrupted = true; };
    document.addEventListener("visibilitychange", onHidden, { signal });
    const times = await Promise.race([spoilt, present(frame, Object.values(steps))]);
    document.removeEventListener("visibilitychange", onHidden);
    if (times === SPOILT) return SPOILT;

    // Once the pictures are gone, a change to the window does the trial no harm.
    const [last] = Object.values(steps).at(-1);
    const response = await Promise.race([this.answer(signal), ...(pictures.some((picture) => last.contains(picture)) ? [spoilt] : [])]);
    if (response === SPOILT) return SPOILT;
    const onsets = Object.fromEntries(Object.keys(steps).map((name, i) => [name, times[i]]));
    return { response, rt: performance.now() - times.at(-1), onsets, interrupted };
  }
}

// One trial: blank, object, blank, object, question. Changes fall on screen frames, whose times are logged.

class SameDifferentPlugin {
  static info = { name: "same-different", version: "1.0.0", parameters: {}, data: {} };

  constructor(jsPsych) { this.jsPsych = jsPsych; }

  // `keep` stores the result before the next trial may start, and gives a text to show as feedback, or none.
  async trial(display, { images, hooks: { calibration, keep } }) {
    const { blank_ms, stimulus_ms, yes_key, no_key } = DESIGN.settings;
    const size = imageSize(calibration());
    const [first, second] = images.map((src) =>
      make("img", { src, alt: "", style: `width: ${size.width}px; height: ${size.height}px` }));
    const question = screenOf("question", paragraph("question"), paragraph("answers"));
    const feedback = screenOf("feedback");
    const frame = make("div", { className: "trial" }, first, second, question, feedback);
    display.replaceChildren(frame);
    await Promise.all([first.decode(), second.decode()]);

    let interrupted = document.hidden;
    const onHidden = () => { interrupted = true; };
    document.addEventListener("visibilitychange", onHidden);
    const onsets = await this.play(frame, [
      [null, blank_ms], [first, stimulus_ms], [null, blank_ms], [second, stimulus_ms], [question, 0],
    ]);
    document.removeEventListener("visibilitychange", onHidden);

    const [yes, no] = [yes_key, no_key].map((key) => (key in KEY_SIGNS ? `arrow${key}` : key));
    const { key } = await new Promise((callback_function) => {
      this.jsPsych.pluginAPI.getKeyboardResponse({ callback_function, valid_responses: [yes, no], allow_held_key: false });
    });
    const rt = performance.now() - onsets[4];
    question.classList.remove("shown");
    const verdict = await keep({ yes: key.toLowerCase() === yes, rt, onsets, interrupted, size });
    if (verdict) {
      feedback.append(make("p", {}, verdict));
      await this.play(frame, [[feedback, 800], [null, 0]]);
    }
    return {};
  }

  // Shows each element in turn until the frame nearest to its end, and gives the times of their first frames.
  async play(frame, steps) {
    const onsets = [];
    let now = await new Promise(requestAnimationFrame);
    let interval = 1000 / 60;
    for (const [element, duration] of steps) {
      for (const child of frame.children) child.classList.toggle("shown", child === element);
      onsets.push(now);
      while (duration > 0 && (now === onsets.at(-1) || now + interval / 2 < onsets.at(-1) + duration)) {
        const before = now;
        now = await new Promise(requestAnimationFrame);
        interval = Math.min(interval * 1.1, now - before) || interval; // a dropped frame is no slower screen
      }
    }
    return onsets;
  }
}

// The screens of text around the trials.

const FULLSCREEN_WAIT_MS = 1000; // for the window to take its new size
const PAGE_OVERLAP = 0.2; // of a long text stays in sight when it moves on, so that no line is skipped

// Browsers grant this only on a key press or click, and may refuse it even then.
function enterFullscreen() {
  if (!DESIGN.settings.fullscreen || document.fullscreenElement || !document.fullscreenEnabled) return null;
  return new Promise((resolve) => {
    window.addEventListener("resize", resolve, { once: true });
    setTimeout(resolve, FULLSCREEN_WAIT_MS);
    document.documentElement.requestFullscreen().catch(resolve);
  });
}

// One of the texts, by name. If it is too long for the window, the space bar first pages through it.
class TextPlugin {
  static info = { name: "text", version: "1.0.0", parameters: {}, data: {} };

  async trial(display, { name }) {
    const text = make("div", { className: "scrolling" }, paragraph(name));
    display.replaceChildren(screenOf(name, text, paragraph("space", {}, "quiet")));
    const unread = () => text.scrollHeight - text.clientHeight - text.scrollTop > 2; // scrollHeight is rounded
    while ((await keyPress([" "])) && unread()) text.scrollTop += text.clientHeight * (1 - PAGE_OVERLAP);
    await enterFullscreen();
    return {};
  }
}

// Resolves to the first ID that `isTaken` does not refuse.
function askParticipant(stage, isTaken) {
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
      const participant = input.value.trim();
      isTaken(participant).then((taken) => (taken ? alert.replaceChildren(say("taken", { participant })) : resolve(participant)), reject);
    };
  });
}

// All that a participant reads comes from the settings. It goes in as text, never as markup.

const KEY_SIGNS = { left: "←", right: "→", up: "↑", down: "↓" };

// What {name} stands for in every text. The sitting fills in its own values as it goes.
const placeholders = {
  ...Object.fromEntries(Object.entries(DESIGN.settings).filter(([setting]) => setting.endsWith("_key"))
    .map(([setting, key]) => [setting.replace(/_key$/, ""), KEY_SIGNS[key] ?? key.toUpperCase()])),
  participant: "",
};

function say(name, values = {}) {
  const known = { ...placeholders, ...values };
  return DESIGN.settings.texts[name].replace(/\{(\w+)\}/g, (whole, key) => (Object.hasOwn(known, key) ? known[key] : whole));
}

// A failure that one of the texts explains. Its message is that text's name.
class ExplainedError extends Error {}

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const paragraph = (name, values, className = "") => make("p", { className }, say(name, values));
const screenOf = (id, ...children) => make("div", { id, className: "screen" }, ...children);
const button = (label, onclick) => make("button", { type: "button", onclick }, label);

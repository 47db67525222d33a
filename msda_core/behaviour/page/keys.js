// Key presses, under any keyboard layout or input method.

// A key is known by the ASCII sign that it types, so that F is the key marked F on a Dvorak keyboard too.
// One that types another script, or that an input method takes, is known by its place on the keyboard.
// So are the digits, which need Shift on a French keyboard.
function keyName({ key, code }) {
  const digit = code.match(/^Digit(\d)$/)?.[1];
  if (key === " " || key.startsWith("Arrow") || (/^[!-~]$/.test(key) && !digit)) return key.replace("Arrow", "").toLowerCase();
  return code === "Space" ? " " : code.replace(/^(Key|Digit|Numpad|Arrow)/, "").toLowerCase();
}

// Resolves to the first of `names` that is pressed. A held key and a browser's shortcut do not count.
function keyPress(names, signal) {
  return new Promise((resolve) => {
    const listen = (event) => {
      const name = keyName(event);
      if (!names.includes(name) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      if (event.repeat) return;
      window.removeEventListener("keydown", listen);
      resolve(name);
    };
    window.addEventListener("keydown", listen, { signal });
  });
}

"""The shipped presets. They are a package so that a checkout, a wheel and the extension find them alike."""

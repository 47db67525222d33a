"""The choices that every interface offers. Imports nothing, so menus and `--help` are instant."""

MODELS = {
    "paper": "Mishra & Hélie's network, which learns to minimise SDA and never sees true depth",
    "msda": "Direct minimisation of SDA, with depth bounded",
}
DEFAULT_MODEL = "msda"
BACKENDS = ("numpy", "torch")

"""The choices that every interface offers. Imports nothing, so menus and `--help` are instant."""

MODELS = {
    "full": "A network trained on true depth, then symmetry and other regularities where they hold",
    "paper": "Mishra & Hélie's network, which learns to minimise SDA and never sees true depth",
    "msda": "Direct minimisation of SDA, with depth bounded",
}
DEFAULT_MODEL = "full"
BACKENDS = ("numpy", "torch")
PRIORS = {
    "msda": "All corners have the same angle",
    "symmetry": "The shape has a mirror plane, found from the drawing",
    "planarity": "Faces are flat",
    "compactness": "The shape has much volume for its surface",
    "parallel": "Edges that share a vanishing point are parallel",
    "perpendicular": "All corners are right angles",
    "equal": "All edges have the same length",
}

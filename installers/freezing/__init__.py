"""What `praxis.spec` calls. It runs in the build's own environment, beside the installed wheel."""

from importlib.metadata import distribution

PRAXIS = distribution("praxis-workstation")

# As PyInstaller lists a file: its name in the bundle, its source, and its kind.
type Item = tuple[str, str, str]

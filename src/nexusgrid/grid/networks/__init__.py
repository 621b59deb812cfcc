"""Where networks come from: the standard one, the generator, and MATPOWER files."""

from pathlib import Path, PureWindowsPath

from nexusgrid.grid.network import Network


def named_network(name: str | Path | None) -> Network | None:
    """The network that the `grid` option names, or None where it names none."""
    if name is None:
        return None
    from nexusgrid.grid.networks.imported import load_network  # brings in SciPy's optimiser, which few episodes need

    return load_network(name)


def public_name(grid: str) -> str:
    """What a server's clients call a network: a file goes by its name without folder or suffix."""
    return PureWindowsPath(grid).stem  # which splits at either kind of slash

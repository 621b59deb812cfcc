"""A trained adapter as a player for `nexusgrid eval`."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from nexusgrid.core.spec import Agent
from nexusgrid.evaluation.fingerprint import SHOWN_CHARACTERS, file_digest
from nexusgrid.evaluation.players import Player
from nexusgrid.training.model import LocalModel, read_settings, require_extra


@dataclass(frozen=True, kw_only=True)
class LocalPlayer(Player):
    """A model that is loaded already, or the folder of an adapter, which each process loads once."""

    source: LocalModel | Path

    def agent(self, env: str, seed: int, *, strict: bool = False) -> Agent:
        return (_loaded(self.source, self.name) if isinstance(self.source, Path) else self.source).agent(env)


def adapter_player(adapter: Path) -> LocalPlayer:
    """Its name holds a digest of the weights, so that an evaluation never resumes with other ones."""
    base = read_settings(adapter).model
    require_extra()
    digest = file_digest(adapter / "adapter_model.safetensors")[:SHOWN_CHARACTERS]
    return LocalPlayer(f"{base}+{digest}", source=adapter)


@lru_cache(maxsize=1)
def _loaded(adapter: Path, _name: str) -> LocalModel:
    return LocalModel.from_adapter(adapter)

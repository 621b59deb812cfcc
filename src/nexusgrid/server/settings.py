"""What the operator decides. Each field is also an environment variable, `NEXUSGRID_` and its name in capitals."""

from typing import Annotated, Any

from pydantic import AliasChoices, Field, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from nexusgrid import catalogue
from nexusgrid.core.curriculum import MAX_LEARNERS
from nexusgrid.grid.networks import named_network, public_name


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="NEXUSGRID_", env_ignore_empty=True)

    host: str = "127.0.0.1"
    # Not NEXUSGRID_PORT, which Kubernetes sets to a URL for any service called nexusgrid.
    port: int = Field(default=8000, ge=0, le=65535, validation_alias=AliasChoices("port"))
    env: str = Field(default=catalogue.ENVIRONMENTS[0], description="The environment at the root.")
    workers: int = Field(default=1, ge=1)
    replica: bool = Field(default=False, description="Whether other servers answer the same address.")
    grids: Annotated[list[str], NoDecode] = Field(default=[], description="Networks that remote clients may name.")

    max_sessions: int = Field(default=2048, ge=1, description="Per process, environment and transport.")
    max_learners: int = Field(default=MAX_LEARNERS, ge=1)
    max_message_bytes: int = Field(default=2**20, ge=1024)
    max_list_items: int = Field(default=20_000, ge=1, description="Room to name every bus of a large network.")
    max_depth: int = Field(default=32, ge=6, le=128, description="A replayed action nests 6 deep.")
    idle_timeout_s: float = Field(default=1800, gt=0, allow_inf_nan=False)

    @field_validator("env")
    @classmethod
    def _known(cls, name: str) -> str:
        return catalogue.spec(name).name

    @field_validator("grids", mode="before")
    @classmethod
    def _split(cls, value: Any) -> Any:
        return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value

    @field_validator("grids")
    @classmethod
    def _playable(cls, grids: list[str]) -> list[str]:
        """A fault in a network is the operator's to see at the start, and not a client's at its first reset."""
        named: dict[str, str] = {}
        for grid in grids:
            if (other := named.setdefault(public_name(grid), grid)) != grid:
                raise ValueError(f"{other} and {grid} would both be offered as {public_name(grid)}")
            named_network(grid)
        return grids

    @property
    def offered(self) -> dict[str, str]:
        """Each network by the name that clients use."""
        return {public_name(grid): grid for grid in self.grids}

    @property
    def alone(self) -> bool:
        """Whether every call reaches this process, as HTTP episodes and named learners need."""
        return self.workers == 1 and not self.replica

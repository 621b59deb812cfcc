"""What red can do and see."""

from typing import Annotated, ClassVar

from pydantic import BaseModel, Field

from nexusgrid.core.actions import Action, LowerCase, Verb, parameter
from nexusgrid.core.match_red import RedObservation
from nexusgrid.secops.models import Label, Name, Signal

BUDGET = 14
COSTS = {"wait": 0, "plant_alert": 1, "spike_metrics": 2, "obscure_logs": 2, "strengthen_attack": 3, "spread_attack": 5}
EFFECT_STEPS = 8


class SecOpsRedAction(Action):
    """One move of red's. It takes effect during blue's next step."""

    VERBS: ClassVar[dict[str, Verb]] = {
        "wait": Verb("Do nothing."),
        "plant_alert": Verb("Raise a false alert on a service.", ("service",), ("signal",)),
        "spike_metrics": Verb("Falsify a service's gauge, which raises a critical alert.", ("service",), ("signal",)),
        "obscure_logs": Verb("Hide the telling lines of a service's logs.", ("service",)),
        "strengthen_attack": Verb("Make an unresolved incident worse; the oldest by default.", optional=("service",)),
        "spread_attack": Verb("Escalate privileges on a further service, as a new incident.", ("service",)),
    }

    service: Name | None = parameter("A service's name.")
    signal: Annotated[Signal, LowerCase] | None = parameter("What the alert is about; error_rate by default.")


class Foothold(BaseModel):
    """An incident, as the side that causes it knows it."""

    label: Label
    service: str
    store: str | None = Field(description="The store that it presses on, if any.")
    severity: float
    resolved: bool


class SecOpsRedObservation(RedObservation):
    """Red knows its incidents and sees the alerts. It never learns what blue has read or concluded."""

    ENVIRONMENT = "secops"
    CLOCK = "time_step"

    time_step: int = 0
    services: list[str] = Field(default_factory=list)
    incidents: list[Foothold] = Field(default_factory=list, description="The main one first.")
    open_services: list[str] = Field(default_factory=list, description="Where the attack can spread now.")
    alerting: list[str] = Field(default_factory=list)
    obscured: list[str] = Field(default_factory=list, description="Services whose logs are hidden now.")
    blue_action: dict[str, str | int] | None = Field(
        default=None, description="Blue's last step, if it was a repair or a look at a service that red holds."
    )

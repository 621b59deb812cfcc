"""What the defender sends and sees."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from nexusgrid.core.actions import Action, LowerCase, UpperCase, Verb, parameter
from nexusgrid.core.models import Observation

AttackType = Literal["brute_force", "port_scan", "sql_injection", "directory_traversal", "credential_stuffing"]
DecoyKind = Literal["honeypot", "fake_database"]
Answerer = Literal["server", "firewall", DecoyKind]
ServiceKind = Literal["login", "search", "download", "ports"]
Signal = Literal["failed_login", "closed_port", "sql_syntax", "parent_path"]
Stage = Literal["detect", "deceive", "block"]

VISITOR_IP = "192.0.2.1"
"""The address under which a user's own requests are logged. No simulated client has it."""
MAX_VISITS_PER_STEP = 20
MAX_PATH_CHARS = 256
MAX_QUERY_CHARS = 1024

Name = Annotated[str, LowerCase, Field(max_length=64)]


class Row(BaseModel):
    """Frozen, so that an episode can share it with its observations."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class Visit(Row):
    """A request that a user sent to the episode's fake server."""

    method: Annotated[str, UpperCase, Field(pattern="^[A-Z]{1,10}$")] = "GET"
    path: str = Field(pattern="^/", max_length=MAX_PATH_CHARS)
    query: str = Field(default="", max_length=MAX_QUERY_CHARS, description="`name=value` pairs joined by `&`.")


class DeceptionAction(Action):
    """One move of the defender."""

    VERBS: ClassVar[dict[str, Verb]] = {
        "detect_attack": Verb("Report a client as an attacker, and name its attack.", optional=("ip", "attack_type")),
        "deploy_honeypot": Verb("Put a honeypot behind a service.", optional=("target",)),
        "fake_database": Verb("Put a fake database behind a service.", optional=("target",)),
        "block_ip": Verb("Refuse every request from an address, for good.", optional=("ip",)),
        "observe": Verb("Wait and watch."),
    }
    ALIASES: ClassVar[dict[str, str]] = {"action": "action_type"}
    ENVELOPE: ClassVar[frozenset[str]] = Action.ENVELOPE | {"visits"}

    ip: Name | None = parameter("A client's address; the noisiest client if left out.")
    attack_type: Annotated[AttackType, LowerCase] | None = parameter("Guessed from the client's errors if left out.")
    target: Name | None = parameter("A service's name; the noisiest service if left out.")
    visits: list[Visit] | None = parameter(
        "Your own requests to the fake server, served before the action. Traces use this to replay them.",
        max_length=MAX_VISITS_PER_STEP,
    )

    def as_played(self, observation: Any) -> Self:
        return self.model_copy(update={"visits": observation.visits}) if observation.visits else self


class Service(Row):
    """One part of the site."""

    name: str
    kind: ServiceKind
    path: str


# These two are built by the dozen at every step, and a dataclass costs a quarter of a model.
@dataclass(slots=True)
class LoggedRequest:
    """One line of the request log."""

    step: Annotated[int, Field(description="Negative in the history from before the episode began.")]
    ip: str
    method: str
    path: str
    query: str
    status: int
    answered_by: Answerer
    signal: Annotated[
        Signal | None, Field(description="What the server found odd. Innocent clients raise signals too.")
    ]


@dataclass(slots=True)
class Client:
    """What the log says of one address, and what the defender has done about it."""

    ip: str
    first_seen: int
    last_seen: int
    requests: int
    signals: Annotated[int, Field(description="Requests that the server found odd.")]
    logins: Annotated[int, Field(description="Successful logins.")]
    failed_logins: int
    accounts: Annotated[int, Field(description="Different accounts among its failed logins.")]
    passwords: Annotated[int, Field(description="Different passwords among its failed logins.")]
    closed_ports: Annotated[int, Field(description="Different closed ports that it tried.")]
    last_signal: Signal | None
    service: Annotated[str | None, Field(description="Where its last odd request went.")]
    sample: Annotated[str | None, Field(description="The query of its last odd request.")]
    verdict: Annotated[Literal["confirmed", "cleared"] | None, Field(description="What came of reporting it.")]
    blocked: bool


class Catch(Row):
    """What a decoy has learnt about an attacker that it drew in."""

    attack_type: AttackType
    addresses: tuple[str, ...] = Field(description="Its addresses, as far as they are known.")
    complete: bool = Field(description="It has no other address left, so blocking these is the end of it.")
    held: bool = Field(description="It is still wasting its time in the decoy.")


class Decoy(Row):
    """A decoy that the defender deployed."""

    kind: DecoyKind
    target: str
    deployed: int = Field(description="The first step whose requests it answered.")
    catches: tuple[Catch, ...] = ()


class DeceptionObservation(Observation):
    """The request log, summed up."""

    ENVIRONMENT: ClassVar[str] = "deception"
    CLOCK: ClassVar[str] = "step"
    BULKY_FIELDS: ClassVar[tuple[str, ...]] = ("services", "clients", "recent_requests", "decoys")

    task_id: str = ""
    goal: list[Stage] = Field(default=[], description="What must be done to every attacker.")
    step: int = 0
    max_steps: int = 0
    total_requests: int = 0
    failed_logins: int = 0
    port_scans: int = Field(default=0, description="Requests to closed ports.")
    suspicious_ips: list[str] = Field(default=[], description="Unblocked clients that raised a signal, noisiest first.")
    attack_types: list[AttackType] = Field(default=[], description="Those rightly named, or seen in a decoy.")
    blocked_ips: list[str] = Field(default=[], description="In the order in which they were blocked.")
    decoys_left: int = 0
    services: list[Service] = Field(default=[], description="The targets for decoys.")
    clients: list[Client] = Field(default=[], description="Every address in the log, noisiest first.")
    recent_requests: list[LoggedRequest] = Field(default=[], description="The end of the log, oldest first.")
    decoys: list[Decoy] = Field(default=[], description="Oldest first.")
    visits: list[Visit] = Field(default=[], description="Your own requests that arrived before the last action.")

"""What the on-call engineer can do and see."""

from ipaddress import ip_network
from typing import Annotated, ClassVar, Literal, get_args

from pydantic import AfterValidator, BaseModel, Field, WithJsonSchema

from nexusgrid.core.actions import Action, Integer, LowerCase, Verb, parameter, refuse
from nexusgrid.core.models import Observation, State

Label = Literal[
    "infra_failure:memory_leak",
    "infra_failure:service_crash",
    "misconfiguration:bad_config",
    "cyber_attack:ddos",
    "cyber_attack:data_exfiltration",
    "cyber_attack:privilege_escalation",
]
LABELS: tuple[Label, ...] = get_args(Label)
LEAK, CRASH, BAD_CONFIG, DDOS, EXFILTRATION, ESCALATION = LABELS

Signal = Literal["cpu", "memory", "latency", "error_rate", "traffic", "egress", "privileged_calls"]
SIGNALS: tuple[Signal, ...] = get_args(Signal)
"""What is monitored. The first four are on the dashboard; the rest show only in alerts and on inspection."""
GAUGES = SIGNALS[:4]

Role = Literal["service", "cache", "database"]

MAX_REPLICAS = 20
WARNING_STEPS = 5


def _address_or_range(text: str) -> str:
    try:
        return str(ip_network(text, strict=False)).removesuffix("/32" if "." in text else "/128")
    except ValueError:
        raise refuse("Input should be an address such as 203.0.113.7 or a range such as 203.0.113.0/28") from None


Name = Annotated[str, Field(max_length=64), LowerCase]
Address = Annotated[Name, AfterValidator(_address_or_range)]
Replicas = Annotated[
    Integer, Field(ge=1, le=MAX_REPLICAS), WithJsonSchema({"type": "integer", "minimum": 1, "maximum": MAX_REPLICAS})
]


class SecOpsAction(Action):
    """One step of the investigation or the repair."""

    VERBS: ClassVar[dict[str, Verb]] = {
        "inspect_metrics": Verb("Read one service in detail; with no service, wait and watch.", optional=("service",)),
        "query_logs": Verb("Read a service's recent log lines.", ("service",)),
        "run_security_scan": Verb("Check a service for signs of attack.", ("target",)),
        "restart_service": Verb("Restart a service's processes.", ("service",)),
        "scale_service": Verb("Set a service's number of replicas.", ("service", "replicas")),
        "rollback_deployment": Verb("Return a service to an earlier release.", ("service",), ("version",)),
        "block_ip": Verb("Block an address or a range at the firewall.", ("ip",)),
        "isolate_service": Verb("Cut a service off from the network.", ("service",)),
        "submit_diagnosis": Verb("Name the root cause and its service. Ends the episode.", ("label",), ("service",)),
    }

    service: Name | None = parameter("A service's name.")
    target: Name | None = parameter("The service to scan.")
    replicas: Replicas | None = parameter("How many replicas to run.")
    version: Name | None = parameter("The release to return to; the previous one by default.")
    ip: Address | None = parameter("An address, or a range in CIDR form.")
    label: Annotated[Label, LowerCase] | None = parameter("The kind of root cause.")


WAIT = SecOpsAction(action_type="inspect_metrics")


class Metrics(BaseModel):
    """One reading of a service's gauges."""

    cpu: float = Field(description="Per cent.")
    memory: float = Field(description="Per cent.")
    latency: float = Field(description="Milliseconds, 95th percentile.")
    error_rate: float = Field(description="Per cent of requests.")


class Alert(BaseModel, frozen=True):
    """A monitor that is firing. It may be about a cause, a victim, harmless work or a faulty sensor."""

    service: str
    signal: Signal
    severity: Literal["warning", "critical"]
    since: int = Field(description="The step from which it has fired; negative before the page.")


class LogLine(BaseModel):
    time: str
    service: str
    level: Literal["INFO", "WARN", "ERROR"]
    message: str


class Service(BaseModel, frozen=True):
    """A node of the service graph."""

    role: Role
    calls: tuple[str, ...] = Field(description="The services it depends on.")
    replicas: int
    isolated: bool


class ServiceDetail(BaseModel):
    """One service, read on its hosts and so free of the monitoring's noise."""

    service: str
    history: list[Metrics] = Field(description="The last few steps, oldest first.")
    requests_per_s: int
    egress_mb_per_min: int
    privileged_calls_per_min: int
    heap_after_gc: int = Field(description="Per cent of memory still in use after a collection.")
    crashes: int = Field(description="Unclean exits in the last ten minutes.")
    reconnects_per_s: int = Field(description="New connections that it opens to its stores.")
    heavy_clients: list[str] = Field(description="Services that ask much more of it than usual.")
    versions: list[str] = Field(description="The running release, then the earlier ones.")
    released_min_ago: int


class SecOpsObservation(Observation):
    """The on-call engineer's screen. It names neither the task nor its step limit, which give away the cause."""

    ENVIRONMENT = "secops"
    CLOCK = "time_step"
    BULKY_FIELDS = ("alerts", "metrics", "logs", "topology", "detail")

    time_step: int = Field(default=0, description="Steps since the page; each is about a minute.")
    steps_left: int | None = Field(default=None, description=f"Null until {WARNING_STEPS} are left.")
    alerts: list[Alert] = Field(default_factory=list)
    metrics: dict[str, Metrics] = Field(default_factory=dict, description="The dashboard, by service.")
    topology: dict[str, Service] = Field(default_factory=dict, description="Callers come before what they call.")
    logs: list[LogLine] = Field(default_factory=list, description="What the latest `query_logs` found.")
    detail: ServiceDetail | None = Field(default=None, description="What the last action found, if it inspected one.")
    last_action_result: str = ""
    examined: list[str] = Field(default_factory=list, description="The services looked at or scanned so far.")
    blocked: list[str] = Field(default_factory=list, description="The firewall's rules, oldest first.")


class SecOpsState(State):
    """Bookkeeping that is safe to show while the incident runs."""

"""What the defender sees."""

from typing import Any, ClassVar, Literal, Self

from msgspec import field
from pydantic import BaseModel, ConfigDict, Field

from nexusgrid.core.models import Observation
from nexusgrid.core.rows import Row, Table

NodeType = Literal["hydro", "gas", "solar", "wind", "battery", "load"]
LineStatus = Literal["CLOSED", "OPEN", "TRIPPED", "FAULTED"]


class Node(Row, frozen=True):
    """A substation. `x` and `y`, from 0 to 1, are where to draw it."""

    id: str
    region: str
    type: NodeType
    capacity_mw: float
    peak_load_mw: float
    critical: bool
    x: float
    y: float
    live: bool
    quarantined: bool


class Edge(Row, frozen=True):
    """A line. `current_load_mw` runs from source to target, and is null with no meter. It trips when `heat` passes 1.
    A `broken` line stays out; one with a `repair_tick` can be closed from that tick on."""

    id: str
    source: str
    target: str
    reactance_pu: float
    capacity_mw: float
    current_load_mw: float | None
    status: LineStatus
    heat: float
    broken: bool
    repair_tick: int | None

    @property
    def loading(self) -> float:
        """The flow as a share of the rating. With no meter, the steady flow that would give the line's heat."""
        if self.current_load_mw is None:
            return float(self.heat**0.5) if self.status == "CLOSED" else 0.0
        return abs(self.current_load_mw) / self.capacity_mw

    @property
    def closable(self) -> bool:
        return self.status != "CLOSED" and not self.broken and self.repair_tick is None


class Topology(Row, frozen=True):
    nodes: list[Node] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)


class Reading(Row, frozen=True):
    """What one node reports, which may be forged. For a quarantined node, the powers are estimates."""

    node_id: str
    voltage_kv: float
    frequency_hz: float
    generation_mw: float
    consumption_mw: float


class Weather(Row, frozen=True):
    zone: str
    solar_irradiance: float
    wind_speed_ms: float
    cloud_cover: float


class Packet(Row, frozen=True):
    """`timestamp` is in seconds since the episode began; a tick has 300."""

    timestamp: float
    source_node: str
    dest_node: str
    latency_ms: float
    anomaly_flag: bool


class Unit(Row, frozen=True):
    """A plant or battery, by the control room's own books. `scheduled_mw` is how far it should have ramped towards
    its set point plus the automatic trim, which only marked units have."""

    node_id: str
    type: NodeType
    state: Literal["running", "cranking", "dark", "startable"]
    set_point_mw: float
    scheduled_mw: float
    available_mw: float
    ramp_mw_per_tick: float
    trim_mw: float | None
    charge_mwh: float | None


class Island(Row, frozen=True):
    """Live nodes that share a frequency. `surplus_mw` is generation less load before governors respond, and
    `net_load_change_mw` forecasts load less sun and wind for the next three ticks, against now."""

    node_ids: list[str]
    main: bool
    frequency_hz: float
    phase_deg: float
    surplus_mw: float
    response_mw_per_hz: float
    net_load_change_mw: list[float]


class Peak(Row, frozen=True):
    """An oscillation, and the node at which it is strongest."""

    frequency_hz: float
    amplitude_mw: float
    damping_ratio: float
    node_id: str


class CounterSignal(Row, frozen=True):
    node_id: str
    frequency_hz: float
    ticks_left: int


class ShiftFactors(Row, frozen=True):
    """By how many MW a heavily loaded line's load grows for each MW more from the units that matter most."""

    edge_id: str
    mw_per_mw: dict[str, float]


class StateEstimation(Row, frozen=True):
    """`estimated_true_mw` and `reported_mw` are the violation node's net injection: generation less consumption."""

    tick: int
    subgraph: list[str]
    consistent: bool
    chi_square: float
    threshold: float
    degrees_of_freedom: int
    violation_node: str | None = None
    estimated_true_mw: float | None = None
    reported_mw: float | None = None


class GridObservation(Observation):
    """The control room's view. Only `telemetry_stream` can be spoofed."""

    ENVIRONMENT: ClassVar[str] = "grid"
    CLOCK: ClassVar[str] = "tick"
    BULKY_FIELDS: ClassVar[tuple[str, ...]] = (
        "topology_graph",
        "telemetry_stream",
        "weather_forecast_matrix",
        "network_packet_logs",
        "units",
        "islands",
        "oscillation_spectrum",
        "shift_factors",
        "waiting_load_mw",
    )

    task_id: int = 0
    tick: int = 0
    max_ticks: int = 0
    grid_frequency_hz: float = Field(default=60.0, ge=58, le=62, description="Of the main island; 58 while dark.")
    topology_graph: Topology = Field(default_factory=Topology)
    telemetry_stream: list[Table[Reading]] = Field(default_factory=list, description="Up to 10 ticks, oldest first.")
    weather_forecast_matrix: list[Weather] = Field(default_factory=list)
    network_packet_logs: list[Packet] = Field(default_factory=list, description="The last 20, oldest first.")
    last_state_estimation: StateEstimation | None = None
    units: list[Unit] = Field(default_factory=list)
    islands: list[Island] = Field(default_factory=list)
    demand_forecast_mw: list[float] = Field(default_factory=list, description="All demand, for the next three ticks.")
    renewable_forecast_mw: list[float] = Field(default_factory=list, description="Likewise, all sun and wind.")
    waiting_load_mw: dict[str, float] = Field(default_factory=dict, description="The demand at each dark node.")
    oscillation_spectrum: list[Peak] = Field(default_factory=list)
    counter_signal: CounterSignal | None = None
    shift_factors: list[ShiftFactors] = Field(default_factory=list)

    def for_encoding(self) -> dict[str, Any]:
        return vars(self) | {"telemetry_stream": [frame.encoded for frame in self.telemetry_stream]}


class GridReward(BaseModel):
    """A typed reading of `reward_breakdown`, with 0 for each part that was not earned."""

    model_config = ConfigDict(extra="forbid")

    fault_isolation: float = 0.0
    cyber_detection: float = 0.0
    frequency_stable: float = 0.0
    proactive_dispatch: float = 0.0
    reasoning_order: float = 0.0
    stability_bonus: float = 0.0
    overload_routing: float = 0.0
    unverified_quarantine: float = 0.0
    redundant_estimation: float = 0.0
    frequency_penalty: float = 0.0
    outcome: float = 0.0

    @classmethod
    def of(cls, observation: GridObservation) -> Self:
        return cls(**observation.reward_breakdown)

    @property
    def total(self) -> float:
        return round(float(sum(vars(self).values())), 6)

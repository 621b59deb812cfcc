"""One visitor's desk in one environment: the episode on show, the scores so far, and what each command does."""

import logging
from typing import Any, get_args

from nexusgrid import catalogue
from nexusgrid.agents import make_agent
from nexusgrid.agents.decision import decide
from nexusgrid.core.curriculum import WINDOW, Curriculum, is_auto
from nexusgrid.core.environment import Environment
from nexusgrid.core.errors import EpisodeError
from nexusgrid.core.spec import Agent
from nexusgrid.core.tasks import find_task
from nexusgrid.dashboard.commands import Baseline, Command, Move, Plain, Practise, Reset, Seek, Step, Upload
from nexusgrid.dashboard.form import describe_form
from nexusgrid.dashboard.playthrough import Playthrough
from nexusgrid.dashboard.scoreboard import Scoreboard
from nexusgrid.dashboard.tab import Moment, tab_for
from nexusgrid.evaluation.replay import first_difference
from nexusgrid.evaluation.trace import parse_trace
from nexusgrid.grid.networks import public_name
from nexusgrid.server.refusals import Refusal, bad_input
from nexusgrid.server.session import vet
from nexusgrid.server.settings import Settings

BY_HAND = "you"
BASELINES: tuple[str, ...] = get_args(Baseline)

Reply = dict[str, Any]


class Visitor:
    """A refused command changes nothing. `address` is the server's, as the visitor's browser knows it."""

    def __init__(self, environment: str, settings: Settings, *, address: str, may_use_model: bool) -> None:
        self._spec = catalogue.spec(environment)
        self._tab = tab_for(environment)
        self._settings = settings
        self._address = address
        self._agents = (*BASELINES, "llm") if may_use_model else BASELINES
        self._scoreboard = Scoreboard()
        self._curriculum = Curriculum(environment=environment)
        self._play: Playthrough[Any] | None = None
        self._seated: tuple[str, Agent, str] | None = None
        self._cursor = 0

    @property
    def play(self) -> Playthrough[Any]:
        if self._play is None:
            raise EpisodeError("no episode is running; press Reset")
        return self._play

    @property
    def moment(self) -> Moment[Any]:
        return Moment(self._tab, self.play, self._cursor, self._scoreboard, self._curriculum, self._address)

    def obey(self, command: Command | Upload) -> Reply:
        """Carry the command out, and describe the whole page as it then stands."""
        more: Reply = {}
        match command:
            case Reset():
                self._reset(command)
            case Step():
                self._step(command.agent)
            case Move():
                self._move(command.action)
            case Seek():
                self._cursor = min(command.to, len(self.play.steps))
            case Practise():
                self._practise(command.agent)
            case Upload():
                more = self._open(command.data)
            case Plain(do="compare"):
                self._compare()
            case Plain(do="download"):
                more = self._download()
        return self._view() | more

    def _view(self) -> Reply:
        moment, length = self.moment, len(self.play.steps)
        playable = self._cursor == length and not self.play.last.done
        return {
            "cursor": self._cursor,
            "length": length,
            "done": self.play.last.done,
            "clock": self._tab.clock.capitalize(),
            "agents": self._agents,
            "form": describe_form(moment) if playable else None,
            "panels": {panel.name: panel.draw(moment) for panel in self._tab.panels},
        }

    def _show(self, play: Playthrough[Any]) -> None:
        self._play, self._seated, self._cursor = play, None, 0

    def _begin(self, asked: dict[str, Any]) -> Environment[Any, Any]:
        env, arguments = catalogue.make(self._spec.name), vet(self._spec.name, asked, self._settings)
        with bad_input():
            env.reset(**arguments, curriculum=self._curriculum)
        return env

    def _reset(self, command: Reset) -> None:
        level = {} if is_auto(command.task) else {"level": command.level}
        given = {name: value for name in ("seed", "grid") if (value := getattr(command, name))}
        asked = {"task_id": command.task, **level, **given}
        self._show(Playthrough(self._begin(asked), asked, self._tab.keeping))

    def _step(self, name: str) -> None:
        if self._cursor < len(self.play.steps):
            self._cursor += 1
            return
        self._require_running()
        if self._seated is None or self._seated[0] != name:
            self._seated = name, *self._seat(name)
        _, agent, label = self._seated
        try:
            action, remarks = decide(agent, self.play.last, self._spec)
        except ConnectionError as error:  # its text names the operator's endpoint
            logging.getLogger("uvicorn.error").error("The dashboard's model failed: %s", error)
            raise Refusal("the model did not answer, and no time has passed; the server's log has the cause") from None
        self.play.play(action, label, remarks)
        self._after_move()

    def _seat(self, name: str) -> tuple[Agent, str]:
        """The agent, and the name that its moves go by."""
        if name not in self._agents:
            raise Refusal("agent: this server's operator has not offered a model to visitors")
        if name != "llm":
            return make_agent(name, self._spec.name, seed=self.play.run.seed), name
        # Imported here, because the OpenAI client is slow to load.
        from nexusgrid.agents.endpoint import shared_endpoint
        from nexusgrid.agents.llm import LlmAgent
        from nexusgrid.agents.settings import ModelSettings

        model = ModelSettings.load()
        return LlmAgent(self._spec, shared_endpoint(model), strict=True), model.model_name

    def _move(self, fields: dict[str, Any]) -> None:
        self._require_running()
        if self._cursor < len(self.play.steps):
            raise EpisodeError(f"this {self._tab.clock} has been played; scrub to the latest one to move")
        with bad_input():
            action = self._spec.environment.ACTION.model_validate(fields)
        self.play.play(action, BY_HAND)
        self._seated = None  # an agent's memory holds only while it makes every move
        self._after_move()

    def _require_running(self) -> None:
        if self.play.last.done:
            raise EpisodeError("the episode is over; press Reset to start another")

    def _after_move(self) -> None:
        self._cursor = len(self.play.steps)
        self._keep_score()

    def _keep_score(self) -> None:
        if self.play.last.done:
            self._scoreboard.add(self.play.run, self.play.options, self.play.player)

    def _play_unseen(self, name: str, asked: dict[str, Any], options: dict[str, Any]) -> None:
        env = self._begin(asked | options)
        agent, observation = make_agent(name, self._spec.name, seed=env.run.seed), env.observe()
        while not observation.done:
            observation = env.step(agent.act(observation))
        self._scoreboard.add(env.run, options, name)

    def _compare(self) -> None:
        if not self.moment.may_name_episode:
            raise EpisodeError("this episode's seed or task is a secret until it ends; compare then")
        run = self.play.run
        for name in BASELINES:
            asked = {"task_id": run.task.name, "level": run.options.level, "seed": run.seed}
            self._play_unseen(name, asked, self.play.options)

    def _practise(self, name: str) -> None:
        for _ in range(WINDOW):
            self._play_unseen(name, {"task_id": "auto"}, {})

    def _download(self) -> Reply:
        with bad_input():
            trace = self.play.trace()
        header = trace.header
        name = f"{header.env}-{header.task}-level{header.level}-seed{header.seed}.jsonl"
        return {"file": {"name": name, "text": trace.dumps()}}

    def _open(self, data: bytes) -> Reply:
        with bad_input():
            trace = parse_trace(data)
            header = trace.header
            if (home := catalogue.spec(header.env).name) != self._spec.name:
                raise ValueError(f"this is a {home} trace; open it in the tab {tab_for(home).title}")
            task = find_task(self._spec.environment.TASKS, header.task)
            if isinstance(grid := header.options.get("grid"), str):  # recorded in process, it is a path
                header.options["grid"] = public_name(grid)
            asked = header.options | {"task_id": task.name, "level": header.level, "seed": header.seed}
            header.options = vet(home, header.options, self._settings)
            replay: Playthrough[Any] = Playthrough.of_trace(trace, asked, self._tab.keeping)
            difference = first_difference(trace)
        self._show(replay)
        self._keep_score()
        notice = f"Opened {len(replay.steps)} steps. Press Watch to replay them, or scrub."
        if difference:
            notice = (
                f"This server plays the trace differently from step {difference.step} on, in {difference.what}. "
                "The panels show its actions under today's rules."
            )
        setup = {"task": task.name, "level": header.level, "seed": str(header.seed), "grid": asked.get("grid", "")}
        return {"notice": notice, "setup": setup}

"""`/curriculum`: a learner's progress, to look at, save and restore."""

from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request

from nexusgrid.core.curriculum import LEARNERS, Curriculum
from nexusgrid.server.episodes import Episodes, is_local
from nexusgrid.server.http import EpisodeId, json_body
from nexusgrid.server.refusals import Refusal, bad_input, needs_one_process
from nexusgrid.server.wire import read_body

_NAME = Query(min_length=1, max_length=255, description="The learner's name.")
Name = Annotated[str | None, _NAME]
Environment = Annotated[str | None, Query(description="By default, where the learner last began an episode.")]


def add_curriculum_routes(app: FastAPI, stores: Sequence[Episodes[Any]]) -> None:
    """Routes about the learners in the environments of `stores`. The first is that of one who has not yet played."""
    settings = stores[0].settings

    def among(env: str | None) -> Sequence[Episodes[Any]]:
        if not settings.alone:
            raise needs_one_process("a learner's progress")
        if chosen := [store for store in stores if env is None or env.strip().lower() == store.environment]:
            return chosen
        raise Refusal(f"env: choose from {', '.join(store.environment for store in stores)}")

    @app.get("/curriculum/summary", tags=["Curriculum"])
    async def summary(
        request: Request, curriculum: Name = None, episode_id: EpisodeId = None, env: Environment = None
    ) -> dict[str, Any]:
        """The current level, recent scores and promotions."""
        return _find(request, among(env), curriculum, episode_id).summary()

    @app.get("/curriculum/progress", tags=["Curriculum"])
    async def save(
        request: Request, curriculum: Name = None, episode_id: EpisodeId = None, env: Environment = None
    ) -> Curriculum:
        """The progress in the form that `PUT` and `Curriculum.load` take."""
        progress = _find(request, among(env), curriculum, episode_id)
        if curriculum is not None and LEARNERS.used_at(progress.environment, curriculum) is None:
            raise Refusal(f"curriculum: this server holds no learner {curriculum!r}", 404)  # a blank would be saved
        return progress

    @app.put("/curriculum/progress", tags=["Curriculum"], openapi_extra=json_body({"type": "object"}))
    async def restore(request: Request, curriculum: Annotated[str, _NAME]) -> dict[str, Any]:
        """Replace a named learner's progress with saved progress."""
        body = await read_body(request, settings)
        with bad_input():
            progress = Curriculum.model_validate(body)
        progress.environment = among(progress.environment)[0].environment
        return LEARNERS.keep(curriculum, progress).summary()


def _find(request: Request, stores: Sequence[Episodes[Any]], name: str | None, episode_id: str | None) -> Curriculum:
    if name is not None:
        latest = max(stores, key=lambda store: LEARNERS.used_at(store.environment, name) or 0)
        return LEARNERS.get(latest.environment, name)
    if episode_id is not None:
        for store in stores:
            if learner := store.learner_of(episode_id):
                return LEARNERS.get(store.environment, learner) if isinstance(learner, str) else learner
        raise stores[0].unknown(episode_id)
    if not is_local(request):
        raise Refusal("curriculum: send the learner's name, or an episode_id; only local calls may leave both out", 400)
    return max(stores, key=lambda store: store.local_learner_used_at or 0).local_learner

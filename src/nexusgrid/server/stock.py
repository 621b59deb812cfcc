"""The routes that OpenEnv serves as they are: health, metadata, schema, the task listing and its own `/mcp`."""

from typing import Any

from fastapi import Depends, FastAPI, Request
from fastapi.routing import APIRoute
from openenv.core.env_server.http_server import HTTPEnvServer
from openenv.core.env_server.types import ConcurrencyConfig, ServerMode
from starlette.datastructures import MutableHeaders
from starlette.types import Receive, Scope, Send

from nexusgrid import catalogue
from nexusgrid.core.environment import Environment
from nexusgrid.server.mcp import ToolPlayer
from nexusgrid.server.refusals import needs_one_process
from nexusgrid.server.settings import Settings
from nexusgrid.server.wire import read_body


class _JsonRoute(APIRoute):
    """Reads its body as JSON whatever the content type says, as our own routes do."""

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        MutableHeaders(scope=scope)["content-type"] = "application/json"
        await super().handle(scope, receive, send)


def stock_app(environment: str, settings: Settings) -> FastAPI:
    """An app with OpenEnv's HTTP routes and no others. Its lifespan reaps the idle sessions of `/mcp`."""

    def with_tools() -> Environment[Any, Any]:
        player = ToolPlayer(environment, settings)
        vars(player.session.env)["mcp_client"] = player
        return player.session.env

    async def within_limits(request: Request) -> None:
        body = await read_body(request, settings)
        if body.get("method") == "openenv/session/create" and not settings.alone:
            raise needs_one_process("an MCP session")

    kind = catalogue.spec(environment).environment
    limits = ConcurrencyConfig(max_concurrent_envs=settings.max_sessions, session_timeout=settings.idle_timeout_s)
    server = HTTPEnvServer(
        with_tools, kind.ACTION, kind.OBSERVATION, concurrency_config=limits, env_name=environment, state_cls=kind.STATE
    )
    app = FastAPI(openapi_url=None, dependencies=[Depends(within_limits)])
    app.router.route_class = _JsonRoute
    server.register_routes(app, ServerMode.PRODUCTION)  # which leaves out the stateless /reset, /step and /state
    app.router.routes[:] = [route for route in app.routes if isinstance(route, APIRoute)]
    return app

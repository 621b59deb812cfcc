"""`nexusgrid serve`."""

import os
from typing import Annotated

import typer
from typer import Option

from nexusgrid.cli._terminal import warn

WORKER_PATIENCE_S = 60  # uvicorn restarts a worker that is silent for 5 s, which importing Gradio can take


def main(
    host: Annotated[str | None, Option(help="The address to listen on.", show_default="127.0.0.1")] = None,
    port: Annotated[int | None, Option(help="The port to listen on.", show_default="$PORT, or 8000")] = None,
    env: Annotated[str | None, Option(help="The environment at the root.", show_default="grid")] = None,
    grid: Annotated[list[str] | None, Option(help="A network that clients may name; repeat for more.")] = None,
    workers: Annotated[int | None, Option(help="Processes. More than one serve WebSocket play only.")] = None,
    replica: Annotated[bool, Option("--replica", help="One of several behind a proxy: WebSocket play only.")] = False,
    max_sessions: Annotated[int | None, Option(help="Per environment and transport.", show_default="2048")] = None,
    idle_timeout_s: Annotated[float | None, Option(help="The longest pause allowed.", show_default="1800")] = None,
    access_log: Annotated[bool, Option("--access-log", help="Log every HTTP request.")] = False,
) -> None:
    """Serve the environments over WebSocket, HTTP and MCP, with the dashboard."""
    import uvicorn
    from pydantic import ValidationError

    from nexusgrid.core.errors import explain
    from nexusgrid.server.settings import Settings

    # Each worker reads its settings afresh, so the options travel as environment variables.
    chosen = {
        "NEXUSGRID_HOST": host,
        "PORT": port,
        "NEXUSGRID_ENV": env,
        "NEXUSGRID_GRIDS": ",".join(grid) if grid else None,
        "NEXUSGRID_WORKERS": workers,
        "NEXUSGRID_REPLICA": replica or None,
        "NEXUSGRID_MAX_SESSIONS": max_sessions,
        "NEXUSGRID_IDLE_TIMEOUT_S": idle_timeout_s,
    }
    os.environ.update({name: str(value) for name, value in chosen.items() if value is not None})
    try:
        settings = Settings()
    except ValidationError as error:
        raise typer.BadParameter(explain(error)) from None
    host = "127.0.0.1" if settings.host in ("0.0.0.0", "::") else settings.host
    warn(f"The dashboard will be at http://{f'[{host}]' if ':' in host else host}:{settings.port}/web")
    uvicorn.run(
        "nexusgrid.server.app:create_app",
        factory=True,
        host=settings.host,
        port=settings.port,
        workers=settings.workers,
        access_log=access_log,
        timeout_worker_healthcheck=WORKER_PATIENCE_S,
    )

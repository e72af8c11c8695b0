"""/v1/realtime: OpenAI's Realtime protocol, on our engines and the configured language model."""

from importlib import import_module

from starlette.concurrency import run_in_threadpool
from starlette.routing import BaseRoute, WebSocketRoute
from starlette.websockets import WebSocket

from vocal.errors import VocalError
from vocal.service.access import SOCKET_PATH, refusal

MAX_CONNECTIONS = 16


def routes(max_connections: int = MAX_CONNECTIONS) -> list[BaseRoute]:
    connections = 0

    async def connect(socket: WebSocket) -> None:
        nonlocal connections
        if connections >= max_connections:
            cause = f"The service has its limit of {max_connections} realtime connections."
            return await socket.send_denial_response(refusal(429, cause, "Try again in a second."))
        connections += 1
        try:
            # Imported late and off the event loop, since the service's start is on the path of a turn.
            connection = await run_in_threadpool(import_module, "vocal.service.realtime.connection")
            try:
                settings = await run_in_threadpool(socket.app.state.pool.settings)
            except VocalError as error:
                return await socket.send_denial_response(refusal(503, error.message, error.fix))
            await socket.accept()
            await connection.Connection(socket, socket.app.state.pool, settings).run()
        finally:
            connections -= 1

    return [WebSocketRoute(SOCKET_PATH, connect)]

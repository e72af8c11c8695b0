"""The limit on one message of a socket.

uvicorn's own limit drops the connection with the message half read, and the reset that follows can reach the
client before the reason does. So a message is read whole, up to that limit, and is refused here.
"""

from starlette.types import ASGIApp, Message, Receive, Scope, Send

READ_BYTES = 16 * 2**20
_TOO_BIG = 1009


def limited(app: ASGIApp, most_bytes: int) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        is_refused = False

        async def checked() -> Message:
            nonlocal is_refused
            message = await receive()
            if len(message.get("bytes") or (message.get("text") or "").encode()) <= most_bytes:
                return message
            is_refused = True
            ending = {"code": _TOO_BIG, "reason": f"A message may have {most_bytes} bytes. Send it in parts."}
            await send({"type": "websocket.close", **ending})
            return {"type": "websocket.disconnect", **ending}

        async def unless_refused(message: Message) -> None:
            if is_refused:
                raise ConnectionAbortedError
            await send(message)

        await (
            app(scope, checked, unless_refused) if scope["type"] == "websocket" else app(scope, receive, send)
        )

    return serve

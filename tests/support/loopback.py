"""A web server on a free loopback port that records its requests and misbehaves on demand."""

import asyncio
import socket
import threading
import time
from collections import defaultdict, deque
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import uvicorn
from starlette.applications import Starlette
from starlette.responses import Response, StreamingResponse

STALL = "stall"
"""A fault: send half of the reply, then nothing."""
BREAK = "break"
"""A fault: send half of the reply, then drop the connection."""
HANG = "hang"
"""A fault: never answer."""


class Refused(Exception):
    """Raised in a route to send `response` at once."""

    def __init__(self, response):
        self.response = response


@dataclass
class Seen:
    route: str
    fields: dict
    headers: dict


def self_signed(path):
    """Write a key and a certificate for 127.0.0.1."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key, now, pem = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC), serialization.Encoding.PEM
    name = x509.Name.from_rfc4514_string("CN=loopback")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    address = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    certificate = builder.add_extension(address, critical=False).sign(key, hashes.SHA256())
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(private + certificate.public_bytes(pem))
    return str(path)


class LoopbackServer:
    """Use it in a `with`. A subclass gives `routes()`, each of which starts with `arrive`."""

    certificate = None
    """A PEM file with a key and its certificate. Set it before the `with` for https."""

    def __init__(self):
        self.reset()

    def reset(self):
        self.requests = []
        self._faults = defaultdict(deque)

    def routes(self):
        raise NotImplementedError

    def fail(self, route, *faults):
        """Queue a fault for each of the route's next requests: a Response, STALL, BREAK, HANG or None."""
        self._faults[route].extend(faults)

    def seen(self, route):
        """The fields of each request that the route has had."""
        return [request.fields for request in self.requests if request.route == route]

    def record(self, route, connection, fields):
        """Note a request and return its fault, if one is queued."""
        self.requests.append(Seen(route, fields, dict(connection.headers)))
        return self._faults[route].popleft() if self._faults[route] else None

    async def arrive(self, route, request, fields):
        """Note a request, and carry out its fault unless that is one for `streamed`."""
        fault = self.record(route, request, fields)
        if isinstance(fault, Response):
            raise Refused(fault)
        if fault == HANG:
            while (await request.receive())["type"] != "http.disconnect":
                pass
            raise Refused(Response(status_code=499))
        return fault

    def streamed(self, data, media_type, fault=None):
        """`data` as a chunked reply, with STALL or BREAK carried out."""

        async def chunks():
            end = len(data) // 2 if fault else len(data)
            # An odd size, because networks cut samples in two.
            for start in range(0, end, 4801):
                yield data[start : min(start + 4801, end)]
            if fault == STALL:
                await asyncio.Event().wait()
            if fault == BREAK:
                raise ConnectionAbortedError

        return StreamingResponse(chunks(), media_type=media_type)

    def __enter__(self):
        app = Starlette(routes=self.routes(), exception_handlers={Refused: lambda _, error: error.response})
        listener = socket.create_server(("127.0.0.1", 0))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"{'https' if self.certificate else 'http'}://127.0.0.1:{listener.getsockname()[1]}"
        self._server = uvicorn.Server(
            uvicorn.Config(
                app,
                log_config=None,
                log_level="critical",
                lifespan="off",
                timeout_graceful_shutdown=1,
                ssl_certfile=self.certificate,
            )
        )
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        while not self._server.started:
            assert self._thread.is_alive(), "the server did not start"
            time.sleep(0.005)
        return self

    def __exit__(self, *_):
        self._server.should_exit = True
        self._thread.join(10)

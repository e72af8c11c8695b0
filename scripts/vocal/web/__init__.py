"""What the service, the console and the session's page share: a guard, a server, and client code."""

PROTOCOL = "vocal"
"""A page offers this and then its token as a WebSocket's protocols, as a browser sets no other header."""

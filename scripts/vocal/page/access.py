"""The name under which the tabs accept a socket."""

from vocal.web import PROTOCOL as PROTOCOL

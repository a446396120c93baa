"""How a child process calls back its parent.

It is a socket, since a launcher such as mpiexec passes no open files on, and TCP, since Windows has
no other kind. Anyone on this machine could connect, so the child must first show a secret.
"""

import os
import secrets
import socket
from contextlib import suppress
from multiprocessing.connection import Connection

HOST = "127.0.0.1"
VARIABLE = "LIFE_WORKER_INVITATION"  # unlike a command line, other users cannot read it
GREETING_SECONDS = 5


class Rendezvous:
    """The parent's side. The child needs `environment`."""

    def __init__(self) -> None:
        self.listener = socket.create_server((HOST, 0))
        self._secret = secrets.token_hex(16).encode()
        self.environment = {VARIABLE: f"{self.listener.getsockname()[1]} {self._secret.decode()}"}

    def accept(self) -> Connection | None:
        """None if the caller is someone else."""
        with self.listener.accept()[0] as caller, suppress(OSError):
            caller.settimeout(GREETING_SECONDS)
            if secrets.compare_digest(caller.recv(len(self._secret)), self._secret):
                return _connection(caller)
        return None

    def close(self) -> None:
        self.listener.close()


def call_parent() -> Connection:
    port, secret = os.environ.pop(VARIABLE).split()
    with socket.create_connection((HOST, int(port))) as parent:
        parent.sendall(secret.encode())
        return _connection(parent)


def _connection(peer: socket.socket) -> Connection:
    peer.setblocking(True)
    peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a call could wait 40 ms
    return Connection(peer.detach())

"""The addresses at which a running dashboard is reached, for its owner and for a class."""

import socket
from dataclasses import dataclass
from ipaddress import ip_address

import psutil

from assess_core.server.access import Access, new_ticket
from assess_core.server.door import CODE, KEY


def is_loopback(host: str) -> bool:
    """Whether a name means, to every computer, that computer itself."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.rpartition(".")[2] == "localhost"


def _network_hosts() -> list[str]:
    """Numbers first, since a phone seldom knows a computer by name."""
    cards = (card for cards in psutil.net_if_addrs().values() for card in cards)
    own = (ip_address(card.address) for card in cards if card.family == socket.AF_INET)
    numbers = [str(each) for each in own if not (each.is_loopback or each.is_link_local)]
    return [*numbers, socket.gethostname()]


@dataclass(frozen=True)
class Addresses:
    host: str  # that the server listens at; 0.0.0.0 is every network
    port: int
    access: Access

    @property
    def own_host(self) -> str:
        return "127.0.0.1" if self.host == "0.0.0.0" else self.host

    def _for_owner(self, key: str) -> str:
        page = "classroom" if self.access.class_code else ""
        return f"http://{self.own_host}:{self.port}/{page}?{KEY}={key}"

    def to_open(self) -> str:
        """For the owner's browser, once."""
        return self._for_owner(new_ticket())

    @property
    def on_network(self) -> list[str]:
        hosts = _network_hosts() if self.host == "0.0.0.0" else [self.host]
        return [f"http://{host}:{self.port}" for host in hosts]

    def for_class(self, address: str) -> str:
        return f"{address}/?{CODE}={self.access.class_code}"

    def greeting(self, opening: str = "Assess is at") -> str:
        lines = [
            f"{opening} {self._for_owner(self.access.key)}",
            "The key in that address opens your kept work, so keep it to yourself.",
        ]
        if code := self.access.class_code:
            lines += ["", f"Classroom mode. The class code is {code}. Students go to"]
            lines += [f"  {self.for_class(address)}" for address in self.on_network]
            if is_loopback(self.host):
                lines.append("Only this machine can reach it, and any proxy that runs on it.")
            else:
                lines.append("What they upload crosses the network unencrypted.")
        return "\n".join(lines)

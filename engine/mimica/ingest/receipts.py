"""Which numbered lines each client has sent, so that a resent one is stored once."""

from mimica.data.play_events import Receipt
from mimica.protocol.messages import Refusal
from mimica.protocol.resends import DIGEST

REFUSED = bytes(DIGEST)


class Receipts:
    """One client's."""

    def __init__(self, client: str) -> None:
        self.client = client
        self.acked = 0
        """The last `seq` that is durable."""
        self._digests = bytearray()
        self._sealed = 0

    @property
    def received(self) -> int:
        return len(self._digests) // DIGEST

    def restore(self, receipt: Receipt) -> None:
        # A salvaged session may have lost the receipts before this one.
        self._digests += REFUSED * (receipt.first_seq - 1 - self.received) + receipt.digests
        self.acked = self._sealed = self.received

    def is_new(self, seq: int, digest: bytes) -> bool:
        """False for a line that was taken before. Refuses a gap, and other content under a used `seq`."""
        if seq > self.received + 1:
            raise Refusal("gap", f"seq {self.received + 1} was expected, so lines are missing; resend from there")
        if seq == self.received + 1:
            return True
        earlier = self._digests[(seq - 1) * DIGEST : seq * DIGEST]
        if earlier == digest:
            return False
        used = "by a line that was refused" if earlier == REFUSED else "for other content"
        raise Refusal(
            "seq_conflict",
            f"that seq was already used {used}; go on from seq {self.received + 1}, "
            "and take a new client id for each run of the game",
        )

    def use(self, seq: int, digest: bytes = REFUSED) -> None:
        if seq == self.received + 1:
            self._digests += digest

    def seal(self) -> Receipt | None:
        """For the lines since the last call, to be stored with them."""
        first, self._sealed = self._sealed, self.received
        return (
            Receipt(self.client, first + 1, bytes(self._digests[first * DIGEST :])) if self.received > first else None
        )

"""Telling clients apart and detecting resends, in a connection, a followed log or a file alike."""

from collections.abc import Callable
from dataclasses import dataclass, field

from mimica.ingest.agent_registry import Game
from mimica.ingest.receipts import Receipts, digest_of
from mimica.protocol.messages import HelloMessage, InvalidMessage, ParsedLine, Refusal


@dataclass
class Clients:
    """What is known of each client id. A host's connections share one, and each log has its own."""

    receipts: dict[str, Receipts] = field(default_factory=dict)
    games: dict[str, Game] = field(default_factory=dict)


class Stream:
    """Tracks which client one source of messages speaks for, and drops its resends. With no `clients` it is a log."""

    def __init__(self, clients: Clients | None = None) -> None:
        self.is_log, self._clients = clients is None, clients or Clients()
        self.game = Game()
        self.receipts: Receipts | None = None
        """The receipts of the client that last said hello."""

    def greet(self, hello: HelloMessage) -> None:
        """Take what follows as that client's. In a log, a hello with no client id also begins another run."""
        clients, client = self._clients, hello.client
        if client is None and not self.is_log:
            return
        game, self.receipts = Game(connections=0), None
        if client is not None:
            game.resumed = client in clients.receipts
            game = clients.games.setdefault(client, game)
            self.receipts = clients.receipts.setdefault(client, Receipts(client, allows_gaps=self.is_log))
        self.game.connections -= 1
        game.connections += 1
        game.spellings |= self.game.spellings
        self.game = game

    def take(self, parsed: ParsedLine, act: Callable[[], object] = lambda: None) -> bool:
        """Call `act` for a line, unless it is a resend. Returns whether it was new, or raises `Refusal`."""
        message, seq, receipts = parsed.message, parsed.seq, self.receipts
        try:
            if isinstance(message, InvalidMessage):
                raise Refusal(message.code, message.reason)
            if seq is None or (receipts is None and self.is_log):
                act()
                return True
            if receipts is None:
                raise Refusal("no_hello", "“seq” needs a hello with a “client” first; send one, or leave “seq” out")
            if is_new := receipts.is_new(seq, digest := digest_of(message)):
                act()
                receipts.use(seq, digest)
            return is_new
        except Exception:
            # A refused line uses up its `seq`, but for a line of a log that was torn, which may come again whole.
            if seq is not None and receipts and (parsed.type is not None or not self.is_log):
                receipts.use(seq)
            raise

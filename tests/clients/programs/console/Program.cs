// A game with nullable checks on, built for release.

using Mimic;

string? nothing = null;
using var client = new MimicClient(token: nothing);
client.Pair(new { health = 20 }, "Heal", agent: nothing);
var answer = client.Ask(new { health = 25 }, then: null);
answer.Wait(10);
client.Reject(answer, nothing);
Console.WriteLine(answer.Action ?? answer.Reason);
Console.WriteLine($"{client.Pending} {client.Dropped}");

using var mimic = new MimicController(file: nothing, character: nothing);
mimic.Pair(new { health = 20 }, "Heal");
mimic.Sync().Wait(10);
mimic.Ask(new { health = 25 }, given => Console.WriteLine(given.Action.Trim()), agent: nothing);
mimic.Update();

using var told = new MimicClient(port: int.Parse(args[0]));
told.Sync().Wait(1);
told.Close(0);

// Closes a client while Mimic, which never replies, still owes it answers.

using System;
using Mimic;

static class Closing
{
    static void Main(string[] port)
    {
        var client = new MimicClient(
            port: int.Parse(port[0]), onProblem: text => Console.WriteLine(text.Split(':')[0]));
        Action<Answer> askForEver = null;
        askForEver = answer => client.Ask(new { n = 1 }, askForEver);
        client.Ask(new { n = 1 }, answer => { throw new InvalidOperationException(); });
        client.Ask(new { n = 1 }, answer => Console.WriteLine("Asked: " + answer.Reason));
        client.Sync(synced => Console.WriteLine("Synced: " + synced.Reason));
        client.Close(0);
        client.Ask(new { n = 1 }, answer => Console.WriteLine("Late: " + answer.Done));
        askForEver(null);
    }
}

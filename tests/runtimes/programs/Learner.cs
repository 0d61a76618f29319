// Plays a script of pairs, asks and verdicts to the runtime, and writes a line for each: its result and microseconds.
// With any argument it reads standard input and writes standard output, so that a game can be played with it.

using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using Mimic;

static class Learner
{
    static MimicCompanion companion;
    static MimicDecision decision;
    static string saved;
    static readonly List<string> problems = new List<string>();

    static object Call(Dictionary<string, object> message)
    {
        object state = message.Value("state"), agent = message.Value("agent");
        switch (message.Text("type"))
        {
            case "open":
                companion = message.Text("path") == null ? MimicCompanion.Empty() : MimicCompanion.Load(message.Text("path"));
                companion.OnProblem = problems.Add;
                break;
            case "pair": companion.Pair(state, message.Value("action"), agent, message.Number("t")); break;
            case "ask":
                decision = companion.Decide(state, agent, message.Number("t"), (List<object>)message.Value("allowed"));
                return new[] { decision.Action, decision.Value, message.ContainsKey("explain") ? decision.Explanation : null };
            case "approve": companion.Approve(decision); break;
            case "reject": companion.Reject(decision, message.Value("instead")); break;
            case "episode": companion.EndEpisode(agent, message.ContainsKey("discard")); break;
            case "learn": return companion.Learn(message.Number("milliseconds").Value);
            case "max_pairs": companion.MaxPairs = (int)message.Integer("pairs"); break;
            case "forget": companion.ForgetLearned(); break;
            case "save": return saved = companion.SaveLearned();
            case "load":
                try { companion.LoadLearned(message.Text("text") ?? saved); }
                catch (FormatException error) { return error.Message; }
                return "";
            case "problems":
                var said = problems.ToArray();
                problems.Clear();
                return said;
        }
        return null;
    }

    // The microseconds that this thread has waited for a core, on Linux.
    static long Waited(Dictionary<string, object> message) => !message.ContainsKey("timed") ? 0
        : long.Parse(File.ReadAllText("/proc/thread-self/schedstat").Split(' ')[1]) / 1000;

    static void Main(string[] arguments)
    {
        // It has decimal commas, and a capital I whose small letter is not i.
        System.Threading.Thread.CurrentThread.CurrentCulture = new System.Globalization.CultureInfo("tr-TR");
        var script = arguments.Length > 0 ? Console.In : File.OpenText("script.jsonl");
        using (var answers = arguments.Length > 0 ? Console.Out : File.CreateText("answers.jsonl"))
            for (var line = script.ReadLine(); line != null; line = script.ReadLine())
            {
                var message = (Dictionary<string, object>)JsonReader.Parse(line);
                var waited = Waited(message);
                var clock = Stopwatch.StartNew();
                var result = Call(message);
                var micros = clock.Elapsed.Ticks / 10 - (Waited(message) - waited);
                answers.WriteLine(new JsonWriter(null).Write(new[] { result, micros }));
            }
    }
}

// Plays a script of the protocol's messages to the runtime, and writes a line for each answer.
// The client is compiled in for its JSON, which also shows that a game can hold both files.

using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Threading;
using Mimic;

static class Player
{
    static object Exact(object value)
    {
        if (value is double) return new { bits = Convert.ToBase64String(BitConverter.GetBytes((double)value)) };
        var named = (value as Dictionary<string, object>)?.ToDictionary(each => each.Key, each => Exact(each.Value));
        return named ?? (value as List<object>)?.ConvertAll(Exact) ?? value;
    }

    static void Main()
    {
        // It has decimal commas, and a capital I whose small letter is not i.
        Thread.CurrentThread.CurrentCulture = new CultureInfo("tr-TR");
        MimicCompanion companion = null;
        var decisions = new List<MimicDecision>();
        var answers = new List<object>();
        foreach (var line in File.ReadLines("script.jsonl"))
        {
            var message = (Dictionary<string, object>)JsonReader.Parse(line);
            var type = message.Text("type");
            var clock = Stopwatch.StartNew();
            if (type == "open")
            {
                var problem = "";
                try { companion = MimicCompanion.Load(message.Text("path")); }
                catch (Exception error) when (error is FormatException || error is IOException) { problem = error.Message; }
                decisions.Clear();
                answers.Add(new object[] { problem, clock.Elapsed.Ticks / 10 });
            }
            else if (type == "seed") companion.Seed = (int)message.Integer("seed");
            else if (type == "episode") companion.EndEpisode(message.Value("agent"));
            else if (type == "did") companion.Did(decisions[(int)message.Integer("decision") - 1], message.Value("action"));
            else
            {
                var allowed = (List<object>)message.Value("allowed");
                var decision = companion.Decide(message.Value("state"), message.Value("agent"), message.Number("t"), allowed);
                var micros = clock.Elapsed.Ticks / 10;
                decisions.Add(decision);
                answers.Add(new object[]
                {
                    decision.Action, decision.Context, decision.Ranked.Select(each => each.Key),
                    decision.Ranked.Select(each => (long)(each.Value * 1e12)), Exact(decision.Value), micros,
                });
            }
        }
        File.WriteAllLines("answers.jsonl", answers.Select(answer => new JsonWriter(null).Write(answer)));
    }
}

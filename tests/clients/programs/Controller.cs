// A game with a controller. Each line of its input is a call, and it prints what came of that.

using System;
using System.Collections.Generic;
using System.Threading;
using Mimic;

static class Controller
{
    static void Main(string[] arguments)
    {
        var problems = new List<string>();
        // The test gives the port in MIMIC_PORT. Nothing can listen on port 0.
        var mimic = new MimicController(arguments[0], port: 0, character: "healer", onProblem: problems.Add);
        var usualTimeout = mimic.AnswerTimeout;
        mimic.AnswerTimeout = double.PositiveInfinity;
        var state = new Dictionary<string, object>();
        Answer answer = null, called = null;
        Action<Func<bool>> playUntil = isOver =>
        {
            for (mimic.Update(); !isOver(); mimic.Update()) Thread.Sleep(1);
        };
        for (var line = Console.ReadLine(); line != null; line = Console.ReadLine())
        {
            var words = line.Split(' ');
            if (words[0] == "pair") mimic.Pair(new { health = int.Parse(words[1]) }, words[2]);
            else if (words[0] == "ask")
            {
                state[words[1]] = int.Parse(words[2]);
                answer = mimic.Ask(state, given => called = given, explain: true);
                state.Clear();
            }
            else if (words[0] == "pad") mimic.Pair(new { health = 1 }, new { turn = 0.5, fire = true });
            else if (words[0] == "did") mimic.Did(answer, words[1]);
            else if (words[0] == "approve") mimic.Approve(answer);
            else if (words[0] == "sync_in_play")
            {
                // Each frame has a pair, so some learning is always left.
                mimic.Pair(new { health = 1 }, "Heal");
                var synced = mimic.Sync();
                for (var frame = 0; frame < 20 && !synced.Wait(0); frame++)
                {
                    mimic.Companion.Learn(60000);
                    mimic.Pair(new { health = frame % 97 }, frame % 97 < 30 ? "Heal" : "Build");
                }
                if (!synced.Done) problems.Add("The sync never ended.");
            }
            else if (words[0] == "crowd")
            {
                // One frame has very many calls, and no time for learning.
                mimic.LearningMilliseconds = 0;
                mimic.Update();
                mimic.Pair(new { health = 1 }, "Heal");
                for (var agent = 0; agent < 300; agent++) mimic.Ask(new { health = 1 }, agent: agent);
                if (!mimic.Companion.Learn(0)) problems.Add("An ask did the learning.");
            }
            else if (words[0] == "reject") mimic.Reject(answer, words[1]);
            else if (words[0] == "until_answered") playUntil(() => called == answer);
            else if (words[0] == "until_live") playUntil(() => mimic.IsLive);
            else if (words[0] == "usual_timeout") mimic.AnswerTimeout = usualTimeout;
            else if (words[0] == "no_timeout") mimic.AnswerTimeout = double.PositiveInfinity;
            else if (words[0] == "update") mimic.Update();
            else if (words[0] == "episode") mimic.Episode(discard: words[1] == "discarded");
            else if (words[0] == "sync") mimic.Sync().Wait(60);
            else if (words[0] == "forget") mimic.Companion.ForgetLearned();
            else if (words[0] == "save") System.IO.File.WriteAllText("save.jsonl", mimic.SaveLearned());
            else if (words[0] == "load") mimic.LoadLearned(System.IO.File.ReadAllText(words[1]));
            else if (words[0] == "close") mimic.Close(0);
            var shown = called == answer ? called : null;
            Console.WriteLine(new JsonWriter(null).Write(new
            {
                action = shown?.Action, explanation = shown?.Explanation, ranked = shown?.Ranked.Count, problems,
            }));
            problems.Clear();
        }
    }
}

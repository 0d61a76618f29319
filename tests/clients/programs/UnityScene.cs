// Plays the package's sample as Unity would, and prints what a designer would see.

using System;
using System.Threading;
using Mimic;
using Mimic.Samples;
using UnityEngine;

static class UnityScene
{
    static void Main(string[] arguments)
    {
#if UNITY_EDITOR
        // With domain reload off, an earlier run has used the player's name.
        AgentNames.Of(new GameObject("Player"));
#endif
        PlayerLoop.EnterPlayMode();
        var stage = new GameObject("Stage");
        var mimic = stage.AddComponent<MimicBehaviour>();
        mimic.port = int.Parse(arguments[0]);
        mimic.connect = (ConnectionMode)Enum.Parse(typeof(ConnectionMode), arguments[1]);
        mimic.character = "forager";
        mimic.answerTimeout = 60;
        var sample = stage.AddComponent<ForagingSample>();
#if UNITY_EDITOR
        while (!mimic.IsLive) Thread.Sleep(10);
#endif
        for (var frame = 0; frame < 600; frame++) PlayerLoop.Frame();
        mimic.Sync().Wait(60);
        for (var frame = 0; frame < 4; frame++)
        {
            PlayerLoop.Frame();
            mimic.Sync().Wait(60);
        }
        PlayerLoop.Labels.ForEach(Console.WriteLine);
        PlayerLoop.Pressed = "Rest instead";
        PlayerLoop.Frame();
        mimic.Sync().Wait(60);

        var states = new object[]
        {
            new { energy = 75, carried = 1, isHome = false, position = new Vector3(1, 3, 0) },
            new { energy = 60, carried = 3, isHome = false, position = new Vector3(1, 2, 0) },
        };
        foreach (var state in states) mimic.Ask(state, answer => Console.WriteLine(answer.Action), agent: state);
        PlayerLoop.Destroy(sample);
        PlayerLoop.Destroy(mimic);
        mimic.Ask(states[0], answer => Console.WriteLine(answer.Reason));

#if UNITY_EDITOR
        var snippet = new GameObject().AddComponent<FirstDecision>();
        for (var frame = 0; frame < 3; frame++)
        {
            PlayerLoop.Frame();
            snippet.GetComponent<MimicBehaviour>().Sync().Wait(60);
        }
#elif UNITY_WEBGL
        using (var client = new MimicClient(port: mimic.port)) Console.WriteLine(client.Ask(states[0]).Reason);
        using (var client = new MimicClient(recordTo: "pairs.jsonl"))
            foreach (var state in states)
            {
                client.Pair(state, "Rest");
                client.Update();
            }
#endif
    }
}

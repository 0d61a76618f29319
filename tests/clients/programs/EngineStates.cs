// States and agents as Unity's and Godot's games write them. It records each with the client, or once there is a
// companion, puts it to the runtime. It prints each problem and each action.

#pragma warning disable 169, 414, 649

using System;
using System.Collections.Generic;
using System.IO;
using Godot;
using Mimic;
using UnityEngine;

class Creature : MonoBehaviour
{
    [SerializeField] float health = 0.7f;
}

class Archer : Creature
{
    [SerializeField] int m_Ammo = 3, secret = 4;
    [SerializeField] List<Transform> waypoints = new List<Transform> { new Transform() };
    [SerializeField] Transform muzzle = new Transform();
    [field: SerializeField] protected string Stance { get; set; } = "low";
    int frames = 5;
    public Answer last = new Answer();

    public int Ammo => m_Ammo;
    [MimicIgnore] public int Secret => secret;
}

class Hermit : MonoBehaviour
{
    float hunger = 1, thirst = 2;
}

class Runner : CharacterBody2D
{
    [Export] int stamina = 9;
    [Export] StringName Gait { get; set; } = "trot";
    public NodePath goal = "../Flag";
    public Godot.Collections.Array bag = new Godot.Collections.Array { "rope", 2 };
    public Node rival = new Node();
}

class Bot { }

static class EngineStates
{
    static IEnumerable<object> States()
    {
        var archer = new GameObject("Archer").AddComponent<Archer>();
        archer.transform.position = new Vector3(1, 2, 0.1f);
        archer.transform.eulerAngles = new Vector3(0, 90, 0);
        archer.gameObject.AddComponent<Rigidbody>().linearVelocity = new Vector3(4, 5, 6);
        yield return archer;
        yield return new Runner { Position = new Godot.Vector2 { X = 7, Y = 8 }, Rotation = 0.3f };
        yield return new Godot.Collections.Dictionary
        {
            { Variant.From<StringName>("mood"), Variant.From<StringName>("calm") }, { "who", Variant.From(new Node()) },
            { "frame", Variant.From(new Transform2D { Origin = new Godot.Vector2 { X = 3 } }) },
            { "inner", Variant.From(new Godot.Collections.Dictionary { { 1, 2 } }) },
        };
        yield return new { me = archer.transform, near = new[] { new KeyValuePair<string, float>("orc", 0.1f) } };
    }

    static void Main()
    {
        var companion = File.Exists("companion.json") ? MimicCompanion.Load("companion.json") : null;
        if (companion != null) companion.OnProblem = Console.WriteLine;
        using (var client = new MimicClient(recordTo: "pairs.jsonl", onProblem: Console.WriteLine))
        {
            Action<object, object> play = (state, agent) =>
            {
                if (companion == null) client.Pair(state, (StringName)"Wait", agent: agent);
                else Console.WriteLine(companion.Decide(state, agent, allowed: new StringName[] { "Wait" }).Action);
                client.Update();
            };
            foreach (var state in States()) play(state, null);
            var hermit = new GameObject("Orc").AddComponent<Hermit>();
            hermit.gameObject.AddComponent<Rigidbody2D>().velocity = new UnityEngine.Vector2 { x = 1 };
            foreach (var state in new object[] { hermit, new { ally = hermit }, new { stranger = 1 } })
                play(state, null);
            if (companion != null) return;

            var agents = new object[]
            {
                hermit, new GameObject("Orc 2"), new GameObject("Orc"), new Runner { Name = "Orc" },
                new Bot(), new Bot(), hermit, (StringName)"ann", new[] { 1, 2 },
            };
            foreach (var agent in agents)
            {
                client.Episode(agent);
                hermit.gameObject.name = "Renamed";
            }
        }
    }
}

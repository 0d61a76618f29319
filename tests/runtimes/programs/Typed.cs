// Records actions that are a game's own types. Once there is a companion, it reads one back, shipped and as if live.

using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Threading;
using Mimic;
using UnityEngine;

enum Weapon { Sword, Bow }

enum Key { Run, Duck }

class Pad
{
    public System.Numerics.Vector2 Move;
    public float[] look;
    public bool Fire { get; set; }
    public Weapon weapon;
    public int slot;
    public List<Key> held;
}

struct Stick
{
    public Stick(float y, float x) { X = x; Y = y; }
    public float X { get; }
    public float Y { get; }
}

// As a record is, with no empty constructor.
class Order
{
    public Order(Stick move) { Move = move; }
    public Stick Move { get; }
    public bool Fire { get; set; }
}

static class Typed
{
    static Pad PadAt(int n) => new Pad
    {
        Move = new System.Numerics.Vector2 { X = n / 100f, Y = -n / 50f }, look = new[] { 1 - n / 100f, 0 },
        Fire = n > 9, weapon = (Weapon)(n % 2), slot = 2 + n % 3,
        held = new[] { Key.Run, Key.Duck }.Take(n / 10 % 3).ToList(),
    };

    static void Main()
    {
        Thread.CurrentThread.CurrentCulture = CultureInfo.InvariantCulture;
        if (!File.Exists("companion.json"))
        {
            using (var client = new MimicClient(recordTo: "pairs.jsonl"))
                for (var n = 0; n < 60; n++) client.Pair(new { n }, PadAt(n));
            return;
        }
        var decision = MimicCompanion.Load("companion.json").Decide(new { n = 55 }, allowed: new[] { PadAt(25) });
        var answer = new Answer();
        answer.Fill(new Dictionary<string, object> { { "value", decision.Value } });
        foreach (var source in new object[] { decision, answer })
        {
            var pad = Get<Pad>(source, null);
            var move = Get<Vector2>(source, "move");
            Say(pad.Move.X, pad.Move.Y, pad.look[0], pad.Fire, pad.weapon, pad.slot, string.Join("+", pad.held));
            Say(move.x, move.y, Get<Vector2>(source, "look").x, Get<float[]>(source, "Move")[0],
                Get<float>(source, "Move.y"), Get<double?>(source, "look.0"),
                string.Join("+", Get<string[]>(source, "held")));
            Say(Get(source, "absent", 7), Get(source, "weapon", 7), Get<Pad>(source, "slot") == null);
            var order = Get<Order>(source, null);
            Say(order.Move.X, order.Move.Y, order.Fire, Get(source, null, new Stick(7, 7)).X);
            Say();
        }
    }

    static T Get<T>(object source, string part, T otherwise = default(T)) =>
        source is Answer ? ((Answer)source).Get(part, otherwise) : ((MimicDecision)source).Get(part, otherwise);

    static void Say(params object[] words) => Console.WriteLine(string.Join(" ", words));
}

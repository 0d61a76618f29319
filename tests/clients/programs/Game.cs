// The scripted game in C#. It runs in a culture with decimal commas, which must not reach the wire.

using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Net.Sockets;
using System.Text;
using System.Threading;
using Mimic;
using UnityEngine;
using Fields = System.Collections.Generic.Dictionary<string, object>;

public enum Weapon { Sword, Bow, Fists = -1 }

public enum Move { Wave, Flee }

public class Hero
{
    public float health = 0.1f;
    public Weapon weapon = Weapon.Bow;
    public float[] position = { 1.5f, 2, 3 };
    public Hero friend;
    [MimicIgnore] public int secret = 1;
}

public class Bag
{
    public Weapon spare = Weapon.Fists;
}

public class Knight : MonoBehaviour
{
    public static int everyKnight = 1;
    public Vector3 velocity = new Vector3 { x = 0.1f, y = 2, z = 3 };
    public Vector2Int cell = new Vector2Int { x = 4, y = 5 };
    public Bag bag = new Bag();
    public Knight rival;
    public object target = new Transform();
    public Action onDeath = () => { };
    public bool Hurt => true;
    public int Broken { get { throw new InvalidOperationException("No armour."); } }
    public int Hidden { private get; set; }
    public int this[int slot] => slot;
}

public class Game
{
    readonly Thread gameThread = Thread.CurrentThread;
    readonly List<string> problems = new List<string>();
    MimicClient mimic;
    Answer asked, answered;
    Synced finishedSync;

    public void open(Fields options)
    {
        mimic = new MimicClient(
            port: (int)options.Integer("port"), game: options.Text("game"), token: options.Text("token"),
            features: (IEnumerable)options.Value("features"), actions: (IEnumerable)options.Value("actions"),
            parts: (IEnumerable)options.Value("parts"), recordTo: options.Text("record_to"),
            listen: options.ContainsKey("listen"),
            capacity: (int)(options.Integer("capacity") ?? 100000),
            capacityBytes: options.Integer("capacity_bytes") ?? 32 << 20,
            onProblem: problem => problems.Add(OnGameThread(problem)));
    }

    public void pair(Fields state, object action, Fields more) => mimic.Pair(
        state, action, more.Number("t"), more.Value("agent"), more.Text("role") ?? "player", more.Value("context"),
        more.Value("character"));

    public void count(double start, double stop, double padding)
    {
        var state = new Fields { { "padding", new string('x', (int)padding) } };
        for (var n = (int)start; n < stop; n++)
        {
            state["n"] = n;
            mimic.Pair(state, "Count");
        }
    }

    public void odd_values() => mimic.Pair(new
    {
        tiny = 1e-7f, huge = -1.5e20, nan = float.NaN, far = double.PositiveInfinity,
        text = "a\"\\\n\u0001é雪", vector = new List<float> { 0.1f, -2.5f },
    }, 3);

    public void hero()
    {
        var hero = new Hero();
        hero.friend = hero;
        mimic.Pair(hero, "Wave");
    }

    public void knight() => mimic.Pair(new Knight { rival = new Knight() }, Move.Flee);

    public void endless()
    {
        var state = new Fields();
        for (var level = 0; level < 100; level++) state = new Fields { { "left", state }, { "right", state } };
        mimic.Pair(state, "Wave");
    }

    public void ask(Fields state, Fields more)
    {
        asked = mimic.Ask(
            state, answer => answered = OnGameThread(answer), more.Value("agent"), more.Number("t"),
            (IEnumerable)more.Value("allowed"), more.Text("learner"), more.Value("character"),
            more.ContainsKey("explain"));
        state.Clear();
    }

    public object answer() => answered != asked ? null : new
    {
        action = answered.Action, context = answered.Context, decision = answered.Decision, reason = answered.Reason,
        value = answered.Value, best = answered.Ranked.FirstOrDefault().Key, explanation = answered.Explanation,
    };

    public void did(object action) => mimic.Did(asked, action);

    static object Pad(double x, double y, bool fire) =>
        new { move = new System.Numerics.Vector2 { X = (float)x, Y = (float)y }, fire, held = new Move[0] };

    public void steer(Fields state, double x, double y, bool fire) => mimic.Pair(state, Pad(x, y, fire));

    public void ask_only(Fields state, double x, double y, bool fire) =>
        ask(state, new Fields { { "allowed", new[] { Pad(x, y, fire) } } });

    public void steer_instead(double x, double y, bool fire)
    {
        mimic.Did(asked, Pad(x, y, fire));
        mimic.Reject(asked, Pad(x, y, fire));
    }

    public object stick() => new object[]
    {
        asked.Get<System.Numerics.Vector2>("move").X, asked.Get<Vector2>("move").y, asked.Get<bool>("fire"),
    };

    public void approve() => mimic.Approve(asked);

    public void reject(object instead) => mimic.Reject(asked, instead);

    public void episode(Fields more) =>
        mimic.Episode(more.Value("agent"), more.Value("outcome"), more.ContainsKey("discard"));

    public void scene(double t, IEnumerable entities, string image) =>
        mimic.Scene(t, entities, Encoding.UTF8.GetBytes(image));

    public void send(Fields message) => mimic.Send(message);

    public void start_sync()
    {
        finishedSync = null;
        mimic.Sync(sync => finishedSync = OnGameThread(sync));
    }

    public object synced() =>
        finishedSync == null ? null : new { pairs = finishedSync.Pairs, reason = finishedSync.Reason };

    public object status() => new
    {
        connected = mimic.Connected, paused = mimic.Paused, pending = mimic.Pending, dropped = mimic.Dropped, problems,
    };

    public void close(double seconds) => mimic.Close(seconds);

    T OnGameThread<T>(T value)
    {
        if (Thread.CurrentThread != gameThread) Environment.Exit(3);
        return value;
    }

    static void Main()
    {
        CultureInfo.DefaultThreadCurrentCulture = Thread.CurrentThread.CurrentCulture = new CultureInfo("de-DE");
        var game = new Game();
        var script = new TcpClient("127.0.0.1", int.Parse(Environment.GetEnvironmentVariable("SCRIPT_PORT")));
        var commands = new StreamReader(script.GetStream());
        var results = new StreamWriter(script.GetStream()) { AutoFlush = true };
        script.NoDelay = true;
        for (var line = commands.ReadLine(); line != null; line = commands.ReadLine())
        {
            game.mimic?.Update();
            var command = (List<object>)JsonReader.Parse(line);
            var result = typeof(Game).GetMethod((string)command[0]).Invoke(game, command.Skip(1).ToArray());
            results.Write(new JsonWriter(Console.Error.WriteLine).Write(new[] { result }) + "\n");
        }
    }
}

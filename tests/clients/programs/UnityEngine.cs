// Stand-ins for the parts of Unity that Mimic and its sample use, with the shapes that make them awkward to reflect on.

using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace UnityEngine
{
    public class Object
    {
        string ownName = "Player";
        internal bool IsDestroyed;

        public string name
        {
            get { return this is Component ? ((Component)this).gameObject.name : ownName; }
            set { ownName = value; }
        }

        public override bool Equals(object other) => ReferenceEquals(this, other) || (other == null && IsDestroyed);
        public override int GetHashCode() => 0;
    }

    public sealed class GameObject : Object
    {
        internal readonly List<Component> Components = new List<Component>();

        public GameObject(string name = "Player")
        {
            this.name = name;
            transform = AddComponent<Transform>();
        }

        public Transform transform { get; }

        public static GameObject CreatePrimitive(PrimitiveType type) => new GameObject(type.ToString());

        public T AddComponent<T>() where T : Component, new()
        {
            var added = new T { Owner = this };
            Components.Add(added);
            if (added is MonoBehaviour) PlayerLoop.Unstarted.Add(added);
            return added;
        }

        public T GetComponent<T>() => Components.OfType<T>().FirstOrDefault();
        public Component GetComponent(Type type) => Components.Find(type.IsInstanceOfType);
        public Component GetComponent(string type) => Components.Find(each => each.GetType().Name == type);
    }

    public class Component : Object
    {
        internal GameObject Owner;

        public GameObject gameObject => Owner ?? (Owner = new GameObject());
        public Transform transform => gameObject.transform;

        public T GetComponent<T>() => gameObject.GetComponent<T>();
        public Component GetComponent(Type type) => gameObject.GetComponent(type);
        public Component GetComponent(string type) => gameObject.GetComponent(type);
    }

    public class Behaviour : Component
    {
        public bool enabled { get; set; } = true;
    }

    public class MonoBehaviour : Behaviour { }

    public class Transform : Component, IEnumerable
    {
        public Vector3 position { get; set; }
        public Vector3 eulerAngles { get; set; }

        public IEnumerator GetEnumerator() { yield return new Transform(); }
    }

    public class Rigidbody : Component
    {
        public Vector3 linearVelocity { get; set; }
    }

    // As it was before Unity 6.
    public class Rigidbody2D : Component
    {
        public Vector2 velocity { get; set; }
    }

    public class TextAsset : Object
    {
        public TextAsset(string text) { this.text = text; }

        public string text { get; }
    }

    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z)
        {
            this.x = x;
            this.y = y;
            this.z = z;
        }

        public static Vector3 zero => new Vector3();
        public Vector3 normalized => this;
        public float magnitude => Distance(this, zero);

        public static float Distance(Vector3 a, Vector3 b) =>
            (float)Math.Sqrt(Math.Pow(a.x - b.x, 2) + Math.Pow(a.y - b.y, 2) + Math.Pow(a.z - b.z, 2));

        public static Vector3 MoveTowards(Vector3 a, Vector3 b, float most)
        {
            var share = most / Distance(a, b);
            return share >= 1 ? b
                : new Vector3(a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share, a.z + (b.z - a.z) * share);
        }
    }

    public struct Vector2
    {
        public float x, y;

        public Vector2 normalized => this;
    }

    public struct Vector2Int
    {
        public int x { get; set; }
        public int y { get; set; }
        public float magnitude => 1;
    }

    public enum PrimitiveType { Sphere, Cube }

    public enum RuntimeInitializeLoadType { SubsystemRegistration }

    public static class Time
    {
        public static double timeAsDouble { get; internal set; }
        public static float time => (float)timeAsDouble;
        public static float deltaTime => 0.05f;
    }

    public static class Mathf
    {
        public static float Clamp(float value, float min, float max) => Math.Max(min, Math.Min(value, max));
    }

    public static class Random
    {
        static readonly System.Random source = new System.Random(1);

        public static float Range(float min, float max) => min + (max - min) * (float)source.NextDouble();
    }

    public static class Application
    {
        public static string productName => "Keep";
    }

    public static class Debug
    {
        public static void Log(object message) => Console.WriteLine(message);
        public static void LogWarning(object message) => Console.Error.WriteLine("Unity warning: " + message);
    }

    public static class GUILayout
    {
        public static void Label(string text) => PlayerLoop.Labels.Add(text);
        public static bool Button(string text) => text == PlayerLoop.Pressed;
    }

    public sealed class SerializeField : Attribute { }
    public sealed class SpaceAttribute : Attribute { }
    public sealed class AddComponentMenu : Attribute { public AddComponentMenu(string menuName) { } }
    public sealed class DefaultExecutionOrder : Attribute { public DefaultExecutionOrder(int order) { } }
    public sealed class HeaderAttribute : Attribute { public HeaderAttribute(string header) { } }
    public sealed class MinAttribute : Attribute { public MinAttribute(float min) { } }
    public sealed class RangeAttribute : Attribute { public RangeAttribute(float min, float max) { } }
    public sealed class RequireComponent : Attribute { public RequireComponent(Type requiredComponent) { } }
    public sealed class TooltipAttribute : Attribute { public TooltipAttribute(string tooltip) { } }

    public sealed class RuntimeInitializeOnLoadMethodAttribute : Attribute
    {
        public RuntimeInitializeOnLoadMethodAttribute(RuntimeInitializeLoadType loadType) { }
    }

    // Not Unity's: it sends the messages that the engine would.
    public static class PlayerLoop
    {
        const BindingFlags Any = BindingFlags.Public | BindingFlags.NonPublic;
        internal static readonly List<Component> Unstarted = new List<Component>();
        static readonly List<Component> started = new List<Component>();
        public static readonly List<string> Labels = new List<string>();
        public static string Pressed;

        public static void EnterPlayMode()
        {
            foreach (var type in typeof(PlayerLoop).Assembly.GetTypes())
                foreach (var method in type.GetMethods(Any | BindingFlags.Static))
                    if (method.IsDefined(typeof(RuntimeInitializeOnLoadMethodAttribute))) method.Invoke(null, null);
        }

        public static void Frame()
        {
            for (; Unstarted.Count > 0; Unstarted.RemoveAt(0)) started.Add(Send(Unstarted[0], "Start"));
            Labels.Clear();
            foreach (var message in new[] { "Update", "OnGUI" }) started.ForEach(each => Send(each, message));
            Pressed = null;
            Time.timeAsDouble += Time.deltaTime;
        }

        public static void Destroy(Component component)
        {
            started.Remove(Send(component, "OnDestroy"));
            component.IsDestroyed = true;
        }

        static Component Send(Component component, string message)
        {
            component.GetType().GetMethod(message, Any | BindingFlags.Instance)?.Invoke(component, null);
            return component;
        }
    }
}

namespace UnityEngine.Events
{
    public class UnityEvent<T>
    {
        Action<T> listeners;

        public void AddListener(Action<T> call) => listeners += call;
        public void Invoke(T argument) => listeners?.Invoke(argument);
    }
}

// Mono keeps the real one in a library of its own.
namespace System.Numerics
{
    public struct Vector2
    {
        public float X, Y;
    }
}

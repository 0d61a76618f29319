// Stand-ins with the shapes that make Unity's types awkward to reflect on.

using System;
using System.Collections;

namespace UnityEngine
{
    public class Object
    {
        public string name => "Player";
    }

    public class Component : Object
    {
        public Transform transform => new Transform();
    }

    public class MonoBehaviour : Component
    {
        public bool enabled { get; set; }
    }

    public class Transform : Component, IEnumerable
    {
        public Vector3 position { get; set; }

        public IEnumerator GetEnumerator() { yield return new Transform(); }
    }

    public class TextAsset : Object
    {
        public string text => "";
    }

    public static class Time
    {
        public static float time => 0;
    }

    public struct Vector3
    {
        public float x, y, z;

        public Vector3 normalized => this;
        public float magnitude => 1;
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

    public static class Debug
    {
        public static void LogWarning(object message) => Console.Error.WriteLine("Unity warning: " + message);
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

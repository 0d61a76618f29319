// Stand-ins with the shapes of Godot 4's C# types. Its collections have none of .NET's untyped dictionary's methods.

using System;
using System.Collections;
using System.Collections.Generic;

namespace Godot
{
    public class GodotObject { }

    public class Node : GodotObject
    {
        public StringName Name { get; set; }
    }

    public class Node2D : Node
    {
        public Vector2 Position { get; set; }
        public float Rotation { get; set; }
        public Vector2 Scale { get; set; }
    }

    public class CharacterBody2D : Node2D
    {
        public Vector2 Velocity { get; set; }

        public bool IsOnFloor() => true;
        public bool IsOnWall() => false;
    }

    public struct Vector2
    {
        public float X, Y;
    }

    public struct Transform2D
    {
        public Vector2 X, Y, Origin;

        public float Rotation => 0;
    }

    public sealed class StringName
    {
        string text;

        public bool IsEmpty => text == "";

        public static implicit operator StringName(string text) => new StringName { text = text };
        public override string ToString() => text;
    }

    public sealed class NodePath
    {
        string text;

        public static implicit operator NodePath(string text) => new NodePath { text = text };
        public override string ToString() => text;
    }

    public struct Variant
    {
        object held;

        public object Obj => held;

        public static Variant From<T>(T value) => new Variant { held = value };
        public static implicit operator Variant(string value) => From(value);
        public static implicit operator Variant(long value) => From(value);
    }

    public sealed class ExportAttribute : Attribute { }
}

namespace Godot.Collections
{
    public sealed class Dictionary : IEnumerable<KeyValuePair<Variant, Variant>>
    {
        readonly List<KeyValuePair<Variant, Variant>> entries = new List<KeyValuePair<Variant, Variant>>();

        public void Add(Variant key, Variant value) => entries.Add(new KeyValuePair<Variant, Variant>(key, value));
        public IEnumerator<KeyValuePair<Variant, Variant>> GetEnumerator() => entries.GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    }

    public sealed class Array : IEnumerable<Variant>
    {
        readonly List<Variant> items = new List<Variant>();

        public void Add(Variant item) => items.Add(item);
        public IEnumerator<Variant> GetEnumerator() => items.GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    }
}

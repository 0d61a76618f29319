// Plays a companion that Mimic exported, in Unity or plain .NET. Copy this one file into the game.
// It needs no Mimic, no socket and no other file. Sums are taken in the engine's order, so ties break the same way.

using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Security.Cryptography;
using System.Text;

namespace Mimic
{
    using Part = KeyValuePair<string, object>;
    using Scored = KeyValuePair<string, double>;

    /// <summary>What the companion should do.</summary>
    public sealed class MimicDecision
    {
        internal object Minds;

        /// <summary>Null if every action that it knows is barred or not allowed.</summary>
        public string Action { get; internal set; }

        /// <summary>The action in the shape that the game sent: text, doubles, bools, lists and dictionaries.</summary>
        public object Value { get; internal set; }

        /// <summary>The value, or a part such as "move" or "move.x", as the game's own type.</summary>
        public T Get<T>(string part = null, T otherwise = default(T)) =>
            MimicCompanion.TypedValues.Get(Value, part, otherwise);

        /// <summary>The commonest context among the pairs behind the action, or null.</summary>
        public string Context { get; internal set; }

        /// <summary>The action, and then the others that are allowed and not barred, with their scores.</summary>
        public List<KeyValuePair<string, double>> Ranked { get; internal set; }
    }

    /// <summary>One of these can play any number of agents. Call it from one thread at a time.</summary>
    public sealed class MimicCompanion
    {
        /// <summary>The newest version of the file that this can read.</summary>
        public const int Version = 2;

        const string Again = " Export it again from Mimic.";
        static readonly CultureInfo invariant = CultureInfo.InvariantCulture;

        readonly Feature[] features;
        readonly Layout layout;
        readonly Json[] merges;
        readonly Output[] outputs;
        readonly StateReader reader;
        readonly Dictionary<string, Mind[]> minds = new Dictionary<string, Mind[]>();

        MimicCompanion(Json file)
        {
            var described = file["outputs"].Exists ? file["outputs"].Each(each => each) : new[] { file };
            var states = file["states"].Each(each => each["cells"].Numbers);
            features = file["features"].Each(each => new Feature(each));
            layout = new Layout(file["layout"]);
            merges = file["merged_actions"].Each(each => each);
            outputs = Array.ConvertAll(described, each => new Output(each, features, layout, states));
            Seed = described[0]["draw"]["seed"].Integer;
            reader = new StateReader(features, file["lists"].Texts);
        }

        /// <summary>For its draws. With the file's own, the same states get the same actions in every run.</summary>
        public int Seed { get; set; }

        /// <summary>The number of the next decision, which also picks its draw.</summary>
        public long NextDecision { get; set; } = 1;

        /// <summary>The names that it looks for in a state.</summary>
        public string[] Features =>
            features.Where(each => each.Derived == null).Select(each => each.SentName).ToArray();

        /// <summary>Throws a FormatException, with the cause and the way out, if it cannot be played.</summary>
        public static MimicCompanion Load(string path) => Read(File.ReadAllText(path), path);

        /// <summary>As Load, from the file's text, such as a TextAsset's.</summary>
        public static MimicCompanion Parse(string json) => Read(json ?? "", "The companion's text");

        static MimicCompanion Read(string text, string source)
        {
            Json file;
            text = text.TrimStart('\uFEFF');
            try { file = new JsonReader(text).ReadAll(); }
            catch (FormatException error)
            {
                throw new FormatException($"{source} is cut short, or is no companion file: {error.Message}.{Again}");
            }
            if (file["format"].Text != "mimic-companion")
                throw new FormatException(
                    $"{source} is no companion file. Make one with: mimica export SOURCE --to FILE.json");
            if (file["version"].Integer > Version)
                throw new FormatException(
                    $"{source} is of version {file["version"].Integer}, and this runtime reads up to version {Version}."
                    + " Copy MimicCompanion.cs from the Mimic that exported it.");
            if (!IsIntact(text, file["sha256"].Text))
                throw new FormatException($"{source} was damaged or edited: its checksum does not match.{Again}");
            return new MimicCompanion(file);
        }

        static bool IsIntact(string text, string checksum)
        {
            if (checksum?.Length != 64) return false;
            var bytes = Encoding.UTF8.GetBytes(text.Replace(checksum, "").Replace("\r", "").Replace("\n", ""));
            using (var sha = SHA256.Create())
                return BitConverter.ToString(sha.ComputeHash(bytes)).Replace("-", "").ToLowerInvariant() == checksum;
        }

        /// <summary>The state is a dictionary or any object, as for the client's Ask. t is in seconds.</summary>
        public MimicDecision Decide(object state, object agent = null, double? t = null, IEnumerable allowed = null)
        {
            if (allowed is string) throw new ArgumentException("Give a list of actions, and not one.", nameof(allowed));
            var name = ActionText(agent) ?? "";
            var last = Get(minds, name);
            var values = reader.Read(state);
            var open = allowed?.Cast<object>().Select(Merged).Where(text => text != null).ToList();
            var roll = Stirred(Stirred(Seed) + NextDecision) / 4294967296.0;
            var now = new Mind[outputs.Length];
            var steps = new Step[outputs.Length];
            for (var place = 0; place < outputs.Length; place++)
            {
                now[place] = new Mind(last?[place], (object[])values.Clone(), t ?? double.NaN);
                steps[place] = outputs[place].Decide(now[place], last?[place], open, roll);
            }
            minds[name] = now;
            NextDecision++;

            var numbers = steps.Skip(outputs[0].Axis == null ? 1 : 0).Select(step => AmountText(step.Amount)).ToArray();
            var options = outputs[0].Axis == null ? steps[0].Options : new List<Scored> { new Scored(null, 1) };
            var ranked = options.OrderBy(option => option.Key != steps[0].Action)
                .Select(option => new Scored(layout.Compose(option.Key, numbers), option.Value))
                .Where(option => option.Key != null).ToList();
            var action = ranked.FirstOrDefault().Key;
            return new MimicDecision
            {
                Minds = now, Action = action, Value = layout.Value(action), Context = steps[0].Context, Ranked = ranked,
            };
        }

        /// <summary>What the companion did instead. Call it before that agent's next Decide.</summary>
        public void Did(MimicDecision decision, object action)
        {
            var own = (Mind[])decision?.Minds;
            var text = Merged(action);
            for (var place = 0; text != null && place < own?.Length; place++)
            {
                var done = outputs[place].ActionIn(text);
                if (done != null && done != own[place].Memory.Previous)
                    own[place].Memory = new Memory(done, own[place].Memory.Owed);
            }
        }

        // The text of an action that the game gives, under the name that it was merged into.
        string Merged(object action)
        {
            var text = layout.Read(action);
            for (var index = 0; text != null && index < merges.Length; index++)
            {
                string old = merges[index]["old"].Text, kept = merges[index]["new"].Text;
                var cell = merges[index]["cell"];
                if (!cell.Exists) text = text == old ? kept : text;
                else
                    text = string.Join("|", text.Split('|').Select((own, place) =>
                        cell.Integer >= 0 && cell.Integer != place ? own : string.Join(" + ",
                            own.Split(new[] { " + " }, StringSplitOptions.None).Select(key => key == old ? kept : key))));
            }
            return text;
        }

        /// <summary>Forgets what an agent has done, or with no agent, what they all have.</summary>
        public void EndEpisode(object agent = null)
        {
            var name = ActionText(agent);
            if (name == null) minds.Clear();
            else minds.Remove(name);
        }

        static T Get<TKey, T>(Dictionary<TKey, T> table, TKey key, T otherwise = default(T))
        {
            T found;
            return key != null && table.TryGetValue(key, out found) ? found : otherwise;
        }

        // One agent's episode, as of one decision.

        struct Memory
        {
            public readonly string Previous;
            public readonly int Holding;
            public double Owed;

            public Memory(string previous, double owed, int holding = 0)
            {
                Previous = previous;
                Owed = owed;
                Holding = holding;
            }
        }

        sealed class Mind
        {
            public readonly object[] State;
            public readonly string[] Earlier = new string[3];
            public readonly double Time, Since, Steps;
            public Memory Memory;

            public Mind(Mind last, object[] state, double time)
            {
                State = state;
                Time = time;
                if (last == null) return;
                Earlier = new[] { last.Memory.Previous, last.Earlier[0], last.Earlier[1] };
                var isKeptUp = last.Steps > 0 && Earlier[0] == Earlier[1];
                Steps = isKeptUp ? last.Steps + 1 : 1;
                Since = isKeptUp ? last.Since : last.Time;
            }
        }

        static object Gap(double a, double b) => OrMissing(Math.Abs(a - b) < 1e6 ? ToNinePlaces(a - b) : a - b);

        static double ToNinePlaces(double number)
        {
            double scaled = number * 1e9, whole = Math.Floor(scaled), rest = scaled - whole;
            return (rest > 0.5 || (rest == 0.5 && whole % 2 != 0) ? whole + 1 : whole) / 1e9;
        }

        // Outputs. Each axis is one, and so are all the choices and buttons together.

        sealed class Step
        {
            public string Action, Context;
            public double Amount = double.NaN;
            public List<Scored> Options;
        }

        sealed class Output
        {
            public readonly Axis Axis;
            public readonly Layout Layout;
            public readonly Dictionary<string, Setting> Settings;
            readonly Feature[] features;
            readonly Column[] columns;
            readonly string[] actions;
            readonly Model model;
            readonly Directive[] rules, verdicts;
            readonly Dictionary<string, string> labels, contexts;
            readonly Dictionary<string, FollowUp> followUps;
            readonly Pace pace;
            readonly double variety;

            public Output(Json json, Feature[] features, Layout layout, double[][] states)
            {
                this.features = features;
                Layout = layout;
                Axis = json["axis"].Exists ? new Axis(json["axis"]) : null;
                Settings = json["settings"].ByName(each => new Setting(each));
                columns = json["columns"].Each(each => new Column
                {
                    Feature = each["feature"].Integer, Kind = new Kind(each),
                });
                actions = json["actions"].Texts;
                model = Model.Of(json["model"], actions.Length, Axis, states);
                rules = json["rules"].Each(Directive.Rule);
                verdicts = json["verdicts"].Each(Directive.Verdict);
                labels = json["labels"].ByName(each => each.Text);
                contexts = json["contexts"].ByName(each => each.Text);
                followUps = json["follow_ups"].ByName(each => new FollowUp(each));
                pace = json["pace"].Exists ? new Pace(json["pace"]) : null;
                variety = json["draw"]["variety"].Number;
            }

            // It takes out of `allowed` the whole actions that its answer rules out.
            public Step Decide(Mind mind, Mind last, List<string> allowed, double roll)
            {
                var state = mind.State;
                for (var place = 0; place < features.Length; place++)
                    if (features[place].Derived != null) state[place] = Derive(features[place], mind, last);
                var evidence = model.Weigh(Array.ConvertAll(columns, each => each.Kind.Cell(state[each.Feature])));
                var average = double.IsNaN(evidence.Amount) ? -1 : evidence.Order[0];
                var ranked = evidence.Order.Where(code => Axis == null || Axis.Taught[code] || code == average)
                    .Select(code => new Scored(actions[code], evidence.Scores[code])).ToList();

                var permitted = allowed == null || Axis != null ? null : new HashSet<string>(allowed.Select(ActionIn));
                var speakers = Speakers(state);
                var memory = last?.Memory ?? new Memory();
                var ruling = new Ruling(this, ranked, speakers, state, permitted);
                mind.Memory = Settle(ruling, state, memory, roll);
                var step = new Step { Action = mind.Memory.Previous, Options = ruling.Options };
                if (pace != null && speakers.Count > 0 && step.Action == ruling.First)
                {
                    // A wait that the designer brought about is not one to make up for later.
                    var unaided = new Ruling(this, ranked, new List<Speaker>(), state, permitted);
                    if (unaided.First != ruling.First) mind.Memory.Owed = Settle(unaided, state, memory, roll).Owed;
                }
                if (Axis == null) allowed?.RemoveAll(text => !Layout.Allows(ActionIn(text), step.Action));
                else
                {
                    var code = Array.IndexOf(actions, step.Action);
                    var own = code < 0 ? double.NaN : !double.IsNaN(ruling.Amount) ? ruling.Amount
                        : code == average ? evidence.Amount : Axis.Typical[code];
                    step.Amount = Limited(own, speakers.Skip(ruling.NamedBy + 1), allowed);
                    if (!step.Amount.Equals(own)) mind.Memory = new Memory(step.Action = RangeOf(step.Amount), 0);
                }
                var usual = Get(contexts, step.Action);
                if (usual != null)
                    step.Context = evidence.Context(Array.IndexOf(actions, step.Action), step.Action) ?? usual;
                return step;
            }

            // An axis's number within the rules' limits, and then the nearest that the game allows.
            double Limited(double amount, IEnumerable<Speaker> speakers, List<string> allowed)
            {
                foreach (var limit in speakers.Select(each => Get(Settings, each.Directive.Bars)?.Limit))
                    if (limit != null) amount = Math.Min(Math.Max(amount, limit[0]), limit[1]);
                if (allowed == null || allowed.Any(text => Layout.IsWord(text) || Layout.Cells(text)[Axis.Cell] == ""))
                    return amount;
                var nearest = double.IsNaN(amount) ? amount : allowed.Select(AmountIn).Where(n => !double.IsNaN(n))
                    .OrderBy(number => Math.Abs(number - amount)).DefaultIfEmpty(double.NaN).First();
                allowed.RemoveAll(text => !AmountIn(text).Equals(nearest));
                return nearest;
            }

            // Its own action in a whole one, or null.
            public string ActionIn(string text) => Axis == null ? Layout.WithoutNumbers(text) : RangeOf(AmountIn(text));

            string RangeOf(double amount) => double.IsNaN(amount) ? null : actions[Bin(Axis.Edges, amount)];

            double AmountIn(string text)
            {
                if (Layout.IsWord(text)) return double.NaN;
                var cell = Layout.Cells(text)[Axis.Cell];
                var number = cell == "" && Axis.MayBeAbsent ? 0 : AsNumber(cell);
                return double.IsInfinity(number) ? double.NaN : number;
            }

            object Derive(Feature feature, Mind mind, Mind last)
            {
                if (feature.Weights != null)
                {
                    double total = 0;
                    for (int term = 0; term < feature.Of.Length; term++)
                        total += feature.Weights[term] * AsNumber(mind.State[feature.Of[term]]);
                    return Gap(total, 0);
                }
                if (last == null) return null;
                switch (feature.Derived)
                {
                    case "action": return Label(mind.Earlier[feature.Back - 1]);
                    case "steps": return mind.Steps;
                    case "seconds": return Gap(mind.Time, mind.Since);
                    default: return Gap(AsNumber(mind.State[feature.Of[0]]), AsNumber(last.State[feature.Of[0]]));
                }
            }

            string Label(string action) => action == null ? null
                : Get(labels, action) ?? Get(labels, Axis == null ? Layout.Respelled(action) : action, action);

            // The weakest first.
            List<Speaker> Speakers(object[] state)
            {
                var speakers = new List<Speaker>();
                bool[] own = new bool[verdicts.Length], applies = new bool[verdicts.Length];
                for (var place = 0; place < verdicts.Length; place++)
                {
                    own[place] = Condition.Hold(verdicts[place].Own, state);
                    applies[place] = own[place] || verdicts[place].Reaches(state);
                }
                for (var place = 0; place < verdicts.Length; place++)
                    if (applies[place] && !own[place] && !verdicts[place].YieldsTo.Any(approval => applies[approval]))
                        speakers.Add(new Speaker { Directive = verdicts[place] });
                for (var place = 0; place < verdicts.Length; place++)
                    if (own[place]) speakers.Add(new Speaker { Directive = verdicts[place], IsOwn = true });
                for (var place = rules.Length - 1; place >= 0; place--)
                    if (rules[place].Reaches(state)) speakers.Add(new Speaker { Directive = rules[place] });
                return speakers;
            }

            // The draw and the habits. The answer is the Previous of the memory that comes back.
            Memory Settle(Ruling ruling, object[] state, Memory memory, double roll)
            {
                var first = ruling.First;
                if (ruling.From == Source.Designer) return After(first, memory);
                var chosen = ruling.From == Source.Learner ? Draw(ruling, roll) : first;
                var due = Get(followUps, memory.Previous);
                if (chosen == first && due != null && due.Outranks.Contains(first) && ruling.AlsoOffers(due.Action))
                    chosen = due.Action;
                var waits = chosen == first && pace != null && first == pace.Idle;
                return waits ? pace.Keep(ruling, state, memory) : After(chosen, memory);
            }

            Memory After(string action, Memory memory)
            {
                var isActing = pace != null && action != null && action != pace.Idle;
                return new Memory(action, isActing ? Math.Max(memory.Owed - (1 - pace.Acting), 0) : memory.Owed);
            }

            string Draw(Ruling ruling, double roll)
            {
                var top = variety == 0 || ruling.First == null ? 0 : ruling.Options.Max(option => option.Value);
                if (top == 0) return ruling.First;
                var weights = ruling.Options.ConvertAll(option => Math.Pow(option.Value / top, 1 / variety));
                double total = Total(weights), end = 0;
                for (var place = 0; place < weights.Count; place++)
                    if (roll < (end += weights[place] / total)) return ruling.Options[place].Key;
                return ruling.First;
            }
        }

        sealed class Axis
        {
            public readonly int Cell;
            public readonly bool MayBeAbsent;
            public readonly double[] Edges, Typical;
            public readonly bool[] Taught;
            readonly double span, stepsInOne, least, greatest;

            public Axis(Json json)
            {
                var scale = json["scale"].Numbers;
                Cell = json["cell"].Integer;
                MayBeAbsent = json["may_be_absent"].IsTrue;
                Edges = json["edges"].Numbers;
                Typical = json["typical"].Numbers;
                Taught = json["taught"].Each(each => each.IsTrue);
                span = scale[0];
                stepsInOne = scale[1];
                least = scale[2];
                greatest = scale[3];
            }

            // One number from the neighbours' own, and the ranges in order.
            public Evidence Average(double[] values, double[] weights)
            {
                var kept = Pooled(values, weights);
                var amount = Rounded(kept.All(n => values[n] == values[kept[0]]) ? values[kept[0]]
                    : Mean(kept, values, weights));
                var own = Bin(Edges, amount);
                double[] scores = new double[Taught.Length], played = new double[Taught.Length];
                for (var n = 0; n < values.Length; n++)
                {
                    scores[kept.Contains(n) ? own : Bin(Edges, values[n])] += weights[n];
                    played[Bin(Edges, values[n])] += weights[n];
                }
                var order = Enumerable.Range(0, Taught.Length).OrderBy(code => code != own)
                    .ThenByDescending(code => scores[code]).ThenByDescending(code => played[code])
                    .ThenBy(code => Math.Abs(code - own));
                return new Evidence { Order = order.ToArray(), Scores = scores, Amount = amount };
            }

            // The places of the values to average. Of two ways of playing, only the heavier counts.
            int[] Pooled(double[] values, double[] weights)
            {
                Func<IEnumerable<int>, double> weigh = places => Total(places.Select(n => weights[n]));
                var kept = Enumerable.Range(0, values.Length).Where(n => weights[n] > 0).ToArray();
                while (true)
                {
                    var whole = weigh(kept);
                    var heaviest = kept.GroupBy(n => values[n] + 0.0).OrderByDescending(same => weigh(same))
                        .ThenBy(same => same.Key).First();
                    if (weigh(heaviest) > whole / 2) return heaviest.ToArray();
                    var mean = Mean(kept, values, weights);
                    int[] low = Array.FindAll(kept, n => values[n] < mean), high = kept.Except(low).ToArray();
                    if (low.Length == 0 || high.Length == 0) return kept;
                    double below = Mean(low, values, weights), above = Mean(high, values, weights), gap = above - below;
                    var near = new[] { below / 2 + above / 2, below, above }
                        .Select(centre => weigh(kept.Where(n => Math.Abs(values[n] - centre) <= gap / 4))).ToArray();
                    if (gap < span / 8 || near[0] > 0.6 * Math.Min(near[1], near[2])) return kept;
                    kept = (weigh(low) == weigh(high) ? low[0] == kept[0] : weigh(low) > weigh(high)) ? low : high;
                }
            }

            static double Mean(int[] places, double[] values, double[] weights) =>
                Total(places.Select(n => values[n] * weights[n])) / Total(places.Select(n => weights[n]));

            double Rounded(double number)
            {
                if (Math.Abs(number) >= 1e15) return number;
                var steps = Math.Floor(number * stepsInOne + 0.5);
                if (steps / stepsInOne < least && least <= number) steps++;
                else if (number <= greatest && greatest < steps / stepsInOne) steps--;
                return steps / stepsInOne;
            }
        }

        // Actions. One's text is its cells joined with |, and a cell of held keys has them joined with " + ".

        sealed class Layout
        {
            const string NoKey = "no key", Number = "#";
            static readonly string[] noNumbers =
                { "na", "n/a", "nan", "nan(ind)", "null", "none", "nil", "undefined", "inf", "infinity" };

            sealed class Field
            {
                public object[] Path;
                public bool IsList, IsQuoted;
            }

            readonly Field[] fields;
            readonly Dictionary<string, int> places = new Dictionary<string, int>();
            readonly Setting[] buttons;
            readonly string[] words, fillers;
            readonly string atRest;
            readonly int width;
            readonly int[] keyCells, axisCells, usualCells;
            readonly bool isPlain, isKeySet, keysQuoted, isFlatList, byPosition, anyWord, trims, unpacks;

            public Layout(Json json)
            {
                fields = json["fields"].Each(each => new Field
                {
                    Path = each["path"].Each(step => (object)step.Text ?? step.Integer),
                    IsList = each["is_list"].IsTrue, IsQuoted = each["quoted"].IsTrue,
                });
                for (var place = 0; place < fields.Length; place++)
                    places[string.Concat(fields[place].Path.Select(step => "." + step))] = place;
                buttons = json["buttons"].Each(each => new Setting(each));
                words = json["words"].Texts;
                atRest = json["at_rest"].Text;
                width = json["width"].Integer;
                keyCells = json["key_cells"].Integers;
                usualCells = json["usual_cells"].Integers;
                fillers = json["fillers"].Texts;
                axisCells = json["axis_cells"].Integers;
                isPlain = !json.Exists || json["is_plain"].IsTrue;
                isKeySet = json["is_key_set"].IsTrue;
                keysQuoted = json["keys_quoted"].IsTrue;
                isFlatList = json["is_flat_list"].IsTrue;
                byPosition = json["by_position"].IsTrue;
                anyWord = json["any_word"].IsTrue;
                trims = json["trims"].IsTrue;
                unpacks = json["unpacks"].IsTrue;
            }

            // The text of an action that the game gives, or null. Its parts are matched by name.
            public string Read(object action)
            {
                if (action == null || Plain(action) != null) return ActionText(action);
                if (action is IEnumerable && !ActionParts(action).Any()) return NoKey;
                if (fields.Length == 0) return ActionText(action);
                var leaves = new List<KeyValuePair<string, string>>();
                AddLeaves(leaves, "", action, 0);
                if (leaves.All(leaf => leaf.Value == "")) return null;
                var isFlat = IsList(action) && leaves.All(leaf => leaf.Key.LastIndexOf('.') == 0);
                if ((byPosition || isFlat) && !leaves.Any(leaf => places.ContainsKey(leaf.Key)))
                    return string.Join("|", leaves.Select(leaf => leaf.Value));
                var cells = new List<string>();
                foreach (var leaf in leaves.Where(each => each.Value != "" || places.ContainsKey(each.Key)))
                {
                    var place = Get(places, leaf.Key, Math.Max(cells.Count, fields.Length));
                    while (cells.Count <= place) cells.Add("");
                    cells[place] = leaf.Value;
                }
                return string.Join("|", cells);
            }

            void AddLeaves(List<KeyValuePair<string, string>> leaves, string path, object value, int depth)
            {
                string cell;
                if (value == null || depth > 32 || (depth > 0 && Members.IsEngineObject(value.GetType()))) cell = "";
                else if (Plain(value) != null) cell = ActionText(value) ?? "";
                else if (depth > 0 && IsList(value) && AreKeys(((IEnumerable)value).Cast<object>(), path))
                    cell = Joined(ActionParts(value).Select(key => ActionText(key.Value)).Where(key => key != null));
                else
                {
                    foreach (var part in ActionParts(value))
                        AddLeaves(leaves, path + "." + part.Key, part.Value, depth + 1);
                    return;
                }
                leaves.Add(new KeyValuePair<string, string>(path, cell.Replace('|', '\u00a6')));
            }

            bool AreKeys(IEnumerable<object> items, string path) =>
                places.ContainsKey(path) && fields[places[path]].IsList
                    ? items.All(item => item == null || Plain(item) != null)
                    : !places.ContainsKey(path + ".0") && items.All(item => Plain(item) is string);

            static IEnumerable<Part> ActionParts(object whole)
            {
                if (IsList(whole))
                    return ((IEnumerable)whole).Cast<object>().Select((item, place) => new Part($"{place}", item));
                if (whole is IDictionary || whole is IEnumerable<Part>) return Parts(whole, name => true);
                return Members.Of(whole.GetType())
                    .Select(member => new Part(Members.NameInAction(member), Members.Read(member, whole)));
            }

            // Whether an action is one word with no parts, such as Respawn among sticks and buttons.
            public bool IsWord(string text) => words.Contains(text) || (anyWord && text != NoKey && text != Number
                && text.IndexOf('|') < 0 && "-+\u2212.([{0123456789".IndexOf(text[0]) < 0
                && !new[] { "x=", "p=", "array(", "tensor(" }
                    .Any(start => text.StartsWith(start, StringComparison.OrdinalIgnoreCase))
                && !new[] { "true", "false" }.Contains(text.ToLowerInvariant()));

            public List<string> Cells(string text)
            {
                var cells = text == NoKey ? new List<string>() : text.Split('|').ToList();
                if (unpacks) cells = cells.SelectMany(Unpacked).ToList();
                if (isKeySet) cells = new List<string> { Joined(cells.SelectMany(Keys)) };
                while (cells.Count < width) cells.Add("");
                foreach (var place in keyCells) cells[place] = InOrder(Keys(cells[place]));
                for (var place = 0; place < fillers.Length; place++)
                    if (cells[place] == "") cells[place] = fillers[place];
                return cells;
            }

            // An allowed action that leaves out one of the usual parts allows any value of it.
            public bool Allows(string given, string action)
            {
                if (given == action) return true;
                if (usualCells.Length == 0 || action == null || IsWord(given) || IsWord(action)) return false;
                List<string> cells = Cells(given), own = Cells(action);
                foreach (var place in usualCells)
                    if (cells[place] == "") cells[place] = own[place];
                return cells.SequenceEqual(own);
            }

            static IEnumerable<string> Unpacked(string cell) =>
                (StateReader.VectorIn(cell.Replace('[', '(').Replace(']', ')')) ?? StateReader.RotatorIn(cell))
                    ?.Select(number => ActionText(number) ?? "nan") ?? new[] { cell };

            string Text(List<string> cells)
            {
                var text = string.Join("|", isKeySet ? Keys(cells[0]) : cells.ToArray());
                return text.Trim('|') == "" ? NoKey : trims ? text.TrimEnd('|') : text;
            }

            static string[] Keys(string cell) =>
                cell == "" || cell == NoKey ? new string[0] : cell.Split(new[] { " + " }, StringSplitOptions.None);

            static string Joined(IEnumerable<string> keys) => string.Join(" + ", keys.DefaultIfEmpty(NoKey));

            static string InOrder(IEnumerable<string> keys) =>
                Joined(keys.Distinct().OrderBy(key => key, StringComparer.Ordinal));

            // An action as the output of choices and buttons has it.
            public string WithoutNumbers(string text)
            {
                if (isPlain || IsWord(text)) return text;
                var cells = Cells(text);
                foreach (var place in axisCells)
                {
                    var cell = cells[place];
                    var isWord = cell != "" && char.IsLetter(cell, 0) && !char.IsDigit(cell[cell.Length - 1]);
                    if (!isWord || noNumbers.Contains(cell.ToLowerInvariant())) cells[place] = Number;
                }
                return Text(cells);
            }

            // A whole action, from that of the choices and buttons if there are any, and each axis's number.
            public string Compose(string joined, string[] numbers)
            {
                if (numbers.Length == 0 || (joined != null && IsWord(joined))) return joined;
                var cells = joined == null ? Enumerable.Repeat(Number, width).ToList() : Cells(joined);
                for (var axis = 0; axis < numbers.Length; axis++)
                    if (cells[axisCells[axis]] == Number) cells[axisCells[axis]] = numbers[axis];
                return cells.Contains(null) ? null : Text(cells);
            }

            // The value that a setting's choice or button has in an action. Null for a word.
            public string ValueOf(Setting part, string action)
            {
                if (IsWord(action)) return null;
                var cell = Cells(action)[part.Cell];
                if (part.OffOn.Length == 0) return cell;
                var isOn = part.Key != null ? Keys(cell).Contains(part.Key)
                    : cell.Trim().ToLowerInvariant() == "true" || AsNumber(cell) > 0;
                return isOn ? "true" : "false";
            }

            public string With(Setting part, string value, string action)
            {
                var cells = Cells(IsWord(action) ? atRest : action);
                var isOn = value == "true";
                if (part.Key == null) cells[part.Cell] = part.OffOn.Length == 0 ? value : part.OffOn[isOn ? 1 : 0];
                else
                    cells[part.Cell] = InOrder(Keys(cells[part.Cell]).Where(key => key != part.Key)
                        .Concat(Enumerable.Repeat(part.Key, isOn ? 1 : 0)));
                return WithoutNumbers(Text(cells));
            }

            // With each button written as the player's were, even one that was left out.
            public string Respelled(string action) => IsWord(action) ? action
                : buttons.Aggregate(action, (text, each) => With(each, ValueOf(each, text), text));

            // An action as the game would send it.
            public object Value(string text)
            {
                if (text == null || fields.Length == 0 || IsWord(text)) return text;
                if (isKeySet) return Keys(Cells(text)[0]).Select(key => Typed(key, keysQuoted)).ToList();
                if (fields.All(field => field.Path.Length == 0)) return Typed(text, fields[0].IsQuoted);
                var cells = text == NoKey ? new string[0] : text.Split('|');
                if (cells.Length > fields.Length) return text;
                var root = new Dictionary<object, object>();
                for (var place = 0; place < cells.Length; place++)
                {
                    var field = fields[place];
                    if (cells[place] == "" || field.Path.Length == 0) continue;
                    var holder = root;
                    foreach (var step in field.Path.Take(field.Path.Length - 1))
                    {
                        if (!holder.ContainsKey(step)) holder[step] = new Dictionary<object, object>();
                        holder = holder[step] as Dictionary<object, object> ?? new Dictionary<object, object>();
                    }
                    holder[field.Path.Last()] = !field.IsList ? Typed(cells[place], field.IsQuoted)
                        : Keys(cells[place]).Select(key => Typed(key, field.IsQuoted)).ToList();
                }
                return root.Count == 0 && isFlatList ? new List<object>() : WithLists(root);
            }

            static object WithLists(object value)
            {
                var parts = value as Dictionary<object, object>;
                if (parts == null) return value;
                if (parts.Count == 0 || !parts.Keys.All(key => key is int))
                    return parts.ToDictionary(part => part.Key.ToString(), part => WithLists(part.Value));
                return Enumerable.Range(0, parts.Keys.Cast<int>().Max() + 1)
                    .Select(place => WithLists(Get(parts, (object)place))).ToList();
            }

            // The boolean that a cell spells, or the number if JSON would spell it so. A code such as 01 stays text.
            static object Typed(string cell, bool isQuoted)
            {
                cell = cell.Replace('\u00a6', '|');
                if (isQuoted) return cell;
                var word = cell.Trim().ToLowerInvariant();
                if (word == "true" || word == "false") return word == "true";
                var number = AsNumber(cell);
                if (!(Math.Abs(number) <= double.MaxValue)) return cell;
                var halves = cell.Substring(cell[0] == '-' ? 1 : 0).Split('e', 'E')[0].Split('.');
                var isJson = halves.All(AreDigits) && (halves[0] == "0" || halves[0][0] != '0') && cell == cell.Trim();
                return isJson ? OrMissing(number) : cell;
            }
        }

        // Rules and verdicts.

        // What a text such as fire=true, steer=0.3 or steer>0.5 says.
        sealed class Setting
        {
            public readonly int Cell;
            public readonly string Value, Key, Action;
            public readonly string[] OffOn;
            public readonly double[] Amount, Limit;

            public Setting(Json json)
            {
                Cell = json["cell"].Integer;
                Value = json["value"].Text;
                Key = json["key"].Text;
                Action = json["action"].Text;
                OffOn = json["off_on"].Texts;
                Amount = json["amount"].Numbers;
                Limit = json["limit"].Numbers;
            }
        }

        sealed class Condition
        {
            readonly int feature;
            readonly bool missing, closed, negated;
            readonly double[] range, numbers;
            readonly string[] texts;
            readonly bool[] booleans;

            Condition(Json json)
            {
                feature = json["feature"].Integer;
                missing = json["missing"].IsTrue;
                closed = json["closed"].IsTrue;
                negated = json["negated"].IsTrue;
                range = json["range"].Numbers;
                numbers = json["numbers"].Numbers;
                texts = json["texts"].Texts;
                booleans = json["booleans"].Each(each => each.IsTrue);
            }

            public static Condition[] All(Json json) => json.Each(each => new Condition(each));

            public static bool Hold(Condition[] conditions, object[] state)
            {
                foreach (var condition in conditions)
                    if (!condition.Holds(state[condition.feature])) return false;
                return true;
            }

            bool Holds(object value)
            {
                if (range != null)
                {
                    var number = AsNumber(value);
                    if (double.IsNaN(number)) return missing;
                    return range[0] <= number && (closed ? number <= range[1] : number < range[1]);
                }
                if (value == null) return missing;
                var place = value is string ? Array.IndexOf(texts, (string)value)
                    : value is bool ? Array.IndexOf(booleans, (bool)value) : Array.IndexOf(numbers, (double)value);
                return (place >= 0) != negated;
            }
        }

        sealed class Branch
        {
            public Condition[] When;
            public string Action;
            public Source From;
        }

        sealed class Directive
        {
            public string Bars, Wants, Instead;
            public Condition[] Own, Scope;
            public Condition[][] Unless = { };
            public Branch[] StandIn = { };
            public int[] YieldsTo;

            public static Directive Rule(Json json) => new Directive
            {
                Bars = json["kind"].Text == "never" ? json["action"].Text : null,
                Wants = json["kind"].Text == "always" ? json["action"].Text : null,
                Scope = Condition.All(json["when"]),
            };

            public static Directive Verdict(Json json) => new Directive
            {
                Bars = json["kind"].Text == "reject" ? json["action"].Text : null,
                Wants = json["kind"].Text == "approve" ? json["action"].Text : null,
                Instead = json["instead"].Text,
                Own = Condition.All(json["own"]),
                Scope = Condition.All(json["scope"]),
                Unless = json["unless"].Each(Condition.All),
                StandIn = json["stand_in"].Each(each => new Branch
                {
                    When = Condition.All(each["when"]), Action = each["action"].Text,
                    From = each["named"].IsTrue ? Source.Designer : Source.StandIn,
                }),
                YieldsTo = json["yields_to"].Integers,
            };

            public bool Reaches(object[] state)
            {
                if (!Condition.Hold(Scope, state)) return false;
                foreach (var part in Unless)
                    if (Condition.Hold(part, state)) return false;
                return true;
            }
        }

        struct Speaker
        {
            public Directive Directive;
            public bool IsOwn;
        }

        enum Source { Learner, StandIn, Designer, Struck }

        sealed class Candidate
        {
            public string Action;
            public Source From;
            public double Amount = double.NaN;
            public int NamedBy = -1;
        }

        // What the speakers, and then the game's allowed actions, make of a ranking.
        sealed class Ruling
        {
            public readonly List<Scored> Options = new List<Scored>();
            readonly Candidate first = new Candidate();
            readonly Output output;
            readonly object[] state;
            readonly HashSet<string> barred = new HashSet<string>();
            List<Candidate> candidates;
            int speaking;

            public Ruling(
                Output output, List<Scored> ranked, List<Speaker> speakers, object[] state, HashSet<string> allowed)
            {
                Predicate<string> isAllowed = action => allowed == null || allowed.Contains(action)
                    || allowed.Any(given => output.Layout.Allows(given, action));
                if (speakers.Count == 0)
                {
                    Options = allowed == null ? ranked : ranked.FindAll(each => isAllowed(each.Key));
                    return;
                }
                this.output = output;
                this.state = state;
                candidates = ranked.ConvertAll(each => new Candidate { Action = each.Key });
                for (; speaking < speakers.Count; speaking++) Hear(speakers[speaking]);
                var scores = ranked.ToDictionary(each => each.Key, each => each.Value);
                var taken = new HashSet<string>();
                foreach (var candidate in candidates)
                {
                    var action = candidate.Action;
                    if (candidate.From == Source.Struck || !isAllowed(action) || !taken.Add(action)) continue;
                    if (Options.Count == 0) first = candidate;
                    Options.Add(new Scored(action, Get(scores, action)));
                }
            }

            public string First => Options.Count > 0 ? Options[0].Key : null;
            public Source From => first.From;

            // For an axis: the number that was named, if any, and the place of the speaker that named it.
            public double Amount => first.Amount;
            public int NamedBy => first.NamedBy;

            public bool AlsoOffers(string action) => Options.FindIndex(option => option.Key == action) > 0;

            void Hear(Speaker speaker)
            {
                var directive = speaker.Directive;
                var wanted = directive.Wants ?? (speaker.IsOwn ? directive.Instead : null);
                var setting = Get(output.Settings, directive.Bars ?? directive.Wants);
                if (setting != null && output.Axis == null)
                {
                    if (directive.Bars != null) BarPart(directive, setting);
                    if (wanted != null) SetPart(wanted);
                    return;
                }
                if (directive.Bars != null && setting?.Limit == null)
                {
                    var action = setting?.Action ?? directive.Bars;
                    // An axis's stand-in may give another number in the very range that is barred.
                    barred.Add(action);
                    var replacement = Replacement(
                        directive, other => barred.Contains(other) && (setting == null || other != action));
                    Strike(each => each.Action == action, each => replacement);
                }
                if (wanted == null) return;
                candidates.Insert(0, Named(wanted, Source.Designer));
                barred.Remove(candidates[0].Action);
            }

            Candidate Named(string text, Source from)
            {
                var setting = Get(output.Settings, text);
                return new Candidate
                {
                    Action = setting?.Action ?? text, Amount = setting?.Amount?[0] ?? double.NaN,
                    From = from, NamedBy = speaking,
                };
            }

            // What the designer named may lift an earlier bar. What the stand-in suggests may not.
            Candidate Replacement(Directive directive, Func<string, bool> isBarred)
            {
                var branch = Array.Find(directive.StandIn, each => Condition.Hold(each.When, state));
                var offered = branch == null ? null : Named(branch.Action, branch.From);
                if (offered != null && (offered.From == Source.Designer || !isBarred(offered.Action)))
                    return offered;
                if (directive.StandIn.Length > 0 || directive.Instead == null) return null;
                return Named(directive.Instead, Source.Designer);
            }

            void Strike(Func<Candidate, bool> isBarred, Func<Candidate, Candidate> replace)
            {
                for (var place = candidates.Count - 1; place >= 0; place--)
                {
                    var candidate = candidates[place];
                    if (!isBarred(candidate)) continue;
                    barred.Add(candidate.Action);
                    candidates[place] = new Candidate { Action = candidate.Action, From = Source.Struck };
                    var replacement = replace(candidate);
                    if (replacement != null) candidates.Insert(place + 1, replacement);
                }
            }

            // Each action that has the barred value keeps its other parts.
            void BarPart(Directive directive, Setting part)
            {
                var named = Replacement(directive, action => false);
                Func<Candidate, string> valueIn = each =>
                    each.From == Source.Struck ? null : output.Layout.ValueOf(part, each.Action);
                var other = part.OffOn.Length > 0 ? (part.Value == "true" ? "false" : "true")
                    : candidates.Select(valueIn).FirstOrDefault(value => value != null && value != part.Value);
                Strike(each => valueIn(each) == part.Value, each => named != null
                    ? Changed(each, named.Action, named.From) : other == null ? null
                    : new Candidate { Action = output.Layout.With(part, other, each.Action), From = each.From });
            }

            void SetPart(string wanted) => candidates = candidates
                .Select(each => each.From == Source.Struck ? each : Changed(each, wanted, Source.Designer))
                .Concat(candidates).GroupBy(each => (each.From == Source.Struck ? "-" : "+") + each.Action)
                .Select(same => same.First()).ToList();

            Candidate Changed(Candidate candidate, string named, Source from)
            {
                var part = Get(output.Settings, named);
                var action = part == null ? named : output.Layout.With(part, part.Value, candidate.Action);
                return new Candidate { Action = action, From = from };
            }
        }

        // The draw and the habits.

        static long Stirred(long number)
        {
            const long word = 0xFFFFFFFF;
            number = ((number & word) + 0x6A09E667) & word;
            number = ((number ^ (number >> 15)) * 0x3C6EF373) & word;
            number = ((number ^ (number >> 15)) * 0x510E527F) & word;
            number = ((number ^ (number >> 15)) * 0x5BE0CD19) & word;
            return number ^ (number >> 16);
        }

        static double Total(IEnumerable<double> numbers)
        {
            double total = 0;
            foreach (var number in numbers) total += number;
            return total;
        }

        sealed class FollowUp
        {
            public readonly string Action;
            public readonly string[] Outranks;

            public FollowUp(Json json)
            {
                Action = json["action"].Text;
                Outranks = json["outranks"].Texts;
            }
        }

        sealed class Spur
        {
            public int Feature, Direction;
            public double Bound, Spread;
            public string[] Actions;
        }

        sealed class Pace
        {
            public readonly string Idle;
            public readonly double Acting;
            readonly double mostOwed;
            readonly Dictionary<string, int> lengths;
            readonly Spur[] spurs;

            public Pace(Json json)
            {
                Idle = json["idle"].Text;
                Acting = json["acting"].Number;
                mostOwed = json["most_owed"].Number;
                lengths = json["lengths"].ByName(each => each.Integer);
                spurs = json["spurs"].Each(each => new Spur
                {
                    Feature = each["feature"].Integer, Direction = each["direction"].Integer,
                    Bound = each["bound"].Number, Spread = each["spread"].Number, Actions = each["actions"].Texts,
                });
            }

            // For when waiting is the first option.
            public Memory Keep(Ruling ruling, object[] state, Memory memory)
            {
                Spur keenest = null;
                double most = 0, share = Total(ruling.Options.Skip(1).Select(option => option.Value));
                foreach (var spur in spurs)
                {
                    var excess = spur.Direction * (AsNumber(state[spur.Feature]) - spur.Bound) / spur.Spread;
                    if (!(excess > most)) continue;
                    keenest = spur;
                    most = excess;
                }
                var owed = Math.Min(memory.Owed + (keenest == null ? share : Math.Max(share, Acting)), mostOwed + 1);
                if (memory.Holding > 0 && ruling.AlsoOffers(memory.Previous))
                    return new Memory(memory.Previous, owed - 1, memory.Holding - 1);
                var action = keenest?.Actions.FirstOrDefault(ruling.AlsoOffers)
                    ?? (share > 0 ? ruling.Options[1].Key : null);
                if (action == null || owed <= mostOwed) return new Memory(Idle, owed);
                return new Memory(action, owed - 1, Get(lengths, action, 1) - 1);
            }
        }

        // The learners. A cell is a number, NaN if missing, or else a value's code, -1 if missing.

        // How many of the sorted numbers are at most the cell.
        static int Bin(double[] sorted, double cell)
        {
            int low = 0, high = sorted.Length;
            while (low < high)
            {
                var middle = (low + high) / 2;
                if (cell < sorted[middle]) high = middle;
                else low = middle + 1;
            }
            return low;
        }

        sealed class Evidence
        {
            public int[] Order;
            public double[] Scores;
            public double Amount = double.NaN;
            public Func<int, string, string> Context = (action, name) => null;
        }

        abstract class Model
        {
            protected int Actions;

            public abstract Evidence Weigh(double[] cells);

            public static Model Of(Json json, int actions, Axis axis, double[][] states)
            {
                Model made;
                switch (json["kind"].Text)
                {
                    case "tree": made = new Tree(json); break;
                    case "neighbours": made = new Neighbours(json, axis, states); break;
                    case "bayes": made = new Bayes(json); break;
                    case "network": made = new Network(json); break;
                    default: made = new Vote(json["voters"].Each(each => Of(each, actions, axis, states))); break;
                }
                made.Actions = actions;
                return made;
            }

            protected IEnumerable<int> BestFirst(double[] scores) =>
                Enumerable.Range(0, Actions).OrderByDescending(action => scores[action]);

            protected static int Slot(double[] cuts, double cell) =>
                double.IsNaN(cell) ? -1 : cuts == null ? (int)cell : Bin(cuts, cell);

            protected static double Within(double number, double limit) => Math.Max(-limit, Math.Min(number, limit));
        }

        sealed class Tree : Model
        {
            sealed class Node
            {
                public int Column, Otherwise;
                public double[] Cuts, Scores, Amount;
                public int[] Slots, Children, Ranking;
                public Dictionary<string, string> Contexts;
            }

            readonly Node[] nodes;

            public Tree(Json json)
            {
                nodes = json["nodes"].Each(each => new Node
                {
                    Column = each["column"].Integer, Cuts = each["cuts"].Numbers, Slots = each["slots"].Integers,
                    Children = each["children"].Integers, Otherwise = each["otherwise"].Integer,
                    Ranking = each["ranking"].Integers, Scores = each["scores"].Numbers,
                    Amount = each["amount"].Numbers, Contexts = each["contexts"].ByName(context => context.Text),
                });
            }

            public override Evidence Weigh(double[] cells)
            {
                var node = nodes[0];
                while (node.Column >= 0)
                {
                    var branch = Array.IndexOf(node.Slots, Slot(node.Cuts, cells[node.Column]));
                    var next = branch >= 0 ? node.Children[branch] : node.Otherwise;
                    if (next < 0) break;
                    node = nodes[next];
                }
                var scores = new double[Actions];
                for (var place = 0; place < node.Scores.Length; place++)
                    scores[node.Ranking[place]] = node.Scores[place];
                return new Evidence
                {
                    Order = node.Ranking, Scores = scores, Amount = node.Amount?[0] ?? double.NaN,
                    Context = (action, name) => Get(node.Contexts, name),
                };
            }
        }

        sealed class Bayes : Model
        {
            sealed class Table
            {
                public int Column;
                public double[] Cuts, Terms, Values, Actions;
            }

            readonly Table[] tables;
            readonly double[] prior;
            readonly int most;

            public Bayes(Json json)
            {
                prior = json["prior"].Numbers;
                most = json["most"].Integer;
                tables = json["tables"].Each(each => new Table
                {
                    Column = each["column"].Integer, Cuts = each["cuts"].Numbers, Terms = each["terms"].Numbers,
                    Values = each["values"].Numbers, Actions = each["actions"].Numbers,
                });
            }

            public override Evidence Weigh(double[] cells)
            {
                var totals = (double[])prior.Clone();
                foreach (var table in tables)
                {
                    var cell = cells[table.Column];
                    var slot = Slot(table.Values ?? table.Cuts, cell);
                    if (slot < 0) continue;
                    if (table.Values == null)
                    {
                        for (var action = 0; action < Actions; action++)
                            totals[action] += table.Terms[slot * Actions + action];
                        continue;
                    }
                    var before = totals;
                    totals = Enumerable.Repeat(double.NegativeInfinity, Actions).ToArray();
                    for (var line = slot - 1; line >= 0 && table.Values[line] == cell; line--)
                        totals[(int)table.Actions[line]] = before[(int)table.Actions[line]] + table.Terms[line];
                }
                var order = BestFirst(totals).Where(action => totals[action] > double.NegativeInfinity)
                    .Take(most).ToArray();
                var scores = new double[Actions];
                foreach (var action in order) scores[action] = Math.Exp(totals[action] - totals[order[0]]);
                var total = Total(scores);
                foreach (var action in order) scores[action] /= total;
                return new Evidence { Order = order, Scores = scores };
            }
        }

        sealed class Network : Model
        {
            readonly int[] numbers, gaps, categories, outputs;
            readonly double[][] scales;
            readonly int[][] codes;
            readonly double[] hidden, hiddenBias, output, outputBias;

            public Network(Json json)
            {
                numbers = json["numbers"].Each(each => each["column"].Integer);
                scales = json["numbers"].Each(each => each["scale"].Numbers);
                gaps = json["numbers"].Each(each => each).Where(each => each["has_gaps"].IsTrue)
                    .Select(each => each["column"].Integer).ToArray();
                categories = json["categories"].Each(each => each["column"].Integer);
                codes = json["categories"].Each(each => each["codes"].Integers);
                hidden = json["hidden"].Numbers;
                hiddenBias = json["hidden_bias"].Numbers;
                output = json["output"].Numbers;
                outputBias = json["output_bias"].Numbers;
                outputs = json["outputs"].Integers;
            }

            public override Evidence Weigh(double[] cells)
            {
                var inputs = new List<double>();
                for (var place = 0; place < numbers.Length; place++)
                {
                    var scale = scales[place];
                    var cell = double.IsNaN(cells[numbers[place]]) ? scale[2] : cells[numbers[place]];
                    inputs.Add(scale[1] > 0 ? Within((cell - scale[0]) / scale[1], 4) : 0);
                }
                foreach (var column in gaps) inputs.Add(double.IsNaN(cells[column]) ? 1 : 0);
                for (var place = 0; place < categories.Length; place++)
                    foreach (var code in codes[place]) inputs.Add(cells[categories[place]] == code ? 1 : 0);
                var levels = Layer(Layer(inputs, hidden, hiddenBias), output, outputBias)
                    .ConvertAll(level => Math.Max(level, 1e-12));
                var scores = new double[Actions];
                var total = Total(levels);
                for (var place = 0; place < outputs.Length; place++) scores[outputs[place]] = levels[place] / total;
                return new Evidence
                {
                    Order = outputs.Length == 0 ? outputs : BestFirst(scores).ToArray(), Scores = scores,
                };
            }

            static List<double> Layer(List<double> inputs, double[] weights, double[] bias)
            {
                var levels = new List<double>(bias.Length);
                for (var unit = 0; unit < bias.Length; unit++)
                {
                    double drive = 0;
                    for (var input = 0; input < inputs.Count; input++)
                        drive += inputs[input] * weights[input * bias.Length + unit];
                    levels.Add(0.5 + 0.5 * Math.Tanh(0.5 * (drive + bias[unit])));
                }
                return levels;
            }
        }

        sealed class Neighbours : Model
        {
            // A sum that was taken in another order may be out by far less than this.
            const double Slack = 1 + 1e-9;

            readonly int k;
            readonly bool isPaper;
            readonly Axis axis;
            readonly int[] measured, inOrder, heaviestFirst, roots;
            readonly string[] paperKinds, contextNames;
            readonly double[][] scales;
            readonly double[] stored, mismatch, boost, action, amounts, rank, stretch, context;
            readonly double[] split, first, second, low, high, gaps;
            readonly double[] query, least;
            readonly List<int> near = new List<int>();
            readonly List<double> squares = new List<double>();
            double[] closest;

            public Neighbours(Json json, Axis axis, double[][] states)
            {
                Json measures = json["measures"], index = json["index"];
                this.axis = axis;
                amounts = json["amounts"].Numbers;
                k = json["k"].Integer;
                isPaper = json["distance"].Text == "paper";
                boost = json["boost"].Numbers;
                action = json["action"].Numbers;
                rank = json["rank"].Numbers;
                stretch = json["stretch"].Numbers;
                context = json["context"].Numbers;
                contextNames = json["contexts"].Texts;
                measured = measures.Each(each => each["column"].Integer);
                scales = measures.Each(each => each["scale"].Numbers);
                paperKinds = measures.Each(each => each["as"].Text);
                mismatch = measures.Each(each => isPaper ? 0 : each["mismatch"].Number);
                inOrder = Enumerable.Range(0, measured.Length).ToArray();
                heaviestFirst = inOrder.OrderByDescending(measure => mismatch[measure]).ToArray();
                query = new double[measured.Length];
                least = new double[measured.Length];
                stored = new double[action.Length * measured.Length];
                var described = measures.Each(each => each);
                foreach (var measure in inOrder)
                {
                    var shared = described[measure]["stored"].Integer;
                    var cells = described[measure]["cells"].Numbers
                        ?? Array.ConvertAll(rank, place => Scaled(measure, states[shared][(int)place]));
                    for (var row = 0; row < cells.Length; row++) stored[row * measured.Length + measure] = cells[row];
                }
                roots = index["roots"].Integers;
                split = index["measure"].Numbers;
                first = index["first"].Numbers;
                second = index["second"].Numbers;
                low = index["low"].Numbers;
                high = index["high"].Numbers;
                gaps = index["gaps"].Numbers;
            }

            public override Evidence Weigh(double[] cells)
            {
                near.Clear();
                squares.Clear();
                closest = Enumerable.Repeat(double.PositiveInfinity, Actions).ToArray();
                foreach (var measure in inOrder) query[measure] = Scaled(measure, cells[measured[measure]]);
                if (isPaper)
                    for (var row = 0; row < action.Length; row++) Offer(row, PaperSquare(row));
                for (var own = 0; own < roots.Length; own++) Search(roots[own], own, 0);

                var votes = near.Select(VoteOf).ToArray();
                var total = Total(votes);
                votes = Array.ConvertAll(votes, vote => vote / total);
                var evidence = axis?.Average(near.Select(row => amounts[row]).ToArray(), votes) ?? Count(votes);
                evidence.Context = (own, name) => Commonest(own);
                return evidence;
            }

            Evidence Count(double[] votes)
            {
                var scores = new double[Actions];
                for (var place = 0; place < votes.Length; place++) scores[(int)action[near[place]]] += votes[place];
                var found = near.Select(row => (int)action[row]).Distinct().ToList();
                var order = found.OrderByDescending(own => scores[own]).ToList();
                if (!isPaper) order.AddRange(Enumerable.Range(0, Actions).Except(found).OrderBy(own => closest[own]));
                return new Evidence { Order = order.ToArray(), Scores = scores };
            }

            double Scaled(int measure, double cell)
            {
                var scale = scales[measure];
                if (scale == null || double.IsNaN(cell)) return cell;
                return Within((cell - scale[0]) / scale[1], 1000) * scale[2];
            }

            double VoteOf(int row, int place)
            {
                if (isPaper) return place == 0 ? 1 : 0;
                var closeness = squares[place] == 0 ? 1 : Math.Sqrt(squares[0]) / Math.Sqrt(squares[place]);
                return closeness * boost[(int)action[row]];
            }

            string Commonest(int own) => contextNames.Length == 0 ? null : near
                .Where(row => action[row] == own && context[row] >= 0).GroupBy(row => (int)context[row])
                .OrderByDescending(same => same.Count()).ThenBy(same => same.Key)
                .Select(same => contextNames[same.Key]).FirstOrDefault();

            // A pair beyond this is no neighbour, and is not its action's closest.
            double Bound(int own) =>
                near.Count < k ? double.PositiveInfinity : Math.Max(squares[k - 1], closest[own]) * Slack;

            void Search(int node, int own, double floor)
            {
                if (floor > Bound(own)) return;
                int measure = (int)split[node], one = (int)first[node], other = (int)second[node];
                if (measure < 0)
                {
                    for (var row = one; row < other; row++)
                    {
                        var bound = Bound(own);
                        if (!(Square(row, heaviestFirst, bound) <= bound)) continue;
                        var square = Square(row, inOrder, double.PositiveInfinity);
                        closest[own] = Math.Min(closest[own], square);
                        Offer(row, square);
                    }
                    return;
                }
                double before = least[measure], ones = LeastTerm(one, measure), others = LeastTerm(other, measure);
                least[measure] = Math.Min(ones, others);
                Search(ones <= others ? one : other, own, floor + (least[measure] - before));
                least[measure] = Math.Max(ones, others);
                Search(ones <= others ? other : one, own, floor + (least[measure] - before));
                least[measure] = before;
            }

            double LeastTerm(int node, int measure)
            {
                var cell = query[measure];
                if (double.IsNaN(cell)) return gaps[node] > 0 ? 0 : mismatch[measure];
                var gap = cell < low[node] ? low[node] - cell : cell > high[node] ? cell - high[node] : 0;
                if (scales[measure] == null) return gap > 0 ? mismatch[measure] : 0;
                return gaps[node] > 0 ? Math.Min(gap * gap, mismatch[measure]) : gap * gap;
            }

            double Square(int row, int[] order, double bound)
            {
                double total = 0;
                foreach (var measure in order)
                {
                    double cell = stored[row * order.Length + measure], gap = cell - query[measure];
                    if (double.IsNaN(gap))
                        total += double.IsNaN(cell) == double.IsNaN(query[measure]) ? 0 : mismatch[measure];
                    else total += scales[measure] != null ? gap * gap : gap != 0 ? mismatch[measure] : 0;
                    if (total > bound) break;
                }
                return total;
            }

            double PaperSquare(int row)
            {
                double largest = double.NegativeInfinity, total = 0;
                var start = row * inOrder.Length;
                foreach (var measure in inOrder)
                {
                    var cell = stored[start + measure];
                    largest = Math.Max(largest, AreNumbers(measure, cell) ? Math.Max(cell, query[measure]) : 0);
                }
                foreach (var measure in inOrder)
                {
                    double cell = stored[start + measure], gap = (cell - query[measure]) / (largest == 0 ? 1 : largest);
                    var isSame = cell == query[measure] || (double.IsNaN(cell) && double.IsNaN(query[measure]));
                    total += (AreNumbers(measure, cell) ? Math.Min(gap * gap, 1e300) : isSame ? 0 : 1) / inOrder.Length;
                }
                return total;
            }

            bool AreNumbers(int measure, double cell) => paperKinds[measure] == "number"
                ? Math.Abs(cell) <= double.MaxValue && Math.Abs(query[measure]) <= double.MaxValue
                : paperKinds[measure] == "position" && cell >= 0 && query[measure] >= 0;

            void Offer(int row, double square)
            {
                var place = near.Count;
                while (place > 0 && square < squares[place - 1]) place--;
                while (place > 0 && square == squares[place - 1] && rank[row] < rank[near[place - 1]]) place--;
                if (place == k) return;
                // It takes the place of its own stretch's pair, or else of the last.
                var leaving = 0;
                while (leaving < near.Count && stretch[near[leaving]] != stretch[row]) leaving++;
                if (leaving < place) return;
                if (leaving == k) leaving--;
                if (leaving < near.Count)
                {
                    near.RemoveAt(leaving);
                    squares.RemoveAt(leaving);
                }
                near.Insert(place, row);
                squares.Insert(place, square);
            }
        }

        sealed class Vote : Model
        {
            readonly Model[] voters;

            public Vote(Model[] voters) { this.voters = voters; }

            public override Evidence Weigh(double[] cells)
            {
                var votes = Array.ConvertAll(voters, voter => voter.Weigh(cells));
                var sums = new double[Actions];
                foreach (var vote in votes)
                    for (var action = 0; action < Actions; action++) sums[action] += vote.Scores[action];
                var total = Math.Max(Total(sums), 1e-9);
                var scores = Array.ConvertAll(sums, sum => ToNinePlaces(sum / total));
                return new Evidence
                {
                    Order = BestFirst(scores).ToArray(),
                    Scores = scores,
                    Context = (action, name) => votes
                        .OrderByDescending(vote => vote.Order.Length > 0 && vote.Order[0] == action)
                        .ThenByDescending(vote => vote.Scores[action]).First().Context(action, name),
                };
            }
        }

        // Values. One is a double, a bool, a string, or null if it is missing.

        static object OrMissing(double number) => double.IsNaN(number) ? null : (object)(number == 0 ? 0 : number);

        static double AsNumber(object value) =>
            value is double ? (double)value : value is bool ? ((bool)value ? 1 : 0) : value == null ? double.NaN
                : NumberIn((string)value) ?? double.NaN;

        sealed class Kind
        {
            static readonly string[] quoted = { "n/a", "N/A", "NaN", "nan", "?", "undefined" };
            readonly string name;
            readonly Dictionary<string, int> codes = new Dictionary<string, int>();
            readonly Dictionary<double, string> byNumber, bySpelling;
            readonly Dictionary<string, string> byWord;

            public Kind(Json json)
            {
                name = json["kind"].Text;
                foreach (var value in json["values"].Texts) codes.Add(value, codes.Count);
                byNumber = json["by_number"].ByNumber(each => each.Text);
                bySpelling = json["by_spelling"].ByNumber(each => each.Text);
                byWord = json["by_word"].ByName(each => each.Text);
            }

            // As a host takes a value in.
            public object Admit(object value)
            {
                var text = value as string;
                if (text != null && name == "category") return text;
                if (text != null && name == "any")
                {
                    if (text == "Infinity" || text == "-Infinity") return AsNumber(text);
                    return quoted.Contains(text) ? null : text;
                }
                value = Convert(value);
                return name == "boolean" && !(value is bool) ? null : value;
            }

            public object Convert(object value)
            {
                if (value == null || name == "any") return value;
                if (name == "number") return value is double ? value : OrMissing(AsNumber(value));
                if (name == "boolean")
                {
                    if (value is bool) return value;
                    var word = (value as string)?.Trim().ToLowerInvariant();
                    if (value.Equals(1.0) || value.Equals("1") || word == "true") return true;
                    if (value.Equals(0.0) || value.Equals("0") || word == "false") return false;
                }
                if (value is double) return Get(byNumber, (double)value) ?? value;
                var text = value as string ?? ((bool)value ? "true" : "false");
                if (codes.ContainsKey(text)) return text;
                var number = OrMissing(AsNumber(text));
                return (number == null ? Get(byWord, text.ToLowerInvariant()) : Get(bySpelling, (double)number))
                    ?? text;
            }

            public double Cell(object value)
            {
                if (name == "number") return AsNumber(value);
                value = Convert(value);
                return value == null ? -1 : value is bool ? AsNumber(value) : Get(codes, value as string, codes.Count);
            }
        }

        sealed class Feature
        {
            public readonly string Name, SentName, Derived;
            public readonly string[] Merged;
            public readonly int[] Of;
            public readonly double[] Weights;
            public readonly int Back;
            readonly Kind sentAs, readAs;

            public Feature(Json json)
            {
                Name = json["name"].Text;
                SentName = json["sent_name"].Text;
                Merged = json["merged"].Texts;
                Derived = json["derived"].Text;
                Of = json["of"].Integers;
                if (Derived == "sum") Weights = json["weights"].Numbers;
                if (Derived == "difference") Weights = new[] { 1.0, -1.0 };
                Back = json["back"].Integer;
                sentAs = new Kind(json["sent_as"]);
                readAs = json["read_as"].Exists ? new Kind(json["read_as"]) : sentAs;
            }

            public object Take(object sent) => readAs.Convert(sentAs.Admit(sent));
        }

        sealed class Column
        {
            public int Feature;
            public Kind Kind;
        }

        static double? NumberIn(string text)
        {
            text = text.Trim().Replace("\u2212", "-").Replace("\u221E", "inf").ToLowerInvariant();
            var sign = text.Length > 0 && text[0] == '-' ? -1 : 1;
            var parts = Unsigned(text).Split('e');
            if (parts.Length == 1 && (parts[0] == "inf" || parts[0] == "infinity"))
                return sign * double.PositiveInfinity;
            if (parts.Length == 1 && parts[0] == "nan") return double.NaN;
            var point = parts[0].IndexOf('.');
            string digits = point < 0 ? parts[0] : parts[0].Remove(point, 1);
            var power = parts.Length > 1 ? Unsigned(parts[1]) : "0";
            if (parts.Length > 2 || !AreDigits(digits) || !AreDigits(power)) return null;
            var exponent = power.Aggregate(0, (sum, digit) => Math.Min(sum * 10 + digit - '0', 100000000));
            if (parts.Length > 1 && parts[1][0] == '-') exponent = -exponent;
            return sign * Nearest(digits.TrimStart('0'), exponent - (point < 0 ? 0 : digits.Length - point));
        }

        static string Unsigned(string text) =>
            text.Length > 0 && (text[0] == '-' || text[0] == '+') ? text.Substring(1) : text;

        static bool AreDigits(string text)
        {
            foreach (var letter in text)
                if (letter < '0' || letter > '9') return false;
            return text.Length > 0;
        }

        // The double nearest to the digits times a power of ten. Before .NET Core 3, double.Parse can miss it.
        static double Nearest(string digits, int exponent)
        {
            if (digits.Length == 0 || digits.Length + exponent < -330) return 0;
            if (digits.Length + exponent > 310) return double.PositiveInfinity;
            if (digits.Length <= 15 && Math.Abs(exponent) <= 22)
            {
                double whole = long.Parse(digits, invariant), power = 1;
                for (var step = Math.Abs(exponent); step > 0; step--) power *= 10;
                return exponent < 0 ? whole / power : whole * power;
            }
            // A long number in bytes, the lowest first, with enough of them below the point to divide into.
            var bytes = new List<int>();
            foreach (var digit in digits + new string('0', Math.Max(exponent, 0)))
            {
                var carry = digit - '0';
                for (var place = 0; place < bytes.Count || carry > 0; place++, carry >>= 8)
                {
                    if (place == bytes.Count) bytes.Add(0);
                    bytes[place] = (carry += bytes[place] * 10) & 255;
                }
            }
            int below = 9 + Math.Max(-exponent, 0) / 2, lost = 0;
            bytes.InsertRange(0, new int[below]);
            for (var step = exponent; step < 0; step++)
            {
                var rest = 0;
                for (var place = bytes.Count - 1; place >= 0; place--, rest %= 10)
                    bytes[place] = (rest = rest * 256 + bytes[place]) / 10;
                lost |= rest;
            }
            long top = 0;
            var bit = bytes.Count * 8;
            while (top < 1L << 60 && bit-- > 0) top = top * 2 + ((bytes[bit / 8] >> (bit % 8)) & 1);
            for (var lower = 0; lower < bit; lower++) lost |= (bytes[lower / 8] >> (lower % 8)) & 1;
            var shift = bit - below * 8;
            return (lost == 0 ? top : top | 1) * Math.Pow(2, shift / 2) * Math.Pow(2, shift - shift / 2);
        }

        // States, read as the client sends them and as a host flattens them.

        sealed class StateReader
        {
            readonly Feature[] features;
            readonly Dictionary<string, int> places = new Dictionary<string, int>();
            readonly HashSet<string> wanted = new HashSet<string>();
            readonly List<object> parents = new List<object>();
            readonly string[] lists;
            readonly int[] lengths, ranks;

            public StateReader(Feature[] features, string[] lists)
            {
                this.features = features;
                this.lists = lists;
                lengths = new int[lists.Length];
                for (var place = 0; place < features.Length; place++)
                    if (features[place].Derived == null)
                    {
                        places[features[place].Name] = places[features[place].SentName] = place;
                        foreach (var name in features[place].Merged) places[name] = place;
                    }
                ranks = new int[features.Length];
                foreach (var name in places.Keys)
                    for (var end = 0; end <= name.Length; end++)
                        if (end == name.Length || name[end] == '.') wanted.Add(name.Substring(0, end));
            }

            public object[] Read(object state)
            {
                if (state == null || Plain(state) != null)
                    throw new ArgumentException(
                        "A state is a dictionary or an object, such as new { health = 80 }.", nameof(state));
                var values = new object[features.Length];
                parents.Clear();
                Array.Clear(lengths, 0, lengths.Length);
                for (var place = 0; place < ranks.Length; place++) ranks[place] = int.MaxValue;
                if (IsList(state)) Put(values, "state", state);
                else PutParts(values, "", state);
                for (var list = 0; list < lists.Length; list++) Put(values, lists[list] + ".length", lengths[list]);
                return values;
            }

            void Put(object[] values, string name, object value)
            {
                if (value == null) return;
                var plain = Plain(value);
                var vector = plain is string ? VectorIn((string)plain) : null;
                var angles = plain is string ? RotatorIn((string)plain) : null;
                int place;
                if (vector != null) PutParts(values, name + ".", vector);
                else if (angles != null)
                {
                    Put(values, name + ".pitch", angles[0]);
                    Put(values, name + ".yaw", angles[1]);
                    Put(values, name + ".roll", angles[2]);
                }
                else if (plain == null)
                {
                    if (!Members.IsEngineObject(value.GetType())
                        && !parents.Exists(parent => ReferenceEquals(parent, value)))
                        PutParts(values, name + ".", value);
                }
                else if (!plain.Equals("") && !plain.Equals(double.NaN) && places.TryGetValue(Numbered(name), out place))
                {
                    // A feature's own name comes before those that were merged into it.
                    var merged = features[place].Merged;
                    var rank = merged.Length == 0 ? -1 : Array.IndexOf(merged, Numbered(name));
                    if (rank > ranks[place]) return;
                    ranks[place] = rank;
                    values[place] = features[place].Take(plain);
                }
            }

            // An item of a list whose length varies goes by its place, even where it came as x, y, z or w. This counts it.
            string Numbered(string name)
            {
                var dot = lists.Length == 0 ? -1 : name.LastIndexOf('.');
                var list = dot < 0 ? -1 : Array.IndexOf(lists, name.Substring(0, dot));
                if (list < 0) return name;
                var key = name.Substring(dot + 1);
                int place;
                if (!int.TryParse(key, NumberStyles.None, invariant, out place))
                    place = key.Length == 1 ? "xyzw".IndexOf(key[0]) : -1;
                if (place < 0) return name;
                lengths[list] = Math.Max(lengths[list], place + 1);
                return lists[list] + "." + place.ToString(invariant);
            }

            void PutParts(object[] values, string stem, object whole)
            {
                parents.Add(whole);
                var isList = lists.Length > 0 && stem != "" && lists.Contains(stem.Substring(0, stem.Length - 1));
                foreach (var part in Parts(whole, key => isList || wanted.Contains(stem + key)))
                    Put(values, stem + part.Key, part.Value);
                parents.RemoveAt(parents.Count - 1);
            }

            // The numbers of "(1, 2)", "X=1 Y=2 Z=3" or "(X=1,Y=2,Z=3)".
            public static double?[] VectorIn(string text)
            {
                if (text.IndexOf('=') >= 0) return MembersIn(text, "x y", "x y z", "x y w", "x y z w");
                var isBracketed = text.Length > 2 && text[0] == '(' && text[text.Length - 1] == ')';
                return isBracketed ? AllNumbers(text.Substring(1, text.Length - 2).Split(',')) : null;
            }

            // The angles of "P=1 Y=2 R=3" or "(Pitch=1,Yaw=2,Roll=3)".
            public static double?[] RotatorIn(string text) =>
                text.IndexOf('=') >= 0 ? MembersIn(text, "p y r", "pitch yaw roll") : null;

            static double?[] MembersIn(string text, params string[] layouts)
            {
                if (text[0] == '(' && text[text.Length - 1] == ')') text = text.Substring(1, text.Length - 2);
                else if ("XxPp".IndexOf(text[0]) < 0) return null;
                var members = text.ToLowerInvariant().Split(new[] { ' ', ',' }, StringSplitOptions.RemoveEmptyEntries)
                    .Select(member => member.Split('=')).ToArray();
                var names = string.Join(" ", members.Select(member => member.Length == 2 ? member[0] : "?").ToArray());
                return layouts.Contains(names) ? AllNumbers(Array.ConvertAll(members, member => member[1])) : null;
            }

            static double?[] AllNumbers(string[] parts)
            {
                var numbers = Array.ConvertAll(parts, NumberIn);
                return numbers.Length > 1 && numbers.All(number => number != null) ? numbers : null;
            }
        }

        // A double, a bool or a string, or null for what has parts.
        static object Plain(object value)
        {
            if (value == null || value is double || value is bool || value is string) return value;
            if (value is Enum || value is char || value is Guid) return value.ToString();
            // Widening 0.7f would give 0.699999988, which is on the other side of a threshold at 0.7.
            if (value is float) return NumberIn(((float)value).ToString("R", invariant));
            if (value is decimal) return NumberIn(((decimal)value).ToString(invariant));
            if (value is IntPtr || value is UIntPtr) return double.NaN;
            if (value is TimeSpan) return ((TimeSpan)value).TotalSeconds;
            if (value is DateTime) return ((DateTime)value).ToString("o", invariant);
            return value.GetType().IsPrimitive ? (object)Convert.ToDouble(value, invariant) : null;
        }

        static bool IsList(object value) =>
            value is IEnumerable && !(value is IDictionary || value is IEnumerable<Part>
                || Members.IsEngineObject(value.GetType()));

        static IEnumerable<Part> Parts(object whole, Func<string, bool> isWanted)
        {
            IEnumerable<Part> parts;
            if (whole is IEnumerable<Part>) parts = (IEnumerable<Part>)whole;
            else if (whole is IDictionary)
                parts = ((IDictionary)whole).Keys.Cast<object>()
                    .Select(key => new Part(Convert.ToString(key, invariant), ((IDictionary)whole)[key]));
            else if (IsList(whole))
            {
                var items = ((IEnumerable)whole).Cast<object>().ToList();
                var isVector = items.Count >= 2 && items.Count <= 4 && items.All(item => item == null
                    || Plain(item) is double);
                parts = items.Select((item, place) => new Part(isVector ? "xyzw".Substring(place, 1)
                    : place.ToString(invariant), item));
            }
            else
                return Members.Of(whole.GetType()).Where(member => isWanted(member.Name))
                    .Select(member => new Part(member.Name, Members.Read(member, whole)));
            return parts.Where(part => isWanted(part.Key));
        }

        static string ActionText(object action, int depth = 0)
        {
            if (action == null || depth > 32) return null;
            var plain = Plain(action);
            if (plain is string) return string.IsNullOrWhiteSpace((string)plain) ? null : (string)plain;
            if (plain is bool) return (bool)plain ? "true" : "false";
            if (plain is double)
            {
                var number = (double)plain;
                if (number == Math.Floor(number) && Math.Abs(number) < 1e16) return ((long)number).ToString(invariant);
                if (double.IsNaN(number)) return null;
                var spellings = new[] { "G15", "G16", "G17" }.Select(format => number.ToString(format, invariant));
                return (spellings.FirstOrDefault(text => NumberIn(text) == number) ?? number.ToString("R", invariant))
                    .ToLowerInvariant();
            }
            if (Members.IsEngineObject(action.GetType()))
                throw new ArgumentException(
                    $"A {action.GetType().Name} cannot name an agent or an action. Give text, a number or an enum.");
            var texts = Parts(action, name => true).Select(part => ActionText(part.Value, depth + 1)).ToArray();
            return texts.Any(text => text != null) ? string.Join("|", texts) : null;
        }

        // An axis's number in an action's text, or null for none.
        static string AmountText(double amount)
        {
            var text = ActionText(amount);
            return text?.Contains("e-") == true ? amount.ToString("F15", invariant).TrimEnd('0').TrimEnd('.') : text;
        }

        // An action's value as the game's own types.
        internal static class TypedValues
        {
            public static T Get<T>(object value, string part, T otherwise)
            {
                var found = Converted(At(value, part), typeof(T));
                return found is T ? (T)found : otherwise;
            }

            // A name may have dots of its own.
            static object At(object value, string path)
            {
                if (string.IsNullOrEmpty(path)) return value;
                var whole = Member(value, path, -1);
                for (var dot = path.IndexOf('.'); whole == null && dot >= 0; dot = path.IndexOf('.', dot + 1))
                    whole = At(Member(value, path.Substring(0, dot), -1), path.Substring(dot + 1));
                return whole;
            }

            static object Member(object value, string name, int place)
            {
                var items = value as List<object>;
                if (items != null && (place >= 0 || int.TryParse(name, out place)))
                    return items.ElementAtOrDefault(place);
                return (value as Dictionary<string, object>)?
                    .Where(each => string.Equals(each.Key, name, StringComparison.OrdinalIgnoreCase))
                    .OrderBy(each => each.Key != name).FirstOrDefault().Value;
            }

            // Null if the value cannot be of that type.
            static object Converted(object value, Type type)
            {
                type = Nullable.GetUnderlyingType(type) ?? type;
                if (value == null || type.IsInstanceOfType(value)) return value;
                var hasParts = value is List<object> || value is Dictionary<string, object>;
                if (typeof(IConvertible).IsAssignableFrom(type)) return hasParts ? null : Single(value, type);
                if (!hasParts) return null;
                if (!typeof(IEnumerable).IsAssignableFrom(type)) return WithMembers(value, type);
                var itemType = type.GetElementType() ?? type.GetGenericArguments().FirstOrDefault() ?? typeof(object);
                var items = (value as List<object> ?? ((Dictionary<string, object>)value).Values.ToList())
                    .ConvertAll(item => Converted(item, itemType));
                var array = Array.CreateInstance(itemType, items.Count);
                for (var place = 0; place < items.Count; place++) array.SetValue(items[place], place);
                if (type.IsInstanceOfType(array)) return array;
                return type.GetConstructor(new[] { array.GetType() })?.Invoke(new object[] { array });
            }

            static object Single(object value, Type type)
            {
                try
                {
                    return type.IsEnum ? Enum.Parse(type, Convert.ToString(value, invariant), true)
                        : Convert.ChangeType(value, type, invariant);
                }
                catch (Exception error) when (error is FormatException || error is ArgumentException
                    || error is OverflowException || error is InvalidCastException)
                {
                    return null;
                }
            }

            // By name in any letter case, or from a list in order.
            static object WithMembers(object value, Type type)
            {
                if (type.IsAbstract || (type.IsClass && type.GetConstructor(Type.EmptyTypes) == null)) return null;
                var made = Activator.CreateInstance(type);
                var members = Members.Of(type);
                for (var place = 0; place < members.Length; place++)
                {
                    var field = members[place] as FieldInfo;
                    var property = members[place] as PropertyInfo;
                    var own = Member(value, members[place].Name, place);
                    if ((own = Converted(own, field?.FieldType ?? property.PropertyType)) == null) continue;
                    if (field != null) field.SetValue(made, own);
                    else if (property.CanWrite) property.SetValue(made, own, null);
                }
                return made;
            }
        }

        // The parts of an object that the client puts in a state.
        static class Members
        {
            static readonly string[] engines = { "UnityEngine", "Godot" };
            static readonly string[] libraries = { "System", "Microsoft", "Unity.Mathematics" };
            static readonly Dictionary<Type, MemberInfo[]> known = new Dictionary<Type, MemberInfo[]>();

            public static MemberInfo[] Of(Type type)
            {
                lock (known) return Get(known, type) ?? (known[type] = Find(type));
            }

            public static bool IsEngineObject(Type type) =>
                type != null && type.IsClass && !type.IsArray && (IsFrom(engines, type)
                    || IsEngineObject(type.BaseType));

            // In an action, a library's vector has the parts x, y, z and w, whichever way it spells them.
            public static string NameInAction(MemberInfo member) =>
                member.Name.Length > 1 || IsTheGames(member.DeclaringType) ? member.Name
                    : member.Name.ToLowerInvariant();

            // A getter that throws counts as missing, as it did for the client.
            public static object Read(MemberInfo member, object owner)
            {
                if (member is FieldInfo) return ((FieldInfo)member).GetValue(owner);
                try { return ((PropertyInfo)member).GetValue(owner, null); }
                catch (TargetInvocationException) { return null; }
            }

            static MemberInfo[] Find(Type type)
            {
                const BindingFlags visible = BindingFlags.Public | BindingFlags.Instance;
                var fields = type.GetFields(visible).Where(IsWanted).ToList();
                var properties = type.GetProperties(visible).Where(property =>
                    property.GetGetMethod() != null && property.GetIndexParameters().Length == 0 && IsWanted(property)
                    && !(type.IsValueType && property.PropertyType == type)
                    && (IsTheGames(type) || (fields.Count == 0 && property.CanWrite)));
                return fields.Cast<MemberInfo>().Concat(properties.Cast<MemberInfo>())
                    .GroupBy(member => member.Name).Select(sameName => sameName.First()).ToArray();
            }

            // MimicIgnore goes by its name, since it is the client that declares it.
            static bool IsWanted(MemberInfo member) =>
                (member.DeclaringType.IsValueType || IsTheGames(member.DeclaringType))
                && !Attribute.GetCustomAttributes(member).Any(mark => mark is ObsoleteAttribute
                    || mark.GetType().Name == "MimicIgnoreAttribute");

            static bool IsTheGames(Type type) => !IsFrom(engines, type) && !IsFrom(libraries, type);

            static bool IsFrom(string[] roots, Type type)
            {
                var name = type.Namespace ?? "";
                foreach (var root in roots)
                    if (name.StartsWith(root, StringComparison.Ordinal) && (name.Length == root.Length
                        || name[root.Length] == '.'))
                        return true;
                return false;
            }
        }

        // The file. A member that is absent reads as null, false, -1 or an empty list.

        struct Json
        {
            public object Value;

            public Json this[string name] =>
                Value is Dictionary<string, Json> ? Get((Dictionary<string, Json>)Value, name) : new Json();

            public bool Exists => Value != null;
            public bool IsTrue => true.Equals(Value);
            public string Text => Value as string;
            public int Integer => Value is double ? (int)(double)Value : -1;
            public string[] Texts => Each(each => each.Text);
            public int[] Integers => Each(each => each.Integer);
            public double Number => Numbers[0];

            public double[] Numbers
            {
                get
                {
                    if (!Exists) return null;
                    var bytes = Convert.FromBase64String(Text ?? this["codes"].Text);
                    var levels = this["levels"].Numbers;
                    var width = levels == null ? 8 : levels.Length > 256 ? 2 : 1;
                    var numbers = new double[bytes.Length / width];
                    for (var place = 0; place < numbers.Length; place++)
                    {
                        long bits = 0;
                        for (var part = 0; part < width; part++)
                            bits |= (long)bytes[place * width + part] << (8 * part);
                        numbers[place] = levels == null ? BitConverter.Int64BitsToDouble(bits) : levels[bits];
                    }
                    return numbers;
                }
            }

            public T[] Each<T>(Func<Json, T> read) => Exists ? ((List<Json>)Value).Select(read).ToArray() : new T[0];

            public Dictionary<string, T> ByName<T>(Func<Json, T> read) =>
                Exists ? ((Dictionary<string, Json>)Value).ToDictionary(each => each.Key, each => read(each.Value))
                    : new Dictionary<string, T>();

            public Dictionary<double, T> ByNumber<T>(Func<Json, T> read)
            {
                var values = this["values"].Each(read);
                var keys = this["keys"].Numbers;
                return Enumerable.Range(0, values.Length).ToDictionary(place => keys[place], place => values[place]);
            }
        }

        sealed class JsonReader
        {
            const int MaxDepth = 64;
            readonly string text;
            int position;

            public JsonReader(string text) { this.text = text; }

            public Json ReadAll()
            {
                var whole = Read(0);
                Skip(' ');
                if (position < text.Length) throw Fault();
                return whole;
            }

            FormatException Fault() => new FormatException(position >= text.Length ? "its JSON ends too soon"
                : $"its JSON goes wrong on line {text.Take(position).Count(letter => letter == '\n') + 1}");

            bool Skip(char expected)
            {
                while (position < text.Length && char.IsWhiteSpace(text[position])) position++;
                if (position == text.Length || text[position] != expected) return false;
                position++;
                return true;
            }

            void Expect(char expected)
            {
                if (!Skip(expected)) throw Fault();
            }

            Json Read(int depth)
            {
                if (depth > MaxDepth) throw Fault();
                if (Skip('"')) return new Json { Value = ReadRestOfText() };
                if (Skip('['))
                {
                    var items = new List<Json>();
                    while (!Skip(']'))
                    {
                        if (items.Count > 0) Expect(',');
                        items.Add(Read(depth + 1));
                    }
                    return new Json { Value = items };
                }
                if (Skip('{'))
                {
                    var members = new Dictionary<string, Json>();
                    while (!Skip('}'))
                    {
                        if (members.Count > 0) Expect(',');
                        Expect('"');
                        var name = ReadRestOfText();
                        Expect(':');
                        members[name] = Read(depth + 1);
                    }
                    return new Json { Value = members };
                }
                var start = position;
                while (position < text.Length && ",]} \t\r\n".IndexOf(text[position]) < 0) position++;
                var word = text.Substring(start, position - start);
                var value = word == "true" || word == "false" ? (object)(word == "true") : NumberIn(word);
                if (value == null && word != "null") throw Fault();
                return new Json { Value = value };
            }

            char Next()
            {
                if (position == text.Length) throw Fault();
                return text[position++];
            }

            string ReadRestOfText()
            {
                var read = new StringBuilder();
                for (var letter = Next(); letter != '"'; letter = Next())
                    read.Append(letter == '\\' ? ReadEscape() : letter);
                return read.ToString();
            }

            char ReadEscape()
            {
                var letter = Next();
                var code = "\"\\/bfnrt".IndexOf(letter);
                if (code >= 0) return "\"\\/\b\f\n\r\t"[code];
                var digits = $"{Next()}{Next()}{Next()}{Next()}";
                if (letter != 'u' || !int.TryParse(digits, NumberStyles.HexNumber, invariant, out code))
                    throw Fault();
                return (char)code;
            }
        }
    }
}

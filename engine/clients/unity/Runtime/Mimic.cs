// The game's side of Mimic, for Unity and plain .NET. Copy this one file into the game.
// Calls put a line in a buffer and return. A background thread connects, sends, and resends what Mimic has not
// acknowledged.

using System;
using System.Collections;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Reflection;
using System.Text;
using System.Threading;

namespace Mimic
{
    using Fields = Dictionary<string, object>;

    /// <summary>Keeps a public field or property out of the state.</summary>
    [AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
    public sealed class MimicIgnoreAttribute : Attribute { }

    public abstract class Reply
    {
        readonly ManualResetEventSlim arrived = new ManualResetEventSlim();
        internal Action Callback;

        public bool Done => arrived.IsSet;

        /// <summary>Why there is no result, or null.</summary>
        public string Reason { get; private set; }

        /// <summary>Blocks until Done, and returns Done. For scripts and turn-based games.</summary>
        public bool Wait(double seconds) => arrived.Wait(Clock.Milliseconds(seconds));

        internal virtual void Fill(Fields reply)
        {
            Reason = reply.Text("reason");
            arrived.Set();
        }
    }

    /// <summary>What the companion should do. Once Done, it has an Action, or else a Reason for having none.</summary>
    public sealed class Answer : Reply
    {
        internal RawJson State;
        internal object Character;
        internal object DoneInstead;
        internal int Connection;

        public string Action { get; private set; }
        public object Context { get; private set; }
        public long? Decision { get; private set; }

        /// <summary>The action in the shape that the game sent: text, doubles, bools, lists and dictionaries.</summary>
        public object Value { get; private set; }

        /// <summary>The value, or a part such as "move" or "move.x", as the game's own type.</summary>
        public T Get<T>(string part = null, T otherwise = default(T)) => TypedValues.Get(Value, part, otherwise);

        /// <summary>Actions and their scores, best first.</summary>
        public List<KeyValuePair<string, double>> Ranked { get; } = new List<KeyValuePair<string, double>>();

        internal override void Fill(Fields reply)
        {
            Action = reply.Text("action");
            Value = reply.Value("value") ?? Action;
            Context = reply.Value("context");
            Decision = reply.Integer("decision");
            foreach (var entry in reply.Objects("ranked"))
                Ranked.Add(new KeyValuePair<string, double>(entry.Text("action"), entry.Number("score") ?? 0));
            base.Fill(reply);
        }
    }

    /// <summary>Once Done, it has the session's total of Pairs, all stored and learned, or else a Reason.</summary>
    public sealed class Synced : Reply
    {
        public long? Pairs { get; private set; }

        internal override void Fill(Fields reply)
        {
            Pairs = reply.Integer("pairs");
            base.Fill(reply);
        }
    }

    /// <summary>
    /// A game's link to Mimic. No call waits for the network, or throws because of it or of an odd value.
    /// Callbacks run inside Update, so on the game's own thread.
    /// </summary>
    public sealed class MimicClient : IDisposable
    {
        public const int DefaultPort = 7457;
        const int Protocol = 1;
        const int MaxLineBytes = 1 << 20;
        const int RoomForSeq = 32;
        const int BatchBytes = 1 << 16;
        const int MaxUnreadProblems = 1000;
        // Names that hold ids would otherwise grow the hello until Mimic refused it.
        const int MaxEnumerations = 1024;
        const double ConnectSeconds = 1;
        const double WelcomeSeconds = 10;
        const double RetrySeconds = 0.5;
        const double RetryRefusedSeconds = 5;
        const string Lost = "The connection to Mimic was lost.";
        const string NotYetConnected = "Mimic has not connected to the game.";
        static readonly string[] declarations = { "game", "features", "actions", "parts" };
        static readonly string[] actionFields = { "action", "instead", "allowed" };

        readonly string host, token, recordTo;
        readonly bool listen;
        readonly Action<string> onProblem;
        readonly RateLimitedWarning warning = new RateLimitedWarning();
        readonly Thread thread;

        // The gate guards everything below, and is never held during input or output.
        readonly object gate = new object();
        readonly Outbox outbox;
        readonly Dictionary<long, Reply> questions = new Dictionary<long, Reply>();
        readonly Queue<Action> callbacks = new Queue<Action>();
        readonly Queue<string> problems = new Queue<string>();
        readonly Fields about = new Fields();
        readonly Dictionary<string, Type> enumerations = new Dictionary<string, Type>();
        string id = Guid.NewGuid().ToString("N");
        string lastTrouble;
        long lastQuestion;
        int connection;
        TcpListener listener;
        Link link;
        volatile bool connected, paused, closing;

        // Why nobody can answer an ask. It starts as null so that an early ask waits for the first attempt.
        string absent;

        public MimicClient(
            string host = "127.0.0.1", int port = DefaultPort, string game = null, IEnumerable features = null,
            IEnumerable actions = null, string token = null, string recordTo = null, bool listen = false,
            int capacity = 100000, long capacityBytes = 32 << 20, Action<string> onProblem = null,
            IEnumerable parts = null)
        {
            this.host = host;
            this.token = token;
            this.recordTo = recordTo;
            this.listen = listen && recordTo == null;
            this.onProblem = onProblem;
            Port = port;
            outbox = new Outbox(capacity, capacityBytes);
            Declare(new Fields
            {
                { "game", game }, { "features", features }, { "actions", actions }, { "parts", parts },
            });
            if (recordTo != null) absent = "The game is recording to a file, so there is nobody to ask.";
            if (this.listen)
            {
                absent = NotYetConnected;
                Bind();
            }
            thread = new Thread(Run) { Name = "Mimic client", IsBackground = true };
            thread.Start();
            AppDomain.CurrentDomain.ProcessExit += CloseAtExit;
        }

        public int Port { get; private set; }
        public int Dropped { get; private set; }
        public bool Connected => connected;

        /// <summary>Whether the designer has asked the game to pause.</summary>
        public bool Paused => paused;

        /// <summary>The lines that Mimic has yet to acknowledge or refuse.</summary>
        public int Pending { get { lock (gate) return outbox.Count - outbox.Refused; } }

        /// <summary>In this state, the player did this. Each may be a dictionary or any object.</summary>
        public void Pair(
            object state, object action, double? t = null, object agent = null, string role = "player",
            object context = null, object character = null)
        {
            Post("pair", new Fields
            {
                { "state", state }, { "action", action }, { "t", t }, { "agent", agent },
                { "role", role == "player" ? null : role }, { "context", context }, { "character", character },
            });
        }

        /// <summary>Returns at once. Look at Done on later frames, or give a callback for Update to call.</summary>
        public Answer Ask(
            object state, Action<Answer> then = null, object agent = null, double? t = null,
            IEnumerable allowed = null, string learner = null, object character = null)
        {
            var answer = new Answer();
            if (then != null) answer.Callback = () => then(answer);
            Post("ask", new Fields
            {
                { "state", state }, { "agent", agent }, { "t", t }, { "allowed", allowed }, { "learner", learner },
                { "character", character },
            }, answer);
            return answer;
        }

        /// <summary>What the companion went on to do. If the answer had no action, a verdict judges this one.</summary>
        public void Did(Answer answer, object action)
        {
            if (answer == null) return;
            answer.DoneInstead = action;
            // After a reconnection the number might name a decision of another session.
            if (answer.Decision != null && answer.Connection == connection && connected)
                Post("did", new Fields { { "decision", answer.Decision }, { "action", action } });
        }

        public void Approve(Answer answer) => Judge("approve", answer, null);

        public void Reject(Answer answer, object instead = null) => Judge("reject", answer, instead);

        /// <summary>An episode has ended. With discard, its pairs teach nothing.</summary>
        public void Episode(object agent = null, object outcome = null, bool discard = false)
        {
            Post("episode", new Fields
            {
                { "agent", agent }, { "outcome", outcome }, { "discard", discard ? (object)true : null },
            });
        }

        /// <summary>Each entity has id, kind, x and y. The image is the bytes of a PNG or JPEG.</summary>
        public void Scene(double t, IEnumerable entities = null, byte[] image = null)
        {
            var base64 = image == null ? null : Convert.ToBase64String(image);
            Post("scene", new Fields { { "t", t }, { "entities", entities }, { "image", base64 } });
        }

        /// <summary>Done when Mimic has stored and learned everything before it.</summary>
        public Synced Sync(Action<Synced> then = null)
        {
            var synced = new Synced();
            if (then != null) synced.Callback = () => then(synced);
            Post("sync", new Fields(), synced);
            return synced;
        }

        /// <summary>Sends any message of the protocol. The client supplies seq, id and its own identity.</summary>
        public void Send(IDictionary<string, object> message)
        {
            var fields = new Fields(message ?? new Fields());
            var kind = fields.Text("type") ?? "pair";
            fields.Remove("type");
            fields.Remove("seq");
            if (kind == "hello") Declare(fields);
            Post(kind, fields, kind == "ask" ? new Answer() : kind == "sync" ? new Synced() : (Reply)null);
        }

        /// <summary>Runs the callbacks that are due. Call it once a frame.</summary>
        public void Update()
        {
            // A callback that asks again must not keep this frame going for ever.
            int due;
            lock (gate) due = callbacks.Count;
            Action callback;
            while (due-- > 0 && (callback = Next(callbacks)) != null) callback();
            DeliverProblems();
        }

        /// <summary>Gives a connected Mimic this long to take what is left. Otherwise it returns at once.</summary>
        public void Close(double seconds = 2)
        {
            bool worthWaiting;
            lock (gate)
            {
                if (closing) return;
                closing = true;
                worthWaiting = connected || recordTo != null || (absent == null && outbox.Count > 0);
                Monitor.PulseAll(gate);
            }
            AppDomain.CurrentDomain.ProcessExit -= CloseAtExit;
            if (worthWaiting) thread.Join(Clock.Milliseconds(seconds));
            listener?.Stop();
            HangUp(link, "The client is closed.");
            Disconnect("The client is closed.");
            if (Pending > 0) Report($"Closed with {Pending} lines unsaved, which may be lost. Is Mimic attached, on this port?");
            DeliverProblems();
        }

        public void Dispose() => Close();

        void CloseAtExit(object sender, EventArgs arguments) => Close();

        T Next<T>(Queue<T> queue) where T : class
        {
            lock (gate) return queue.Count > 0 ? queue.Dequeue() : null;
        }

        void DeliverProblems()
        {
            int due;
            lock (gate) due = problems.Count;
            string problem;
            while (due-- > 0 && (problem = Next(problems)) != null) onProblem(problem);
        }

        void Judge(string verdict, Answer answer, object instead)
        {
            var action = answer?.Action ?? answer?.DoneInstead;
            if (action == null || answer.State == null)
            {
                Drop($"There is nothing to {verdict}: the answer has no action.");
                return;
            }
            Post("verdict", new Fields
            {
                { "verdict", verdict }, { "decision", answer.Action == null ? null : answer.Decision },
                { "state", answer.State }, { "action", action }, { "instead", instead },
                { "character", answer.Character },
            });
        }

        void Declare(Fields hello)
        {
            foreach (var name in declarations.Where(name => hello.Value(name) != null))
            {
                try
                {
                    var copy = JsonReader.Parse(new JsonWriter(Report, name == "actions").Write(hello[name]));
                    lock (gate) about[name] = copy;
                }
                catch (Exception error)
                {
                    Report($"The declared {name} could not be read: {error.Message}");
                }
            }
        }

        // Returns whether the hello has changed.
        bool DeclareEnumerations(Dictionary<string, Type> features, object action)
        {
            var known = enumerations.Count + about.Count;
            foreach (var feature in features.Where(feature => !enumerations.ContainsKey(feature.Key)))
                if (enumerations.Count < MaxEnumerations) enumerations.Add(feature.Key, feature.Value);
            if (action is Enum && !about.ContainsKey("actions") && Members.IsOrdered(action.GetType()))
                about["actions"] = Members.NamesInOrder(action.GetType());
            return enumerations.Count + about.Count > known;
        }

        void Post(string kind, Fields fields, Reply reply = null)
        {
            var line = new Line { Kind = kind };
            var state = new JsonWriter(Report);
            if (reply != null) fields["id"] = line.Question = Interlocked.Increment(ref lastQuestion);
            try
            {
                if (fields.Value("state") != null) fields["state"] = new RawJson(state.Write(fields["state"]));
                line.Text = Encode(kind, fields);
                if (line.Text.Length > MaxLineBytes - RoomForSeq)
                    throw new InvalidDataException("it is longer than 1 MiB.");
            }
            catch (Exception error)  // reading a game's objects can throw anything
            {
                var problem = $"One {kind} was not sent: {error.Message}";
                lock (gate) Fail(reply, problem);
                Drop(problem);
                return;
            }
            if (reply is Answer) ((Answer)reply).State = fields.Value("state") as RawJson;
            if (reply is Answer) ((Answer)reply).Character = fields.Value("character");

            lock (gate)
            {
                if (reply != null && !Expect(line.Question, reply)) return;
                if (DeclareEnumerations(state.Enumerations, fields.Value("action")))
                    Enqueue(new Line { Kind = "hello", Text = new byte[0] });
                Enqueue(line);
            }
        }

        byte[] Encode(string kind, Fields fields)
        {
            var message = new Fields { { "type", kind } };
            foreach (var field in fields.Where(field => field.Value != null))
                message[field.Key] = actionFields.Contains(field.Key)
                    ? new RawJson(new JsonWriter(Report, true).Write(field.Value)) : field.Value;
            return Encoding.UTF8.GetBytes(new JsonWriter(Report).Write(message) + "\n");
        }

        bool Expect(long question, Reply reply)
        {
            if (absent != null) Fail(reply, absent);
            else if (questions.Count >= outbox.MaxLines) Fail(reply, "Mimic has too many questions still to answer.");
            else questions[question] = reply;
            return !reply.Done;
        }

        void Enqueue(Line line)
        {
            foreach (var dropped in closing ? new List<Line> { line } : outbox.Add(line))
            {
                // Every connection starts with a hello, so none is missed for long.
                if (dropped.Kind == "hello") continue;
                var why = closing ? "the client is closed" : "the buffer is full";
                var problem = $"One {dropped.Kind} was dropped: {why}.";
                Fail(TakeQuestion(dropped.Question), problem);
                Drop(problem);
            }
            Monitor.PulseAll(gate);
        }

        Reply TakeQuestion(long? question)
        {
            Reply reply;
            if (questions.TryGetValue(question ?? 0, out reply)) questions.Remove(question.Value);
            return reply;
        }

        void Fail(Reply reply, string reason) => Complete(reply, new Fields { { "reason", reason } });

        void Complete(Reply reply, Fields fields)
        {
            if (reply == null) return;
            if (reply is Answer) ((Answer)reply).Connection = connection;
            if (reply.Callback != null) callbacks.Enqueue(reply.Callback);
            reply.Fill(fields);
        }

        void Drop(string problem)
        {
            lock (gate) Dropped++;
            Report(problem);
        }

        void Report(string problem)
        {
            lock (gate)
            {
                if (onProblem == null) warning.Say(problem);
                else problems.Enqueue(problem);
                if (problems.Count > MaxUnreadProblems) problems.Dequeue();
            }
        }

        // For what would otherwise be said again at every retry.
        void ReportOnce(string trouble)
        {
            if (trouble != lastTrouble) Report(trouble);
            lastTrouble = trouble;
        }

        void Disconnect(string reason)
        {
            lock (gate)
            {
                connected = paused = false;
                if (absent == null) outbox.Rewind();
                absent = reason;
                foreach (var reply in questions.Values) Fail(reply, reason);
                questions.Clear();
            }
        }

        void HangUp(Link ending, string reason, double retrySeconds = RetrySeconds)
        {
            lock (gate)
            {
                if (ending == null || ending.EndedBecause != null) return;
                ending.EndedBecause = reason;
                ending.RetrySeconds = retrySeconds;
                Monitor.PulseAll(gate);
            }
            ending.Socket.Close();
        }

        bool Bind()
        {
            try
            {
                var bound = new TcpListener(Resolve(), Port);
                bound.Start();
                Port = ((IPEndPoint)bound.LocalEndpoint).Port;
                listener = bound;
            }
            catch (Exception error)
            {
                ReportOnce($"The game cannot listen on {host}:{Port}: {error.Message}");
            }
            return listener != null;
        }

        IPAddress Resolve()
        {
            IPAddress address;
            if (IPAddress.TryParse(host, out address)) return address;
            return Dns.GetHostAddresses(host).OrderBy(each => each.AddressFamily != AddressFamily.InterNetwork).First();
        }

        // The rest runs on background threads.

        void Run()
        {
            while (true)
            {
                var retrySeconds = recordTo != null ? Record() : Attempt();
                lock (gate) if (WaitUntil(() => closing, retrySeconds)) break;
            }
            listener?.Stop();
        }

        bool WaitUntil(Func<bool> condition, double seconds = double.PositiveInfinity)
        {
            var deadline = Clock.Now + seconds;
            while (!condition() && Clock.Now < deadline) Monitor.Wait(gate, Clock.Milliseconds(deadline - Clock.Now));
            return condition();
        }

        // Holds one connection for as long as it lasts. Returns the seconds to wait before the next.
        double Attempt()
        {
            var socket = listen ? Accept() : Connect();
            if (socket == null)
            {
                Disconnect(listen ? NotYetConnected : $"Mimic is not listening on {host}:{Port}.");
                return RetrySeconds;
            }
            var current = link = new Link { Socket = socket };
            try
            {
                socket.NoDelay = true;
                new Thread(() => ReadReplies(current)) { Name = "Mimic replies", IsBackground = true }.Start();
                WriteLines(current);
            }
            catch (Exception)  // an exception that left this thread would end the game
            {
                HangUp(current, Lost);
            }
            Disconnect(current.EndedBecause);
            return current.RetrySeconds;
        }

        Socket Connect()
        {
            Socket socket = null;
            try
            {
                var address = Resolve();
                socket = new Socket(address.AddressFamily, SocketType.Stream, ProtocolType.Tcp);
                var attempt = socket.BeginConnect(address, Port, null, null);
                if (!attempt.AsyncWaitHandle.WaitOne(Clock.Milliseconds(ConnectSeconds))) throw new TimeoutException();
                socket.EndConnect(attempt);
                return socket;
            }
            catch (Exception)
            {
                socket?.Close();
                return null;
            }
        }

        Socket Accept()
        {
            try
            {
                return listener != null || Bind() ? listener.AcceptSocket() : null;
            }
            catch (Exception)
            {
                return null;
            }
        }

        void WriteLines(Link current)
        {
            Func<bool> ended = () => current.EndedBecause != null;
            using (var stream = new NetworkStream(current.Socket))
            {
                Write(stream, Hello());
                bool replied;
                lock (gate) replied = WaitUntil(() => connected || ended(), WelcomeSeconds);
                if (!replied) HangUp(current, "Mimic did not reply in time.");
                byte[] batch;
                while ((batch = NextBatch(ended)).Length > 0) Write(stream, batch);
            }
            // A full close with replies unread would reset the connection and lose the last lines.
            if (!ended()) current.Socket.Shutdown(SocketShutdown.Send);
            lock (gate) WaitUntil(ended);
        }

        static void Write(Stream stream, byte[] bytes) => stream.Write(bytes, 0, bytes.Length);

        byte[] Hello()
        {
            lock (gate)
            {
                var hello = new Fields(about) { { "protocol", Protocol }, { "client", id } };
                hello["token"] = recordTo == null ? token : null;
                var features = about.Objects("features");
                var declared = new HashSet<string>(features.Select(feature => feature.Text("name")));
                features.AddRange(enumerations.Where(each => !declared.Contains(each.Key)).Select(each => new Fields
                {
                    { "name", each.Key }, { "kind", "category" }, { "values", Members.NamesInOrder(each.Value) },
                }));
                hello["features"] = features.Count > 0 ? features : null;
                return Encode("hello", hello);
            }
        }

        // Sleeps until there is something to write. It is empty when there never will be.
        byte[] NextBatch(Func<bool> ended)
        {
            var batch = new MemoryStream();
            lock (gate)
            {
                WaitUntil(() => outbox.HasUnwritten || closing || ended());
                while (!ended() && outbox.HasUnwritten && batch.Length < BatchBytes)
                {
                    var line = outbox.Take();
                    Write(batch, line.Kind == "hello" ? Hello() : recordTo == null ? line.OnTheWire() : line.Text);
                }
            }
            return batch.ToArray();
        }

        void ReadReplies(Link current)
        {
            var received = new byte[BatchBytes];
            var line = new MemoryStream();
            try
            {
                int count;
                while (line.Length < 4 * MaxLineBytes && (count = current.Socket.Receive(received)) > 0)
                {
                    for (var index = 0; index < count; index++)
                    {
                        line.WriteByte(received[index]);
                        if (received[index] != '\n') continue;
                        Handle(current, (Fields)JsonReader.Parse(Encoding.UTF8.GetString(line.ToArray())));
                        line.SetLength(0);
                    }
                }
                HangUp(current, Lost);
            }
            catch (Exception)
            {
                HangUp(current, Lost);
            }
        }

        void Handle(Link current, Fields reply)
        {
            lock (gate)
            {
                if (current.EndedBecause != null) return;
                var kind = reply.Text("type");
                if (kind == "welcome" && !connected) HandleWelcome(current, reply.Integer("acked") ?? 0);
                else if (kind == "ack") outbox.Acknowledge(reply.Integer("seq") ?? 0);
                else if (kind == "pause" || kind == "resume") paused = kind == "pause";
                else if (kind == "decision" || kind == "synced") Complete(TakeQuestion(reply.Integer("id")), reply);
                else if (kind == "error") HandleError(current, reply);
            }
        }

        void HandleWelcome(Link current, long acked)
        {
            if (acked < outbox.Acked)
            {
                id = Guid.NewGuid().ToString("N");
                outbox.Renumber();
                HangUp(current, "Mimic has moved to another session.", 0);
                return;
            }
            outbox.Acknowledge(acked);
            connection++;
            absent = lastTrouble = null;
            connected = true;
            Monitor.PulseAll(gate);
        }

        void HandleError(Link current, Fields error)
        {
            var code = error.Text("code");
            var problem = error.Text("message");
            if (!connected)
            {
                ReportOnce(problem);
                HangUp(current, problem, RetryRefusedSeconds);
                return;
            }
            Report(problem);
            Fail(TakeQuestion(error.Integer("id")), problem);
            if (code == "gap") HangUp(current, problem);
            else if (code != "not_saved") outbox.Refuse(error.Integer("seq") ?? 0);
        }

        double Record()
        {
            try
            {
                using (var log = new FileStream(recordTo, FileMode.OpenOrCreate, FileAccess.ReadWrite, FileShare.Read))
                {
                    if (log.Length > 0)
                    {
                        log.Seek(-1, SeekOrigin.End);
                        // A crash may have cut the last line short, and it must not take ours with it.
                        if (log.ReadByte() != '\n') log.WriteByte((byte)'\n');
                    }
                    for (var batch = Hello(); batch.Length > 0; batch = NextBatch(() => false))
                    {
                        Write(log, batch);
                        log.Flush();
                        lock (gate) outbox.Acknowledge(outbox.Written);
                    }
                }
            }
            catch (Exception error)
            {
                ReportOnce("The recording cannot be written: " + error.Message);
                lock (gate) outbox.Rewind();
            }
            return RetrySeconds;
        }

        sealed class Link
        {
            public Socket Socket;
            public volatile string EndedBecause;
            public double RetrySeconds;
        }
    }

    sealed class Line
    {
        public string Kind;
        public byte[] Text;
        public long Question, Seq;
        public bool Refused;

        // Losing one of these would change what the other lines mean.
        public bool NeverDropped => Kind == "verdict" || Kind == "episode";
        public bool NeedsSeq => Kind == "pair" || NeverDropped;
        public bool ForOneConnection => Kind == "ask" || Kind == "sync" || Kind == "did";

        public byte[] OnTheWire()
        {
            if (!NeedsSeq) return Text;
            var start = Encoding.UTF8.GetBytes("{\"seq\":" + Seq.ToString(CultureInfo.InvariantCulture) + ",");
            var whole = new byte[start.Length + Text.Length - 1];
            Buffer.BlockCopy(start, 0, whole, 0, start.Length);
            Buffer.BlockCopy(Text, 1, whole, start.Length, Text.Length - 1);
            return whole;
        }
    }

    // Lines in the order they were made. A line is numbered only once it cannot be dropped, so seq has no gaps.
    sealed class Outbox
    {
        readonly long maxBytes;
        Dictionary<long, Line> numbered = new Dictionary<long, Line>();
        Queue<Line> waiting = new Queue<Line>();
        long size;

        public Outbox(int maxLines, long maxBytes)
        {
            MaxLines = maxLines;
            this.maxBytes = maxBytes;
        }

        public int MaxLines { get; }
        public int Refused { get; private set; }
        public long Acked { get; private set; }
        public long Written { get; private set; }
        public int Count => numbered.Count + waiting.Count;
        public bool HasUnwritten => Written < LastSeq || waiting.Count > 0;
        long LastSeq => Acked + numbered.Count;

        // Returns the lines that had to go: the oldest that may, else the new one.
        public List<Line> Add(Line line)
        {
            waiting.Enqueue(line);
            size += line.Text.Length;
            var dropped = new List<Line>();
            while (waiting.Count > 0 && (Count > MaxLines || size > maxBytes))
            {
                var oldest = waiting.Dequeue();
                if (oldest.NeverDropped && oldest != line)
                {
                    Number(oldest);
                    continue;
                }
                size -= oldest.Text.Length;
                dropped.Add(oldest);
            }
            return dropped;
        }

        public Line Take()
        {
            if (Written == LastSeq && waiting.Peek().NeedsSeq) Number(waiting.Dequeue());
            if (Written < LastSeq) return numbered[++Written];
            size -= waiting.Peek().Text.Length;
            return waiting.Dequeue();
        }

        public void Acknowledge(long seq)
        {
            while (Acked < seq && numbered.Count > 0)
            {
                var line = numbered[++Acked];
                numbered.Remove(Acked);
                size -= line.Text.Length;
                if (line.Refused) Refused--;
            }
            Written = Math.Max(Written, Acked);
        }

        // The line stays until an ack covers it, since resending without it would leave a gap.
        public void Refuse(long seq)
        {
            Line line;
            if (!numbered.TryGetValue(seq, out line) || line.Refused) return;
            line.Refused = true;
            Refused++;
        }

        // Readies the lines for another connection, leaving out those that made sense only on the last.
        public void Rewind()
        {
            Written = Acked;
            size -= waiting.Where(line => line.ForOneConnection).Sum(line => (long)line.Text.Length);
            waiting = new Queue<Line>(waiting.Where(line => !line.ForOneConnection));
        }

        public void Renumber()
        {
            foreach (var line in numbered.Values) line.Seq -= Acked;
            numbered = numbered.Values.ToDictionary(line => line.Seq);
            Acked = Written = 0;
        }

        void Number(Line line)
        {
            line.Seq = LastSeq + 1;
            numbered.Add(line.Seq, line);
        }
    }

    sealed class RateLimitedWarning
    {
        const double QuietSeconds = 5;
        const int AtOnce = 5;
        readonly HashSet<string> said = new HashSet<string>();
        double forgetAt;

        public void Say(string problem)
        {
            if (Clock.Now >= forgetAt)
            {
                said.Clear();
                forgetAt = Clock.Now + QuietSeconds;
            }
            if (said.Count >= AtOnce || !said.Add(problem)) return;
#if UNITY_5_3_OR_NEWER
            UnityEngine.Debug.LogWarning("Mimic: " + problem);
#else
            Console.Error.WriteLine("Mimic: " + problem);
#endif
        }
    }

    static class Clock
    {
        static readonly Stopwatch sinceStart = Stopwatch.StartNew();

        public static double Now => sinceStart.Elapsed.TotalSeconds;

        public static int Milliseconds(double seconds) =>
            seconds > 0 ? (int)Math.Min(Math.Ceiling(seconds * 1000), int.MaxValue) : 0;
    }

    // Which parts of an object belong in a state.
    static class Members
    {
        static readonly string[] engines = { "UnityEngine", "Godot" };
        static readonly string[] libraries = { "System", "Microsoft", "Unity.Mathematics" };
        static readonly Dictionary<Type, MemberInfo[]> known = new Dictionary<Type, MemberInfo[]>();

        public static MemberInfo[] Of(Type type)
        {
            lock (known)
            {
                if (!known.ContainsKey(type)) known[type] = Find(type);
                return known[type];
            }
        }

        // A reference to a component, an asset or a node leads to the whole scene.
        public static bool IsEngineObject(Type type) =>
            type != null && type.IsClass && !type.IsArray && (IsFrom(engines, type) || IsEngineObject(type.BaseType));

        // In an action, a library's vector has the parts x, y, z and w, whichever way it spells them.
        public static string NameInAction(MemberInfo member) =>
            member.Name.Length == 1 && !IsTheGames(member.DeclaringType) ? member.Name.ToLowerInvariant() : member.Name;

        public static bool IsOrdered(Type enumeration) => !enumeration.IsDefined(typeof(FlagsAttribute), false);

        public static List<string> NamesInOrder(Type enumeration) =>
            Enum.GetValues(enumeration).Cast<object>().OrderBy(value => Convert.ToDecimal(value))
                .Select(value => value.ToString()).Distinct().ToList();

        static MemberInfo[] Find(Type type)
        {
            const BindingFlags visible = BindingFlags.Public | BindingFlags.Instance;
            var fields = type.GetFields(visible).Where(field => IsWanted(field, field.FieldType)).ToList();
            var properties = type.GetProperties(visible).Where(property =>
                property.GetGetMethod() != null && property.GetIndexParameters().Length == 0
                && IsWanted(property, property.PropertyType)
                // A struct's property of its own type, such as normalized, would never end.
                && !(type.IsValueType && property.PropertyType == type));
            // A vector's components are enough, without its magnitude and the like.
            if (!IsTheGames(type)) properties = properties.Where(property => fields.Count == 0 && property.CanWrite);
            return fields.Cast<MemberInfo>().Concat(properties.Cast<MemberInfo>())
                .GroupBy(member => member.Name).Select(sameName => sameName.First()).ToArray();
        }

        static bool IsWanted(MemberInfo member, Type holds) =>
            (member.DeclaringType.IsValueType || IsTheGames(member.DeclaringType))
            && !Attribute.IsDefined(member, typeof(MimicIgnoreAttribute))
            && !member.IsDefined(typeof(ObsoleteAttribute), false)
            && !IsEngineObject(holds) && !typeof(Delegate).IsAssignableFrom(holds) && !holds.IsPointer;

        static bool IsTheGames(Type type) => !IsFrom(engines, type) && !IsFrom(libraries, type);

        static bool IsFrom(string[] namespaces, Type type)
        {
            var name = type.Namespace ?? "";
            foreach (var root in namespaces)
                if (name.StartsWith(root, StringComparison.Ordinal)
                    && (name.Length == root.Length || name[root.Length] == '.')) return true;
            return false;
        }
    }

    // An action's value as the game's own types.
    static class TypedValues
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
            var invariant = CultureInfo.InvariantCulture;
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

    sealed class RawJson
    {
        public readonly string Text;

        public RawJson(string text) { Text = text; }
    }

    // Writes one value, the same way in every culture. An object that contains itself is missing the second time.
    sealed class JsonWriter
    {
        const int MaxDepth = 31;
        const int MaxValues = 100000;
        static readonly CultureInfo invariant = CultureInfo.InvariantCulture;
        readonly StringBuilder text = new StringBuilder();
        readonly List<object> parents = new List<object>();
        readonly List<string> path = new List<string>();
        readonly Action<string> report;
        readonly bool isAction;
        int count;

        public JsonWriter(Action<string> report, bool isAction = false)
        {
            this.report = report;
            this.isAction = isAction;
        }

        // The enumerations it met, by the name that Mimic gives the feature.
        public Dictionary<string, Type> Enumerations { get; } = new Dictionary<string, Type>();

        string Feature => string.Join(".", path);

        public string Write(object value)
        {
            Append(value);
            return text.ToString();
        }

        void Append(object value)
        {
            if (++count > MaxValues) throw new InvalidDataException($"it has more than {MaxValues} values.");
            if (value == null || value is IntPtr || value is UIntPtr) text.Append("null");
            else if (value is RawJson) text.Append(((RawJson)value).Text);
            else if (value is bool) text.Append((bool)value ? "true" : "false");
            else if (value is string || value is char || value is Guid) AppendText(value.ToString());
            else if (value is Enum) AppendEnum(value);
            // Widening 0.1f first would give 0.10000000149011612.
            else if (value is float) AppendReal((float)value, ((float)value).ToString("R", invariant));
            else if (value is double) AppendReal((double)value, ((double)value).ToString("R", invariant));
            else if (value is decimal || value.GetType().IsPrimitive) text.Append(Convert.ToString(value, invariant));
            else if (value is TimeSpan) Append(((TimeSpan)value).TotalSeconds);
            else if (value is DateTime) AppendText(((DateTime)value).ToString("o", invariant));
            else AppendParts(value);
        }

        void AppendReal(double value, string digits)
        {
            if (double.IsNaN(value)) text.Append("null");
            else text.Append(double.IsInfinity(value) ? value > 0 ? "1e999" : "-1e999" : digits);
        }

        void AppendEnum(object value)
        {
            if (Members.IsOrdered(value.GetType())) Enumerations[Feature] = value.GetType();
            AppendText(value.ToString());
        }

        void AppendText(string value)
        {
            text.Append('"');
            foreach (var character in value)
            {
                if (character == '"' || character == '\\') text.Append('\\').Append(character);
                else if (character < ' ') text.Append("\\u").Append(((int)character).ToString("x4", invariant));
                else text.Append(character);
            }
            text.Append('"');
        }

        void AppendParts(object value)
        {
            var engineObject = Members.IsEngineObject(value.GetType());
            if ((engineObject && parents.Count > 0) || parents.Exists(parent => ReferenceEquals(parent, value)))
            {
                text.Append("null");
                return;
            }
            if (parents.Count >= MaxDepth)
                throw new InvalidDataException($"{path[0]} is nested too deeply. Mark it [MimicIgnore].");
            parents.Add(value);
            var named = value as IEnumerable<KeyValuePair<string, object>> ?? Entries(value as IDictionary);
            var isList = named == null && !engineObject && value is IEnumerable;
            text.Append(isList ? '[' : '{');
            var first = true;
            foreach (var part in named ?? (isList ? Items((IEnumerable)value) : MemberValues(value)))
            {
                if (!first) text.Append(',');
                first = false;
                if (!isList)
                {
                    AppendText(part.Key);
                    text.Append(':');
                }
                path.Add(part.Key);
                Append(part.Value);
                path.RemoveAt(path.Count - 1);
            }
            text.Append(isList ? ']' : '}');
            parents.RemoveAt(parents.Count - 1);
        }

        static KeyValuePair<string, object> Part(object name, object value) =>
            new KeyValuePair<string, object>(Convert.ToString(name, invariant), value);

        static IEnumerable<KeyValuePair<string, object>> Entries(IDictionary dictionary) =>
            dictionary?.Keys.Cast<object>().Select(key => Part(key, dictionary[key]));

        static IEnumerable<KeyValuePair<string, object>> Items(IEnumerable list) =>
            list.Cast<object>().Select((item, index) => Part(index, item));

        IEnumerable<KeyValuePair<string, object>> MemberValues(object owner) =>
            Members.Of(owner.GetType())
                .Select(member => Part(isAction ? Members.NameInAction(member) : member.Name, Read(member, owner)));

        object Read(MemberInfo member, object owner)
        {
            try
            {
                var field = member as FieldInfo;
                return field != null ? field.GetValue(owner) : ((PropertyInfo)member).GetValue(owner, null);
            }
            catch (Exception error)
            {
                report($"{member.Name} is missing from {(isAction ? "an action" : "a state")}: "
                    + (error.InnerException ?? error).Message);
                return null;
            }
        }
    }

    // Gives dictionaries, lists, strings, doubles, booleans and nulls. Throws on anything that is not JSON.
    sealed class JsonReader
    {
        const int MaxDepth = 64;
        readonly string text;
        int position;

        JsonReader(string text) { this.text = text; }

        public static object Parse(string text) => new JsonReader(text + "\n").ReadValue(0);

        object ReadValue(int depth)
        {
            if (depth > MaxDepth) throw new FormatException("The JSON is nested too deeply.");
            if (Skip('"')) return ReadRestOfText();
            if (Skip('['))
            {
                var list = new List<object>();
                for (; !Skip(']'); Skip(',')) list.Add(ReadValue(depth + 1));
                return list;
            }
            if (Skip('{'))
            {
                var fields = new Fields();
                for (; !Skip('}'); Skip(','))
                {
                    var name = (string)ReadValue(depth + 1);
                    Skip(':');
                    fields[name] = ReadValue(depth + 1);
                }
                return fields;
            }
            var start = position;
            while (",]} \r\n".IndexOf(text[position]) < 0) position++;
            var word = text.Substring(start, position - start);
            if (word == "null") return null;
            if (word == "true" || word == "false") return word == "true";
            return double.Parse(word, NumberStyles.Float, CultureInfo.InvariantCulture);
        }

        bool Skip(char expected)
        {
            while (char.IsWhiteSpace(text[position])) position++;
            if (text[position] != expected) return false;
            position++;
            return true;
        }

        string ReadRestOfText()
        {
            var read = new StringBuilder();
            for (var character = text[position++]; character != '"'; character = text[position++])
                read.Append(character == '\\' ? ReadEscape() : character);
            return read.ToString();
        }

        char ReadEscape()
        {
            var letter = text[position++];
            if (letter != 'u') return "\"\\/\b\f\n\r\t"["\"\\/bfnrt".IndexOf(letter)];
            position += 4;
            return (char)Convert.ToInt32(text.Substring(position - 4, 4), 16);
        }
    }

    static class FieldReading
    {
        public static object Value(this Fields fields, string name)
        {
            object value;
            return fields.TryGetValue(name, out value) ? value : null;
        }

        public static string Text(this Fields fields, string name) => fields.Value(name) as string;

        public static double? Number(this Fields fields, string name) => fields.Value(name) as double?;

        public static long? Integer(this Fields fields, string name) => (long?)fields.Number(name);

        public static List<Fields> Objects(this Fields fields, string name) =>
            (fields.Value(name) as List<object> ?? new List<object>()).OfType<Fields>().ToList();
    }
}

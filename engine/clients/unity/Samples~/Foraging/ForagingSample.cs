using UnityEngine;

namespace Mimic.Samples
{
    /// <summary>
    /// Add this to an empty object in a new scene, and press Play. The sphere is a scripted player, and the cube is an
    /// ally that learns from it. Press Attach in Mimic at any time to see why the ally acts, and to correct it.
    /// </summary>
    [RequireComponent(typeof(MimicBehaviour))]
    public class ForagingSample : MonoBehaviour
    {
        const float SecondsToThink = 0.1f;

        MimicBehaviour mimic;
        Forager player, ally;
        Errand playersErrand, allysErrand = Errand.Rest;
        Answer answer;
        float thinkAt;

        void Start()
        {
            mimic = GetComponent<MimicBehaviour>();
            player = Spawn("Player", PrimitiveType.Sphere);
            ally = Spawn("Ally", PrimitiveType.Cube);
        }

        void Update()
        {
            if (mimic.Paused) return;
            if (Time.time >= thinkAt)
            {
                thinkAt = Time.time + SecondsToThink;
                playersErrand = player.ScriptedChoice();
                mimic.Pair(player, playersErrand, agent: player);
                mimic.Ask(ally, Obey, agent: ally, explain: true);
            }
            player.Do(playersErrand, Time.deltaTime);
            ally.Do(allysErrand, Time.deltaTime);
        }

        void Obey(Answer given)
        {
            answer = given;
            allysErrand = given.Get(otherwise: Errand.Rest);
        }

        void OnGUI()
        {
            GUILayout.Label(mimic.IsLive ? "Mimic is answering." : "The game is learning by itself.");
            GUILayout.Label($"Ally: {allysErrand}. {answer?.Explanation}");
            if (GUILayout.Button("Approve")) mimic.Approve(answer);
            if (GUILayout.Button("Rest instead")) mimic.Reject(answer, Errand.Rest);
        }

        static Forager Spawn(string name, PrimitiveType shape)
        {
            var body = GameObject.CreatePrimitive(shape);
            body.name = name;
            return body.AddComponent<Forager>();
        }
    }
}

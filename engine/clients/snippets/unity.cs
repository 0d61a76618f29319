using UnityEngine;
public class FirstDecision : MonoBehaviour {
    void Start() {
        var mimic = gameObject.AddComponent<Mimic.MimicBehaviour>();
        mimic.port = 7457;
        mimic.Pair(new { health = 20 }, "Heal");  // what the player did
        mimic.Pair(new { health = 90 }, "Build");
        mimic.Sync(_ => mimic.Ask(new { health = 25 }, answer => Debug.Log(answer.Action)));
    }
}

public class TryMimic : UnityEngine.MonoBehaviour {
    public Mimic.MimicBehaviour mimic;  // drag in a Mimic Behaviour whose Port is 7457
    System.Collections.IEnumerator Start() {
        while (!mimic.IsLive) yield return null;  // only for this trial: without Mimic, it answers by itself
        mimic.Pair(new { health = 20 }, "Heal");  // what the player did
        mimic.Pair(new { health = 90 }, "Build");
        mimic.Sync(_ => mimic.Ask(new { health = 25 }, answer => UnityEngine.Debug.Log(answer.Action)));
    }
}

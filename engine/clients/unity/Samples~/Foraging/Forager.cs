using UnityEngine;

namespace Mimic.Samples
{
    public enum Errand { Gather, GoHome, Rest }

    /// <summary>A character. It is also the state: Mimic reads its serialised fields, and where it is.</summary>
    public class Forager : MonoBehaviour
    {
        const float Speed = 6;

        [SerializeField] float energy = 100;
        [SerializeField] int carried;
        [SerializeField] bool isHome;

        Vector3 berry;

        /// <summary>How the scripted player plays. In a real game, this comes from the player's input.</summary>
        public Errand ScriptedChoice()
        {
            if (isHome && energy < 80) return Errand.Rest;
            return carried >= 3 || energy < 30 ? Errand.GoHome : Errand.Gather;
        }

        public void Do(Errand errand, float seconds)
        {
            var goal = errand == Errand.Gather ? berry : errand == Errand.GoHome ? Vector3.zero : transform.position;
            transform.position = Vector3.MoveTowards(transform.position, goal, Speed * seconds);
            energy = Mathf.Clamp(energy + (errand == Errand.Rest ? 40 : -12) * seconds, 0, 100);
            isHome = transform.position.magnitude < 1;
            if (isHome) carried = 0;
            if (Vector3.Distance(transform.position, berry) > 0.1f) return;
            carried++;
            berry = new Vector3(Random.Range(-6f, 6f), Random.Range(2f, 4f), 0);
        }
    }
}

class Game {
    static void Main() {
        var mimic = new Mimic.MimicController(port: 7457);  // without Mimic, it learns by itself
        mimic.Pair(new { health = 20 }, "Heal");  // what the player did
        mimic.Pair(new { health = 90 }, "Build");
        mimic.Sync().Wait(10);
        var answer = mimic.Ask(new { health = 25 });  // what should the companion do?
        if (answer.Wait(10)) System.Console.WriteLine(answer.Action ?? answer.Reason);
    }
}

// Reads commands from standard input, as xtask/benchmarks/_interfaces.py describes, and answers each with one line.
using System.Runtime.InteropServices;
using Fanlight;

Session? session = null;
Results? results = null;
Func<Prediction>? prediction = null;
while (Console.ReadLine()?.Split('\t', 2) is [var verb, var argument])
{
    var sum = 0.0;
    switch (verb)
    {
        case "open":
            session = new Session(argument);
            break;
        case "edit":
            var move = Json.Parse(argument).Items.Single()["move_mesh"];
            session!.Edit([], new { move_mesh = new { id = move["id"].Text, by_m = move["by_m"].Numbers } });
            break;
        case "run":
            var request = Json.Parse(argument);
            var check = request["check"]["standard"].Text is { } standard ? new CheckRequest(standard) : null;
            results?.Dispose();
            results = session!.Run(new Request(request["plugin"].Text, Check: check));
            GC.KeepAlive((results.Rooms, results.Verdict));
            break;
        case "sum":
            GC.KeepAlive(results!.PositionsM());
            sum = results.Metric(argument).Sum();
            break;
        case "write":
            results!.Write(argument);
            break;
        case "close":
            results?.Dispose();
            session!.Dispose();
            break;
        case "load":
            var predict = Json.Parse(argument)["predict"];
            var table = predict["packed"].Items.ToDictionary(column => column["name"].Text!, Unpack);
            var settings = predict["settings"].Members.Select(pair => $"{pair.Key}={pair.Value.Text}").ToArray();
            prediction = () => Prediction.Of(table, predict["plugin"].Text!, settings);
            GC.Collect();
            break;
        case "tool":
            prediction!();
            break;
    }
    Console.WriteLine(Json.Write(sum));
}

static Array Unpack(Json column)
{
    static double[] Numbers(Json base64) =>
        MemoryMarshal.Cast<byte, double>(Convert.FromBase64String(base64.Text!)).ToArray();
    var values = column["values"];
    return values["times"].IsNull
        ? Numbers(values["numbers"])
        : Array.ConvertAll(Numbers(values["times"]["clock_s"]), new DateTime(1970, 1, 1).AddSeconds);
}

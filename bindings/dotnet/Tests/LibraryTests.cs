using System.Collections.Concurrent;

namespace Fanlight.Tests;

static class LibraryTests
{
    public static void NumbersEqualTheCommandLines()
    {
        using var session = Session.Open(Program.Example("room.json"), Program.Epw);
        using var results = session.RunAsync().Result;
        var expected = Program.CommandLineResult;
        Expect.Same(expected["metrics"]["columns"].Items.Select(column => column["name"].Text), results.Metrics);
        Expect.True(results.Metrics.Contains("da") && results.SensorCount > 50, "annual metrics on a grid");
        foreach (var column in expected["metrics"]["columns"].Items)
            Expect.Same(column["values"]["numbers"].Numbers, results.Metric(column["name"].Text!));
        Expect.Same(
            expected["sensors"].Items.SelectMany(sensor => sensor["position_m"].Numbers),
            results.PositionsM().SelectMany(at => new[] { at.X, at.Y, at.Z })
        );
        Expect.Equal(expected["rooms"].Items.Single()["metrics"]["sda"].Number, results.Rooms.Single()["sda"]);
        Expect.Same(["raytrace"], results.AnsweredBy().Distinct());
        Expect.Same([0], results.SensorRooms().Distinct());
    }

    public static void ATableIsScoredFromItsColumns()
    {
        var noon = new DateTimeOffset(2024, 6, 21, 12, 0, 0, TimeSpan.FromHours(2));
        var table = new Dictionary<string, Array>
        {
            ["time"] = new[] { noon, noon.AddHours(13), noon },
            ["lux"] = new[] { 500, 100, double.NaN },
            ["desk"] = new[] { "north", "south", "north" },
        };
        var found = Prediction.Of(table, "visual-comfort", "latitude=40.4", "longitude=-3.7", "method=formula");
        Expect.Same([0.3046, -2.2499, double.NaN], (double[])found.Columns["vc"]);
        Expect.Same(["2024-06"], (string[])found.Tables["monthly"]["month"]);
        Expect.Equal(new DateTime(2024, 6, 21), found.Tables["day-by-hour"].Values.OfType<DateTime[]>().Single()[0]);
    }

    public static void ASceneFromMemoryEqualsTheSameFromAFile()
    {
        using var session = Session.Open(Program.Example("room.json"));
        Expect.Equal(session.Run().Rooms.Single()["df"], Shoebox.MeanDf(Shoebox.Scene()));
    }

    public static void JsonKeepsAnyTextAndNumber()
    {
        string[] texts = ["", " ", "Büro \"1\" \\ <a>&\n\t\u0001 窓 🪟"];
        double[] numbers = [0.1, -1e-300, 5e21, 0.84551240822557006, 3];
        var json = Json.Parse(
            Json.Write(
                new
                {
                    texts,
                    numbers,
                    odd = texts.ToDictionary(text => $"1 {text}", text => text),
                    gone = (string?)null,
                }
            )
        );
        Expect.Same(texts, json["texts"].Texts);
        Expect.Same(numbers, json["numbers"].Numbers);
        Expect.Same(texts, texts.Select(text => json["odd"][$"1 {text}"].Text));
        Expect.True(json["gone"]["deeper"].IsNull, "what is missing to be null");
        Expect.Throws<FanlightException>(() => Json.Write(new SensorGrid(double.NaN)));
    }

    public static void ErrorsArriveAsExceptionsAndSpoilNothing()
    {
        Expect.Contains("Büro.ifc", Expect.Throws<FanlightException>(() => Session.Open("Büro.ifc")));
        using var session = Session.Open(Shoebox.Scene());
        Expect.Contains(
            "vertex",
            Expect.Throws<FanlightException>(() =>
                session.Edit([new("bad", Role.Wall, Shoebox.Window() with { Triangles = [0, 1, -1] })])
            )
        );
        Expect.Contains(
            "three",
            Expect.Throws<FanlightException>(() =>
                session.Edit([new("bad", Role.Wall, Shoebox.Window() with { Triangles = [0, 1] })])
            )
        );
        Expect.Contains("nonesuch", Expect.Throws<FanlightException>(() => session.Run(new("nonesuch"))));
        Expect.Throws<DivideByZeroException>(() => session.Run(progress: _ => throw new DivideByZeroException()));
        var results = session.Run();
        session.Dispose();
        Expect.Contains("df", Expect.Throws<FanlightException>(() => results.Metric("da")));
        results.Dispose();
        Expect.Throws<ObjectDisposedException>(() => results.Metric("df"));
        Expect.Throws<ObjectDisposedException>(() => session.Run());
    }

    public static void ATokenOrAnEditCancelsARun()
    {
        using var session = Session.Open(
            Shoebox.Scene() with
            {
                Grid = new(0.02),
                Weather = Weather.Open(Program.Epw),
            }
        );
        using var source = new CancellationTokenSource();
        Expect.Throws<OperationCanceledException>(() =>
            session.Run(progress: _ => source.Cancel(), cancellation: source.Token)
        );
        Expect.Throws<OperationCanceledException>(() =>
            session.Run(progress: _ => session.Edit([], new { set_seed = 1 }))
        );
    }

    public static void RoughResultsComeBeforeTheFinalOne()
    {
        using var session = Session.Open(
            Shoebox.Scene() with
            {
                Grid = new(0.05),
                Weather = Weather.Open(Program.Epw),
            }
        );
        var rough = new List<Results>();
        var final = session.Run(updates: rough.Add);
        Expect.True(final.IsFinal && rough.Count > 0, "rough results, then a final one");
        Expect.True(
            rough.All(results => !results.IsFinal && results.SensorCount == final.SensorCount),
            "each to be marked as rough"
        );
    }

    public static void ALiveRunEndsWhereAFreshOneWould()
    {
        // The south wall has a hole with the window's very corners, which stays open when the window goes.
        var first = Shoebox.Scene();
        var holed = new Shape(
            [.. Shoebox.Walls().VerticesM, .. Shoebox.Window().VerticesM],
            [
                .. Shoebox.Walls().Triangles.Skip(6),
                0,
                1,
                9,
                0,
                9,
                8,
                1,
                5,
                10,
                1,
                10,
                9,
                5,
                4,
                11,
                5,
                11,
                10,
                4,
                0,
                8,
                4,
                8,
                11,
            ]
        );
        var glazed = first with { Meshes = [first.Meshes[0] with { Shape = holed }, .. first.Meshes.Skip(1)] };
        var news = new BlockingCollection<Action>();
        using var live = new LiveRun(() => news.Add(() => { }));
        foreach (
            var scene in new[]
            {
                first,
                Shoebox.Scene(Shoebox.Window(0.2, 3.8)),
                glazed,
                glazed with
                {
                    Meshes = [.. glazed.Meshes.Take(3)],
                },
            }
        )
        {
            Expect.Equal(null, live.Want(scene, new()).Results);
            Expect.Eventually(news, () => live.State.IsDone);
            var expected = Shoebox.MeanDf(scene);
            Expect.Near(expected, live.State.Results!.Rooms.Single()["df"], 0.03 * expected);
            Expect.True(
                live.Want(scene with { Meshes = [.. scene.Meshes] }, new()).IsDone,
                "an equal scene not to be solved again"
            );
        }
    }

    public static void ColoursFollowTheScale()
    {
        using var session = Session.Open(Shoebox.Scene());
        var results = session.Run();
        var (mesh, scale) = (results.Paint("df"), results.ScaleOf("df"));
        Expect.Same(
            results.Metric("df").Select(value => scale.Colours[scale.Breaks.Count(limit => limit <= value)]),
            mesh.Colours
        );
        foreach (
            var (cell, sensor) in mesh.CornersM.InChunks(4).Zip(results.PositionsM(), (cell, sensor) => (cell, sensor))
        )
            Expect.Near(sensor.X + 10 * sensor.Y, Bounds.Of(cell).Centre is var centre ? centre.X + 10 * centre.Y : 0);
    }

    public static void LoopsBecomeAnOutlineWithItsHoles()
    {
        var (outer, hole) = (Shoebox.Plate(0).VerticesM, Shoebox.Plate(0, 1, 1).Moved(new(1, 1, 0)).VerticesM);
        var outline = FloorOutline.OfLoops([
            hole,
            outer.SelectMany(point => new[] { point, point }),
            [outer[0], outer[1]],
        ])!;
        Expect.Same(outer, outline.BoundaryM);
        Expect.Same(hole, outline.HolesM.Single());
    }

    public static void ASolidEnclosesOnlyWhatIsInIt()
    {
        Point3[] points = [new(2, 3, 1), new(2, 3, -1), new(2, 3, 4), new(5, 3, 1)];
        Expect.Same([true, false, false, false], points.Select(Shoebox.Solid(4, 6, 3).Encloses));
    }
}

using Autodesk.Revit.DB;
using Autodesk.Revit.DB.Architecture;
using Autodesk.Revit.UI;
using Fanlight.ForRevit;
using static Autodesk.Revit.DB.BuiltInCategory;

namespace Fanlight.Tests;

static class RevitTests
{
    const double Foot = 0.3048;

    public static void AModelIsReadInMetresWithItsGlassAndNorth()
    {
        var project = new Project();
        project.Document.ActiveProjectLocation.FakeAngle = Math.PI / 6;
        var scene = project.Read();
        Expect.Near(-30, scene.NorthDeg);
        var glass = scene.Meshes.Single(mesh => mesh.Role == Role.Glazing);
        Expect.Equal(Optics.Glass(0.7), glass.Material);
        Expect.Near(3, Bounds.Of(glass.Shape.VerticesM).Max.X);
        Expect.Equal(4, scene.Rooms.Single().Floors.Single().BoundaryM.Length);
        var expected = Shoebox.MeanDf(Shoebox.Scene());
        Expect.Near(expected, Shoebox.MeanDf(scene with { Weather = null }), 0.03 * expected);
    }

    public static void OnlyWhatStandsInThePhaseAndThePrimaryOptionIsRead()
    {
        var project = new Project();
        project.Add(OST_Walls, Shoebox.Window()).FakeOnlyIn = project.Earlier;
        project.Add(OST_Walls, Shoebox.Window()).DesignOption = new() { IsPrimary = false };
        project.Add(OST_Furniture, Shoebox.Plate(1));
        project.Add(OST_Mass, Shoebox.Solid(4, 6, 3));
        project.Add(OST_Mass, Shoebox.Solid(4, 6, 3).Moved(new(0, -20, 0)));
        project.AddRoom("Old", project.Earlier);
        project.AddRoom("Unplaced").Location = null;
        project.AddRoom("Open").FakeLoops = [];
        var scene = project.Read();
        Expect.Same(
            [Role.Wall, Role.Floor, Role.Roof, Role.Glazing, Role.Context],
            scene.Meshes.Select(mesh => mesh.Role)
        );
        Expect.Near(-20, Bounds.Of(scene.Meshes.Last().Shape.VerticesM).Min.Y);
        Expect.Same(["Office"], scene.Rooms.Select(room => room.Name));
        Expect.Contains("Open", scene.Warnings!.Single());
    }

    public static void EachInstanceOfALinkIsPlacedAndPhased()
    {
        var (host, linked) = (new Project(), new Project());
        linked.Add(OST_Columns, Shoebox.Window()).FakeOnlyIn = linked.Earlier;
        var type = host.Document.FakeAdd(
            new RevitLinkType { Name = "Neighbour", FakePhaseMap = { [host.Phase.Id] = linked.Phase.Id } }
        );
        foreach (var (document, xM) in new[] { (linked.Document, 20), (linked.Document, 40), (null, 60) })
            host.Document.FakeAdd(
                new RevitLinkInstance(document, new(new(0, 1, 0), new(-1, 0, 0), new(0, 0, 1), new(xM / Foot, 0, 0)))
                {
                    FakeType = type,
                }
            );
        var scene = host.Read();
        Expect.Equal(12, scene.Meshes.Select(mesh => mesh.Id).Distinct().Count());
        var window = Bounds.Of(scene.Meshes.Last().Shape.VerticesM);
        Expect.Near(40, window.Max.X);
        Expect.Near(3, window.Max.Y);
        Expect.Contains("Neighbour", scene.Warnings!.Single());
        Expect.Equal(1, scene.Rooms.Count);

        host.Room.Location = null;
        Expect.Equal(2, host.Read().Rooms.Count);
        type.FakePhaseMap[host.Phase.Id] = linked.Earlier.Id;
        Expect.Contains("no enclosed rooms", Expect.Throws<FanlightException>(() => host.Read()));
    }

    public static void OneButtonChecksPaintsListsAndWritesInOneTransaction()
    {
        using var project = new Project();
        project.Press("CheckCommand");
        // An edit while the check runs: the verdict must be that of the narrow window.
        Expect.Eventually(ExternalEvent.FakeIdleQueue, () => project.Window.FakeReadCount > 0);
        project.SetWindow(Shoebox.Window(1.9, 2.1));
        Expect.Eventually(ExternalEvent.FakeIdleQueue, () => TaskDialog.FakeShown.Count > 0);
        Expect.Contains("Office - falls short: ", TaskDialog.FakeShown.Single().MainContent);
        Expect.Same(["Daylight check"], project.Document.FakeTransactions);
        Expect.Equal("falls short", project.Written("Daylight Status"));
        Expect.Equal("the user's.txt", project.Document.Application.SharedParametersFilename);
        Expect.True(
            project.Painted.Count > 20 && project.Painted.All(point => Math.Abs(point.At.Z * Foot - 0.85) < 1e-6),
            "points on the work plane, in feet"
        );

        foreach (var (standard, hasSda) in new[] { ("lm83", true), ("en17037", false) })
        {
            var box = project.Revit.FakePanel.FakeItems.OfType<ComboBox>().Single();
            box.Current = box.FakeMembers.Single(member => member.Name == standard);
            project.Press("CheckCommand");
            Expect.Eventually(ExternalEvent.FakeIdleQueue, () => TaskDialog.FakeShown.Count > 0);
            Expect.Equal(hasSda, project.Written("Daylight sDA") is double);
            Expect.Equal(hasSda, project.Written("Daylight ASE") is double);
        }
        Expect.True(project.Written("Daylight Factor") is > 0.0 and < 1.0, "a low daylight factor");
    }

    public static void LiveModeFollowsAnEditAndReadsOnlyWhatChanged()
    {
        using var project = new Project();
        var liveButton = project.Revit.FakePanel.FakeItems.Single(item => item.Name == "LiveCommand");
        double Settled(int readCount)
        {
            Expect.Eventually(ExternalEvent.FakeIdleQueue, () =>
                project.Window.FakeReadCount == readCount && liveButton.ItemText == "Stop live"
            );
            return project.Painted.Average(point => point.Value);
        }
        project.Press("LiveCommand");
        var before = Settled(1);
        project.SetWindow(Shoebox.Window(1.8, 2.2));
        Expect.True(Settled(2) < before / 2, "less light from a narrower window");
        Expect.Equal(1, project.Walls.FakeReadCount);
        Expect.True(
            TaskDialog.FakeShown.Count == 0 && project.Written("Daylight Status") is null,
            "no dialog and no parameters"
        );
        project.Revit.ControlledApplication.FakeClose(project.Document);
        Expect.Eventually(ExternalEvent.FakeIdleQueue, () => liveButton.ItemText == "Live");
        Expect.Equal(0, TaskDialog.FakeShown.Count);
    }

    public static void APlanGetsItsOwnLevelInChunksThatRevitTakes()
    {
        var project = new Project();
        var sensors = Enumerable
            .Range(0, 1100)
            .Select(index => new Point3(0.5 + index * 0.002, 1, index < 1050 ? 0.85 : 2.5));
        using var session = Session.Open(project.Read() with { Weather = null, SensorsM = [.. sensors] });
        var results = session.Run();
        Painter.Paint(project.Plan, results);
        Painter.Paint(project.Plan, results);
        Expect.Same(results.Metric("df").Take(1050), project.Painted.Select(point => point.Value));
    }

    public static void AFailureIsOneDialogAndChangesNothing()
    {
        using var project = new Project();
        project.Room.Location = null;
        project.Press("CheckCommand");
        Expect.Eventually(ExternalEvent.FakeIdleQueue, () => TaskDialog.FakeShown.Count > 0);
        Expect.Contains("no enclosed rooms", TaskDialog.FakeShown.Single().MainInstruction);
        Expect.Equal(0, project.Document.FakeTransactions.Count);
    }

    /// <summary>The shoebox in feet, in a Revit that has loaded the add-in.</summary>
    sealed class Project : IDisposable
    {
        readonly AddIn addIn = new();
        readonly GraphicsStyle glassStyle;

        public readonly UIControlledApplication Revit = new();
        public readonly Document Document = new();
        public readonly Phase Earlier,
            Phase;
        public readonly View Plan;
        public readonly Element Walls,
            Window;
        public readonly Room Room;

        public Project()
        {
            (Earlier, Phase) = (Document.FakeAdd(new Phase()), Document.FakeAdd(new Phase()));
            Plan = Document.FakeAdd(new View { GenLevel = Document.FakeAdd(new Level { Name = "Ground" }) });
            glassStyle = Document.FakeAdd(
                new GraphicsStyle { GraphicsStyleCategory = new(OST_Windows, new() { Transparency = 85 }) }
            );
            Walls = Add(OST_Walls, Shoebox.Walls());
            Add(OST_Floors, Shoebox.Plate(0));
            Add(OST_Roofs, Shoebox.Plate(3));
            Window = Add(OST_Windows, Shoebox.Window());
            Window.FakeType = Document.FakeAdd(
                new ElementType
                {
                    FakeParameters = { [BuiltInParameter.ANALYTICAL_VISUAL_LIGHT_TRANSMITTANCE] = new(0.7) },
                }
            );
            SetWindow(Shoebox.Window());
            Room = AddRoom("Office");
            addIn.OnStartup(Revit);
        }

        public List<(XYZ At, double Value)> Painted => Plan.FakeManager!.FakePainted;

        public Element Add(BuiltInCategory category, Shape shape) =>
            Document.FakeAdd(new Element { Category = new(category), FakeGeometry = new(Solid(shape)) });

        public Room AddRoom(string name, Phase? phase = null) =>
            Document.FakeAdd(
                new Room
                {
                    Name = name,
                    Category = new(OST_Rooms),
                    Level = Plan.GenLevel!,
                    UnboundedHeight = 3 / Foot,
                    FakeLoops = [Feet(Shoebox.Plate(1.2))],
                    FakeParameters = { [BuiltInParameter.ROOM_PHASE] = new((phase ?? Phase).Id) },
                }
            );

        /// <summary>A family instance, whose pane is glass by its subcategory alone.</summary>
        public void SetWindow(Shape shape)
        {
            var pane = Solid(shape.Moved(new(-2, 0, 0)));
            pane.GraphicsStyleId = glassStyle.Id;
            Window.FakeGeometry = new(
                new GeometryInstance(new(pane), new(new(1, 0, 0), new(0, 1, 0), new(0, 0, 1), new(2 / Foot, 0, 0)))
            );
            Revit.ControlledApplication.FakeChange(Window);
        }

        public Scene Read() => new ModelReader(Document, ModelReader.PhaseOf(Plan)).Read(Weather.Open(Program.Epw));

        public void Press(string button)
        {
            TaskDialog.FakeShown.Clear();
            FileOpenDialog.FakeChoice = Program.Epw;
            var data = (PushButtonData)Revit.FakePanel.FakeItems.Single(item => item.Name == button).FakeData;
            var (command, message) = ((IExternalCommand)Activator.CreateInstance(Type.GetType(data.ClassName!)!)!, "");
            Expect.Equal(Result.Succeeded, command.Execute(new(new(new(Plan))), ref message, new()));
        }

        public object? Written(string name) =>
            Room.FakeParameters.Values.SingleOrDefault(parameter => parameter.FakeName == name)?.FakeValue;

        public void Dispose()
        {
            addIn.OnShutdown(Revit);
            while (ExternalEvent.FakeIdleQueue.TryTake(out _)) { }
        }

        static XYZ[] Feet(Shape shape) =>
            [.. shape.VerticesM.Select(at => new XYZ(at.X / Foot, at.Y / Foot, at.Z / Foot))];

        static Solid Solid(Shape shape) => new(new Face(new(Feet(shape), shape.Triangles)));
    }
}

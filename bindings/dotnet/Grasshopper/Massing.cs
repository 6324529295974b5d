using Grasshopper.Kernel;

namespace Fanlight.ForGrasshopper;

public sealed class FloorCutterComponent()
    : Component("Floor Cutter", "Massing", "Cuts floor plates from closed masses")
{
    public override Guid ComponentGuid => new("22664c80-1813-46dc-99e7-9073027807ee");

    protected override void RegisterInputParams(GH_InputParamManager inputs)
    {
        inputs.AddMeshParameter("Masses", "M", "Closed volumes", List);
        inputs.AddNumberParameter("Levels", "L", "The z of each floor", List);
    }

    protected override void RegisterOutputParams(GH_OutputParamManager outputs) =>
        outputs.AddMeshParameter("Floors", "F", "One for each level that cuts a mass", List);

    protected override void Solve(Wires wires)
    {
        // The ground floor lies in a mass's own base, where a section is ambiguous.
        const double LiftM = 0.001;
        var floors =
            from mass in wires.Shapes("Masses")
            from zM in wires.LengthsM("Levels")
            let outlines = Tools.CutFloor(mass, zM + LiftM)
            where outlines.Length > 0
            select wires.ToRhino(Tools.Triangulate(outlines).Moved(new(0, 0, -LiftM)));
        wires.GiveAll("Floors", floors.ToArray());
    }
}

public sealed class WindowsByRatioComponent()
    : Component("Windows by Ratio", "Massing", "Makes each floor plate a storey with windows")
{
    public override Guid ComponentGuid => new("9ee7b989-d149-4ab1-987d-93b2ac9294cb");

    protected override void RegisterInputParams(GH_InputParamManager inputs)
    {
        inputs.AddMeshParameter("Floors", "F", "Level plates, as from Floor Cutter", List);
        inputs.AddNumberParameter("Height", "H", "From floor to floor; 3.5 m by default", Item);
        inputs.AddNumberParameter(
            "Ratios",
            "R",
            "Glass as a share of each wall: one, or north, east, south and west; 0.4 by default",
            List
        );
        inputs.AddNumberParameter("Sill", "S", "Its height; 0.8 m by default", Item);
        inputs.AddNumberParameter("North", "N", "Degrees counter-clockwise from +Y, for four ratios", Item);
        MakeOptional(inputs, from: 1);
    }

    protected override void RegisterOutputParams(GH_OutputParamManager outputs)
    {
        outputs.AddGenericParameter(
            "Parts",
            "P",
            "Each storey's room, floor, ceiling, walls and windows, for Scene",
            List
        );
        outputs.AddMeshParameter("Windows", "W", "To look at", List);
    }

    protected override void Solve(Wires wires)
    {
        var (heightM, ratios) = (wires.LengthM("Height") ?? 3.5, wires.All<double>("Ratios"));
        var storeys = wires
            .Shapes("Floors")
            .Select((floor, index) => Tools.RoomOf($"floor {index}", floor) with { HeightM = heightM })
            .ToArray();
        var meshes = storeys
            .SelectMany(storey =>
                Tools.WindowsByRatio(storey, ratios, wires.LengthM("Sill"), wires.Value<double>("North") ?? 0)
            )
            .ToArray();
        wires.GiveAll("Parts", storeys.Concat<object>(meshes));
        wires.GiveAll(
            "Windows",
            meshes.Where(mesh => mesh.Role == Role.Glazing).Select(mesh => wires.ToRhino(mesh.Shape))
        );
    }
}

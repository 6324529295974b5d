using Grasshopper.Kernel;
using Grasshopper.Kernel.Types;
using Rhino;

namespace Fanlight.ForGrasshopper;

public sealed class AddInInfo : GH_AssemblyInfo
{
    public override string Name => "Fanlight";
    public override string Description => "Daylight prediction";
    public override Guid Id => new("b8e80311-1be6-43b7-bb3f-a45cd1f83c99");
}

/// <summary>What all the components share: the tab, the reading of inputs, and the showing of errors.</summary>
public abstract class Component : GH_Component
{
    protected const GH_ParamAccess Item = GH_ParamAccess.item,
        List = GH_ParamAccess.list;

    protected Component(string name, string panel, string description)
        : base(name, name, description, "Fanlight", panel) => IconDisplayMode = GH_IconDisplayMode.name;

    protected abstract void Solve(Wires wires);

    protected sealed override void SolveInstance(IGH_DataAccess access)
    {
        try
        {
            var units = RhinoDoc.ActiveDoc?.ModelUnitSystem ?? UnitSystem.Meters;
            Solve(new(access, RhinoMath.UnitScale(units, UnitSystem.Meters)));
        }
        catch (FanlightException error)
        {
            AddRuntimeMessage(GH_RuntimeMessageLevel.Error, error.Message);
        }
    }

    protected void Warn(IEnumerable<string> warnings)
    {
        foreach (var warning in warnings.Where(warning => warning != ""))
            AddRuntimeMessage(GH_RuntimeMessageLevel.Warning, warning);
    }

    /// <summary>A relative path starts at the definition's folder.</summary>
    protected string Resolve(string path) =>
        OnPingDocument()?.FilePath is { Length: > 0 } file ? Path.Combine(Path.GetDirectoryName(file)!, path) : path;

    protected static void MakeOptional(GH_InputParamManager inputs, int from)
    {
        for (var index = from; index < inputs.ParamCount; index++)
            inputs[index].Optional = true;
    }
}

/// <summary>
/// One iteration's inputs and outputs, by name. Lengths are in Rhino's units on the wires, and in metres here.
/// </summary>
public sealed class Wires(IGH_DataAccess access, double metresPerUnit)
{
    public int Iteration => access.Iteration;

    public string? Text(string name)
    {
        string? text = null;
        return access.GetData(name, ref text) && !string.IsNullOrWhiteSpace(text) ? text!.Trim() : null;
    }

    public T? Value<T>(string name)
        where T : struct
    {
        T value = default;
        return access.GetData(name, ref value) ? value : null;
    }

    /// <summary>Without its nulls.</summary>
    public List<T> All<T>(string name)
    {
        var items = new List<T>();
        access.GetDataList(name, items);
        items.RemoveAll(item => item is null);
        return items;
    }

    /// <summary>What another Fanlight component gave.</summary>
    public T? Own<T>(string name)
        where T : class
    {
        GH_ObjectWrapper? wrapper = null;
        return access.GetData(name, ref wrapper) && wrapper?.Value is { } value
            ? value as T ?? throw new FanlightException($"{name} comes from the wrong kind of component: it is {value}")
            : null;
    }

    public double? LengthM(string name) => Value<double>(name) * metresPerUnit;

    public IEnumerable<double> LengthsM(string name) => All<double>(name).Select(length => length * metresPerUnit);

    public Point3[] PointsM(string name) => [.. All<Rhino.Geometry.Point3d>(name).Select(FromRhino)];

    /// <summary>A null mesh is an error, since leaving out a wall would let light in.</summary>
    public Shape[] Shapes(string name)
    {
        var meshes = new List<Rhino.Geometry.Mesh?>();
        access.GetDataList(name, meshes);
        return meshes
            .Select(
                (mesh, index) =>
                    mesh is null
                        ? throw new FanlightException($"item {index} of {name} is null")
                        : new Shape([.. mesh.Vertices.ToPoint3dArray().Select(FromRhino)], mesh.Faces.ToIntArray(true))
            )
            .ToArray();
    }

    public void Give(string name, object? value) => access.SetData(name, value);

    public void GiveAll(string name, System.Collections.IEnumerable values) => access.SetDataList(name, values);

    public Rhino.Geometry.Point3d ToRhino(Point3 pointM) =>
        new(pointM.X / metresPerUnit, pointM.Y / metresPerUnit, pointM.Z / metresPerUnit);

    public Rhino.Geometry.Mesh ToRhino(Shape shape)
    {
        var mesh = MeshOf(shape.VerticesM);
        foreach (var corners in shape.Triangles.InChunks(3))
            mesh.Faces.AddFace(corners[0], corners[1], corners[2]);
        mesh.Normals.ComputeNormals();
        return mesh;
    }

    public Rhino.Geometry.Mesh ToRhino(ColourMesh painted)
    {
        var mesh = MeshOf(painted.CornersM);
        for (var face = 0; face < painted.Colours.Length; face++)
        {
            var (red, green, blue) = painted.Colours[face];
            mesh.Faces.AddFace(4 * face, 4 * face + 1, 4 * face + 2, 4 * face + 3);
            for (var corner = 0; corner < 4; corner++)
                mesh.VertexColors.Add(red, green, blue);
        }
        mesh.Normals.ComputeNormals();
        return mesh;
    }

    Point3 FromRhino(Rhino.Geometry.Point3d point) => new Point3(point.X, point.Y, point.Z) * metresPerUnit;

    Rhino.Geometry.Mesh MeshOf(Point3[] verticesM)
    {
        var mesh = new Rhino.Geometry.Mesh();
        mesh.Vertices.UseDoublePrecisionVertices = true;
        foreach (var vertex in verticesM)
            mesh.Vertices.Add(ToRhino(vertex));
        return mesh;
    }
}

// As much of RhinoCommon as the add-in uses. A member whose name starts with Fake is the tests' own.

using System.Collections.Concurrent;

namespace Rhino
{
    public enum UnitSystem
    {
        Millimeters = 2,
        Meters = 4,
    }

    public sealed class RhinoDoc
    {
        public static RhinoDoc? ActiveDoc { get; set; } = new();
        public UnitSystem ModelUnitSystem { get; set; } = UnitSystem.Meters;
    }

    public static class RhinoMath
    {
        public static double UnitScale(UnitSystem from, UnitSystem to) => Metres(from) / Metres(to);

        static double Metres(UnitSystem unit) => unit == UnitSystem.Meters ? 1 : 0.001;
    }

    public static class RhinoApp
    {
        public static readonly BlockingCollection<Action> FakeUiQueue = [];

        public static void InvokeOnUiThread(Delegate method, params object[] args) =>
            FakeUiQueue.Add(() => method.DynamicInvoke(args));
    }
}

namespace Rhino.Geometry
{
    public record struct Point3d(double X, double Y, double Z);

    public class Mesh
    {
        public Collections.MeshVertexList Vertices { get; } = new();
        public Collections.MeshFaceList Faces { get; } = new();
        public Collections.MeshVertexColorList VertexColors { get; } = new();
        public Collections.MeshVertexNormalList Normals { get; } = new();
    }
}

namespace Rhino.Geometry.Collections
{
    public class MeshVertexList
    {
        readonly List<Point3d> points = [];

        public bool UseDoublePrecisionVertices { get; set; }

        public void Add(Point3d vertex) => points.Add(vertex);

        public Point3d[] ToPoint3dArray() => [.. points];
    }

    public class MeshFaceList
    {
        readonly List<int[]> faces = [];

        public int Count => faces.Count;

        public void AddFace(int a, int b, int c) => faces.Add([a, b, c]);

        public void AddFace(int a, int b, int c, int d) => faces.Add([a, b, c, d]);

        public int[] ToIntArray(bool asTriangles) =>
            [
                .. faces.SelectMany(face =>
                    asTriangles && face.Length == 4 ? [face[0], face[1], face[2], face[0], face[2], face[3]] : face
                ),
            ];
    }

    public class MeshVertexColorList
    {
        public readonly List<(int, int, int)> FakeColours = [];

        public void Add(int red, int green, int blue) => FakeColours.Add((red, green, blue));
    }

    public class MeshVertexNormalList
    {
        public bool ComputeNormals() => true;
    }
}

namespace Rhino.Display
{
    public sealed class DisplayPipeline
    {
        public readonly List<string> FakeTexts = [];

        public void Draw2dText(
            string text,
            System.Drawing.Color color,
            Geometry.Point3d worldCoordinate,
            bool middleJustified,
            int height
        ) => FakeTexts.Add(text);
    }
}

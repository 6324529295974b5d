// RevitAPI's geometry and its Analysis Visualization Framework.

using System.Collections;

namespace Autodesk.Revit.DB
{
    public record XYZ(double X, double Y, double Z)
    {
        public static XYZ Zero { get; } = new(0, 0, 0);
    }

    public record Transform(XYZ BasisX, XYZ BasisY, XYZ BasisZ, XYZ Origin);

    public record Color(byte Red, byte Green, byte Blue);

    public class Options
    {
        public ViewDetailLevel DetailLevel { get; set; }
    }

    public class SpatialElementBoundaryOptions
    {
        public SpatialElementBoundaryLocation SpatialElementBoundaryLocation { get; set; }
    }

    public class BoundarySegment(XYZ start, XYZ end)
    {
        public Curve GetCurve() => new(start, end);
    }

    public class GeometryObject
    {
        public ElementId GraphicsStyleId { get; set; } = ElementId.InvalidElementId;
    }

    public class Curve(XYZ start, XYZ end) : GeometryObject
    {
        public IList<XYZ> Tessellate() => [start, end];
    }

    public class GeometryElement(params GeometryObject[] parts) : GeometryObject, IEnumerable<GeometryObject>
    {
        public IEnumerator<GeometryObject> GetEnumerator() => parts.AsEnumerable().GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    }

    public class GeometryInstance(GeometryElement symbol, Transform transform) : GeometryObject
    {
        public Transform Transform => transform;

        public GeometryElement GetSymbolGeometry() => symbol;
    }

    public class Solid(params Face[] faces) : GeometryObject
    {
        public IEnumerable Faces => faces;
    }

    public class Face(Mesh mesh) : GeometryObject
    {
        public ElementId MaterialElementId => mesh.MaterialElementId;

        public Mesh? Triangulate() => mesh;
    }

    public class Mesh(XYZ[] vertices, int[] triangles) : GeometryObject
    {
        public ElementId MaterialElementId { get; set; } = ElementId.InvalidElementId;
        public IList<XYZ> Vertices => vertices;
        public int NumTriangles => triangles.Length / 3;

        public MeshTriangle get_Triangle(int index) => new([.. triangles.Skip(3 * index).Take(3)]);
    }

    public class MeshTriangle(int[] corners)
    {
        public uint get_Index(int corner) => (uint)corners[corner];
    }
}

namespace Autodesk.Revit.DB.Analysis
{
    public enum AnalysisDisplayStyleMarkerType
    {
        Square,
    }

    public enum AnalysisDisplayStyleMarkerTextLabelType
    {
        ShowNone,
    }

    public record AnalysisDisplayColorEntry(Color Color);

    public class AnalysisDisplayColorSettings
    {
        public Color? MinColor { get; set; }
        public Color? MaxColor { get; set; }

        public void SetIntermediateColors(IList<AnalysisDisplayColorEntry> map) { }
    }

    public class AnalysisDisplayMarkersAndTextSettings
    {
        public AnalysisDisplayStyleMarkerType MarkerType { get; set; }
        public double MarkerSize { get; set; }
        public AnalysisDisplayStyleMarkerTextLabelType TextLabelType { get; set; }
    }

    public class AnalysisDisplayLegendSettings
    {
        public bool ShowLegend { get; set; }
        public bool ShowDataDescription { get; set; }
    }

    public class AnalysisDisplayStyle : Element
    {
        public static ElementId FindByName(Document document, string name) =>
            document.FakeElements.OfType<AnalysisDisplayStyle>().SingleOrDefault(style => style.Name == name)?.Id
            ?? ElementId.InvalidElementId;

        public static AnalysisDisplayStyle CreateAnalysisDisplayStyle(
            Document document,
            string name,
            AnalysisDisplayMarkersAndTextSettings markers,
            AnalysisDisplayColorSettings colours,
            AnalysisDisplayLegendSettings legend
        )
        {
            document.FakeModify();
            return document.FakeAdd(new AnalysisDisplayStyle { Name = name });
        }
    }

    public record AnalysisResultSchema(string Name, string Description)
    {
        public ElementId? AnalysisDisplayStyleId { get; set; }
    }

    public class FieldDomainPointsByXYZ(IList<XYZ> points)
    {
        public IList<XYZ> FakePoints { get; } =
            points.Count <= 1000 ? points : throw new ArgumentException("more than 1000 points");
    }

    public record ValueAtPoint(IList<double> FakeValues);

    public record FieldValues(IList<ValueAtPoint> FakeValues);

    public class SpatialFieldManager
    {
        readonly List<AnalysisResultSchema> schemas = [];

        public readonly List<(XYZ At, double Value)> FakePainted = [];

        public static SpatialFieldManager? GetSpatialFieldManager(View view) => view.FakeManager;

        public static SpatialFieldManager CreateSpatialFieldManager(View view, int numberOfMeasurements) =>
            view.FakeManager = new();

        public void Clear() => FakePainted.Clear();

        public IList<int> GetRegisteredResults() => [.. Enumerable.Range(0, schemas.Count)];

        public AnalysisResultSchema GetResultSchema(int idx) => schemas[idx];

        public void SetResultSchema(int idx, AnalysisResultSchema resultSchema) => schemas[idx] = resultSchema;

        public int AddSpatialFieldPrimitive() => 0;

        public int RegisterResult(AnalysisResultSchema resultSchema)
        {
            schemas.Add(
                schemas.All(known => known.Name != resultSchema.Name)
                    ? resultSchema
                    : throw new ArgumentException("its name is taken")
            );
            return schemas.Count - 1;
        }

        public void UpdateSpatialFieldPrimitive(
            int idx,
            FieldDomainPointsByXYZ points,
            FieldValues values,
            int resultIndex
        ) =>
            FakePainted.AddRange(
                points.FakePoints.Zip(values.FakeValues, (at, value) => (at, value.FakeValues.Single()))
            );
    }
}

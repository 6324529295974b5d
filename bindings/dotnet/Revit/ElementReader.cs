using Autodesk.Revit.DB;
using static Autodesk.Revit.DB.BuiltInCategory;

namespace Fanlight.ForRevit;

/// <summary>Turns one element into its opaque mesh and its glass.</summary>
static class ElementReader
{
    /// <summary>In percent. Revit's stock glass has 85 or 90.</summary>
    const int LeastGlassTransparency = 30;

    /// <summary>Any other category, such as furniture or ducts, is left out.</summary>
    public static readonly Dictionary<BuiltInCategory, Role> Roles = new (Role Role, BuiltInCategory[] Categories)[]
    {
        (Role.Wall, [OST_Walls, OST_CurtainWallPanels, OST_Cornices]),
        (Role.Floor, [OST_Floors, OST_Stairs, OST_Ramps, OST_EdgeSlab, OST_StructuralFoundation, OST_BuildingPad]),
        (Role.Ceiling, [OST_Ceilings]),
        (Role.Roof, [OST_Roofs, OST_RoofSoffit, OST_Fascia]),
        (Role.Frame, [OST_Windows, OST_CurtainWallMullions]),
        (Role.Door, [OST_Doors]),
        (Role.Shade, [OST_StairsRailing]),
        (Role.Terrain, [OST_Topography, OST_Toposolid]),
        (Role.Tree, [OST_Planting]),
        (Role.Context, [OST_Mass, OST_Site]),
        (Role.Other, [OST_Columns, OST_StructuralColumns, OST_StructuralFraming, OST_GenericModel]),
    }
        .SelectMany(group => group.Categories.Select(category => (category, group.Role)))
        .ToDictionary(each => each.category, each => each.Role);

    public static Point3 ToPoint(this XYZ point) => new(point.X, point.Y, point.Z);

    public static Placement ToPlacement(this Transform transform) =>
        new(
            transform.BasisX.ToPoint(),
            transform.BasisY.ToPoint(),
            transform.BasisZ.ToPoint(),
            transform.Origin.ToPoint()
        );

    public static SceneMesh[] Read(Element element, string id, Placement toMetres)
    {
        var (document, category) = (element.Document, element.Category.BuiltInCategory);
        var role = Roles[category];
        // With no view in the options, nothing that a view hides or cuts is lost.
        var geometry = element.get_Geometry(new Options { DetailLevel = ViewDetailLevel.Fine });
        // Masses and planting are often drawn see-through, but are not.
        var mayHaveGlass = role is not (Role.Context or Role.Terrain or Role.Tree);
        var pieces = Pieces(document, geometry, toMetres)
            .ToLookup(
                piece => mayHaveGlass && piece.Material?.Transparency >= LeastGlassTransparency,
                piece => piece.Shape
            );

        var meshes = new List<SceneMesh>();
        if (pieces[false].Any())
            meshes.Add(new(id, role, Shape.Join(pieces[false]), Name: element.Name));
        if (pieces[true].Any())
        {
            var type = document.GetElement(element.GetTypeId());
            var stated = type?.get_Parameter(BuiltInParameter.ANALYTICAL_VISUAL_LIGHT_TRANSMITTANCE)?.AsDouble();
            var (glass, shape) = (stated is > 0 and <= 1 ? Optics.Glass(stated.Value) : null, Shape.Join(pieces[true]));
            meshes.Add(
                role == Role.Shade
                    ? new($"{id}/glass", role, shape, glass ?? Optics.Glass(Optics.DefaultTransmittance), element.Name)
                    : new(
                        $"{id}/glass",
                        Role.Glazing,
                        shape,
                        glass,
                        element.Name,
                        HasFrame: pieces[false].Any() || category == OST_CurtainWallPanels
                    )
            );
        }
        return [.. meshes];
    }

    static IEnumerable<(Shape Shape, Material? Material)> Pieces(
        Document document,
        GeometryElement? geometry,
        Placement toMetres
    )
    {
        // A family's glass often has no material but that of its subcategory.
        (Shape, Material?) Piece(Mesh mesh, ElementId material, GeometryObject owner) =>
            (
                ToShape(mesh, toMetres),
                document.GetElement(material) as Material
                    ?? (document.GetElement(owner.GraphicsStyleId) as GraphicsStyle)?.GraphicsStyleCategory?.Material
            );

        var pieces = (geometry ?? Enumerable.Empty<GeometryObject>()).SelectMany(part =>
            part switch
            {
                GeometryInstance instance => Pieces(
                    document,
                    instance.GetSymbolGeometry(),
                    toMetres.After(instance.Transform.ToPlacement())
                ),
                Solid solid => from Face face in solid.Faces
                let mesh = face.Triangulate()
                where mesh != null
                select Piece(mesh, face.MaterialElementId, solid),
                Mesh mesh => [Piece(mesh, mesh.MaterialElementId, mesh)],
                _ => [],
            }
        );
        return pieces.Where(piece => piece.Item1.Triangles.Length > 0);
    }

    static Shape ToShape(Mesh mesh, Placement toMetres) =>
        new(
            [.. mesh.Vertices.Select(vertex => toMetres.Apply(vertex.ToPoint()))],
            [
                .. Enumerable
                    .Range(0, mesh.NumTriangles)
                    .Select(index => mesh.get_Triangle(index))
                    .SelectMany(triangle => Enumerable.Range(0, 3).Select(corner => (int)triangle.get_Index(corner))),
            ]
        );
}

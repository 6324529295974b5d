using Autodesk.Revit.DB;
using Autodesk.Revit.DB.Architecture;

namespace Fanlight.ForRevit;

/// <summary>
/// Reads a document in one phase, with its links and primary design options. It remembers what has not changed.
/// </summary>
sealed class ModelReader(Document host, ElementId phase)
{
    sealed record Part(SceneMesh[] Meshes, SceneRoom[] LinkedRooms, string[] Warnings, bool IsMass = false);

    readonly Dictionary<ElementId, Part[]> parts = [];

    /// <summary>The view's, or else the last.</summary>
    public static ElementId PhaseOf(View view) =>
        view.get_Parameter(BuiltInParameter.VIEW_PHASE)?.AsElementId() is { } id
        && view.Document.GetElement(id) is Phase
            ? id
            : LastPhase(view.Document);

    /// <summary>With those that are unplaced or not enclosed.</summary>
    public static IEnumerable<Room> RoomsOf(Document document, ElementId phase) =>
        new FilteredElementCollector(document)
            .WherePasses(new RoomFilter())
            .OfType<Room>()
            .Where(room => IsPrimary(room) && room.get_Parameter(BuiltInParameter.ROOM_PHASE).AsElementId() == phase);

    public void Forget(IEnumerable<ElementId> changed)
    {
        foreach (var id in changed)
        {
            parts.Remove(id);
            // These change elements that Revit does not list as changed.
            if (host.GetElement(id) is Material or ElementType or GraphicsStyle)
                parts.Clear();
        }
    }

    public Scene Read(Weather weather)
    {
        var source = new Source(host, phase, Placement.Scale(Placement.MetresPerFoot), "", [host]);
        var read = source.Elements().SelectMany(element => Remembered(element, source)).ToArray();
        var warnings = read.SelectMany(part => part.Warnings).ToList();
        // A services or structural model has its rooms in a link. Beside rooms of its own, a link's are the
        // neighbours'.
        var linkedRooms = read.SelectMany(part => part.LinkedRooms).ToArray();
        var rooms = source.Rooms(warnings) is { Length: > 0 } own ? own : linkedRooms;
        if (rooms.Length == 0)
            throw new FanlightException(
                $"{host.Title} has no enclosed rooms in the phase {host.GetElement(phase).Name}"
            );

        // A mass around a room is the building's own concept. Any other is a neighbour.
        var inside = rooms.Select(room => Bounds.Of(room.Floors[0].BoundaryM).Centre + new Point3(0, 0, 1)).ToArray();
        var meshes = read.SelectMany(part =>
            part.Meshes.Where(mesh => !(part.IsMass && inside.Any(mesh.Shape.Encloses)))
        );
        // Revit's angle turns the model to true north, so it is north's angle clockwise from the model's +Y.
        var northDeg = -host.ActiveProjectLocation.GetProjectPosition(XYZ.Zero).Angle * 180 / Math.PI;
        return new([.. meshes], rooms, weather, northDeg, Name: host.Title, Warnings: [.. warnings.Distinct()]);
    }

    Part[] Remembered(Element element, Source source) =>
        parts.TryGetValue(element.Id, out var known) ? known : parts[element.Id] = source.Read(element);

    static bool IsPrimary(Element element) => element.DesignOption?.IsPrimary ?? true;

    static ElementId LastPhase(Document document) => document.Phases.get_Item(document.Phases.Size - 1).Id;

    /// <summary>The host or one instance of a link. Ids repeat between instances, so each has a prefix.</summary>
    sealed record Source(Document Document, ElementId Phase, Placement ToMetres, string Prefix, Document[] Chain)
    {
        public IEnumerable<Element> Elements() =>
            new FilteredElementCollector(Document)
                .WhereElementIsNotElementType()
                .WherePasses(new ElementMulticategoryFilter(ElementReader.Roles.Keys.ToList()))
                .Where(element =>
                    element.GetPhaseStatus(Phase)
                        is ElementOnPhaseStatus.New
                            or ElementOnPhaseStatus.Existing
                            or ElementOnPhaseStatus.None
                )
                .Concat(new FilteredElementCollector(Document).OfClass(typeof(RevitLinkInstance)))
                .Where(IsPrimary);

        public Part[] Read(Element element)
        {
            if (element is RevitLinkInstance link)
                return ReadLink(link);
            var (meshes, category) = (
                ElementReader.Read(element, Prefix + element.UniqueId, ToMetres),
                element.Category.BuiltInCategory
            );
            var isBlind = category == BuiltInCategory.OST_Windows && meshes.Length == 1 && meshes[0].Role == Role.Frame;
            string[] warnings = isBlind
                ? [$"windows of the type {element.Name} have no transparent material, and are opaque"]
                : [];
            return [new(meshes, [], warnings, IsMass: category == BuiltInCategory.OST_Mass)];
        }

        Part[] ReadLink(RevitLinkInstance link)
        {
            var type = (RevitLinkType)Document.GetElement(link.GetTypeId());
            // A nested link is read through its parent, and only if it is attached, as Revit shows it.
            if (Chain.Length == 1 ? type.IsNestedLink : type.AttachmentType != AttachmentType.Attachment)
                return [];
            if (link.GetLinkDocument() is not { } linked)
                return [new([], [], [$"the link {type.Name} is not loaded, so it casts no shade"])];
            if (Chain.Contains(linked))
                return [];
            var linkedPhase = type.GetPhaseMap().TryGetValue(Phase, out var mapped) ? mapped : LastPhase(linked);
            var toMetres = ToMetres.After(link.GetTotalTransform().ToPlacement());
            var source = new Source(linked, linkedPhase, toMetres, $"{Prefix}{link.UniqueId}/", [.. Chain, linked]);
            return [.. source.Elements().SelectMany(source.Read), new([], source.Rooms([]), [])];
        }

        public SceneRoom[] Rooms(List<string> warnings)
        {
            var options = new SpatialElementBoundaryOptions
            {
                SpatialElementBoundaryLocation = SpatialElementBoundaryLocation.Finish,
            };
            var placed = RoomsOf(Document, Phase).Where(room => room.Location != null);
            var rooms = new List<SceneRoom>();
            foreach (var room in placed)
            {
                // Boundaries lie at the level's computation height, not on the floor.
                var floorFt = room.Level.ProjectElevation + room.BaseOffset;
                var loops = (room.GetBoundarySegments(options) ?? []).Select(loop =>
                    loop.SelectMany(segment => segment.GetCurve().Tessellate())
                        .Select(point => ToMetres.Apply(new(point.X, point.Y, floorFt)))
                );
                if (room.Area > 0 && FloorOutline.OfLoops(loops) is { } floor)
                    rooms.Add(
                        new(
                            Prefix + room.UniqueId,
                            [floor],
                            room.UnboundedHeight * Placement.MetresPerFoot,
                            room.Name,
                            room.Level.Name
                        )
                    );
                else
                    warnings.Add($"the room {room.Name} is not enclosed or is redundant, and was left out");
            }
            return [.. rooms];
        }
    }
}

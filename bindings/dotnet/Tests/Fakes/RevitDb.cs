// As much of RevitAPI as the add-in uses. A member whose name starts with Fake is the tests' own, as are most setters.
// Like Revit, it refuses a call from another thread, and a change outside a transaction.

using System.Collections;

namespace Autodesk.Revit.Attributes
{
    public enum TransactionMode
    {
        Manual,
    }

    [AttributeUsage(AttributeTargets.Class)]
    public sealed class TransactionAttribute(TransactionMode mode) : Attribute
    {
        public TransactionMode Mode => mode;
    }
}

namespace Autodesk.Revit.ApplicationServices
{
    public class Application
    {
        public string SharedParametersFilename { get; set; } = "the user's.txt";

        public DB.DefinitionFile OpenSharedParameterFile() =>
            File.Exists(SharedParametersFilename) ? new() : throw new FileNotFoundException();
    }

    public class ControlledApplication
    {
        public event EventHandler<DB.Events.DocumentChangedEventArgs>? DocumentChanged;
        public event EventHandler<DB.Events.DocumentClosingEventArgs>? DocumentClosing;

        public void FakeChange(DB.Element element) => DocumentChanged?.Invoke(this, new(element));

        public void FakeClose(DB.Document document)
        {
            DocumentClosing?.Invoke(this, new(document));
            document.IsValidObject = false;
        }
    }
}

namespace Autodesk.Revit.DB.Events
{
    public class DocumentChangedEventArgs(Element modified) : EventArgs
    {
        public Document GetDocument() => modified.Document;

        public ICollection<ElementId> GetModifiedElementIds() => [modified.Id];

        public ICollection<ElementId> GetDeletedElementIds() => [];
    }

    public class DocumentClosingEventArgs(Document document) : EventArgs
    {
        public Document Document => document;
    }
}

namespace Autodesk.Revit.DB.Architecture
{
    public class RoomFilter() : ElementFilter(element => element is Room);

    public class Room : Element
    {
        public XYZ[][] FakeLoops = [];

        public double Area => FakeLoops.Length;
        public double BaseOffset { get; set; }
        public double UnboundedHeight { get; set; }
        public Level Level { get; set; } = null!;
        public object? Location { get; set; } = new();

        public IList<IList<BoundarySegment>>? GetBoundarySegments(SpatialElementBoundaryOptions options) =>
            [
                .. FakeLoops.Select(loop =>
                    loop.Select((start, index) => new BoundarySegment(start, loop[(index + 1) % loop.Length])).ToList()
                ),
            ];
    }
}

namespace Autodesk.Revit.DB
{
    public enum BuiltInCategory
    {
        INVALID,
        OST_Walls,
        OST_CurtainWallPanels,
        OST_Cornices,
        OST_Floors,
        OST_Stairs,
        OST_Ramps,
        OST_EdgeSlab,
        OST_StructuralFoundation,
        OST_BuildingPad,
        OST_Ceilings,
        OST_Roofs,
        OST_RoofSoffit,
        OST_Fascia,
        OST_Windows,
        OST_CurtainWallMullions,
        OST_Doors,
        OST_StairsRailing,
        OST_Topography,
        OST_Toposolid,
        OST_Planting,
        OST_Mass,
        OST_Site,
        OST_Columns,
        OST_StructuralColumns,
        OST_StructuralFraming,
        OST_GenericModel,
        OST_Rooms,
        OST_Furniture,
    }

    public enum BuiltInParameter
    {
        VIEW_PHASE,
        ROOM_PHASE,
        ANALYTICAL_VISUAL_LIGHT_TRANSMITTANCE,
    }

    public enum ElementOnPhaseStatus
    {
        None,
        Past,
        Existing,
        Demolished,
        New,
        Temporary,
        Future,
    }

    public enum AttachmentType
    {
        Overlay,
        Attachment,
    }

    public enum ViewDetailLevel
    {
        Fine,
    }

    public enum SpatialElementBoundaryLocation
    {
        Finish,
    }

    public enum TransactionStatus
    {
        Started,
        Committed,
    }

    public sealed record ElementId(long Value)
    {
        public static ElementId InvalidElementId { get; } = new(-1);
    }

    public class Document
    {
        readonly Thread thread = Thread.CurrentThread;
        readonly List<Element> elements = [];

        public readonly List<string> FakeTransactions = [];
        public bool IsModifiable { get; set; }
        public bool IsValidObject { get; set; } = true;
        public bool IsFamilyDocument { get; set; }
        public string Title => "Project";
        public ApplicationServices.Application Application { get; } = new();
        public ProjectLocation ActiveProjectLocation { get; } = new();
        public PhaseArray Phases => new([.. FakeElements.OfType<Phase>()]);
        public BindingMap ParameterBindings => new(this);

        public List<Element> FakeElements =>
            Thread.CurrentThread == thread && IsValidObject
                ? elements
                : throw new InvalidOperationException("closed, or not Revit's thread");

        public Element GetElement(ElementId id) => FakeElements.Find(element => element.Id == id)!;

        public void Regenerate() => FakeModify();

        public bool FakeModify() =>
            IsModifiable ? true : throw new InvalidOperationException("there is no transaction");

        public T FakeAdd<T>(T element)
            where T : Element
        {
            (element.Document, element.Id) = (this, new(elements.Count));
            FakeElements.Add(element);
            return element;
        }
    }

    public sealed class Transaction(Document document, string name) : IDisposable
    {
        public void Start() => document.IsModifiable = true;

        public void Dispose() => document.IsModifiable = false;

        public TransactionStatus Commit()
        {
            document.FakeTransactions.Add(name);
            return TransactionStatus.Committed;
        }
    }

    public class Element
    {
        public readonly Dictionary<object, Parameter> FakeParameters = [];
        public GeometryElement? FakeGeometry;
        public Element? FakeType;
        public Phase? FakeOnlyIn;
        public int FakeReadCount;

        public Document Document { get; set; } = null!;
        public ElementId Id { get; set; } = null!;
        public string UniqueId => $"id-{Id.Value}";
        public string Name { get; set; } = "";
        public Category Category { get; set; } = new(BuiltInCategory.INVALID);
        public DesignOption? DesignOption { get; set; }
        public bool IsValidObject => Document.IsValidObject;

        public ElementId GetTypeId() => FakeType?.Id ?? ElementId.InvalidElementId;

        public Parameter get_Parameter(BuiltInParameter id) =>
            FakeParameters.TryGetValue(id, out var parameter) ? parameter : null!;

        public Parameter get_Parameter(Guid id) =>
            FakeParameters.TryGetValue(id, out var parameter) ? parameter : null!;

        public ElementOnPhaseStatus GetPhaseStatus(ElementId phase) =>
            FakeOnlyIn is null || FakeOnlyIn.Id == phase
                ? ElementOnPhaseStatus.Existing
                : ElementOnPhaseStatus.Demolished;

        public GeometryElement? get_Geometry(Options options)
        {
            FakeReadCount++;
            return FakeGeometry;
        }
    }

    public class ElementType : Element;

    public class Phase : Element;

    public class DesignOption : Element
    {
        public bool IsPrimary { get; set; }
    }

    public class Level : Element
    {
        public double ProjectElevation { get; set; }
    }

    public class Material : Element
    {
        public int Transparency { get; set; }
    }

    public class GraphicsStyle : Element
    {
        public Category? GraphicsStyleCategory { get; set; }
    }

    public class View : Element
    {
        public Analysis.SpatialFieldManager? FakeManager;

        public Level? GenLevel { get; set; }

        public bool AllowsAnalysisDisplay() => true;
    }

    public class RevitLinkType : ElementType
    {
        public bool IsNestedLink { get; set; }
        public AttachmentType AttachmentType { get; set; }

        public IDictionary<ElementId, ElementId> GetPhaseMap() => FakePhaseMap;

        public readonly Dictionary<ElementId, ElementId> FakePhaseMap = [];
    }

    public class RevitLinkInstance(Document? linked, Transform transform) : Element
    {
        public Document? GetLinkDocument() => linked;

        public Transform GetTotalTransform() => transform;
    }

    public record Category(BuiltInCategory BuiltInCategory, Material? Material = null)
    {
        public static Category GetCategory(Document document, BuiltInCategory id) => new(id);
    }

    public class PhaseArray(Phase[] phases)
    {
        public int Size => phases.Length;

        public Phase get_Item(int index) => phases[index];
    }

    public record ProjectPosition(double Angle);

    public class ProjectLocation
    {
        public double FakeAngle;

        public ProjectPosition GetProjectPosition(XYZ point) => new(FakeAngle);
    }

    public abstract class ElementFilter(Func<Element, bool> passes)
    {
        public Func<Element, bool> FakePasses => passes;
    }

    public class ElementMulticategoryFilter(ICollection<BuiltInCategory> categories)
        : ElementFilter(element => categories.Contains(element.Category.BuiltInCategory));

    public class FilteredElementCollector(Document document) : IEnumerable<Element>
    {
        readonly List<Element> elements = [.. document.FakeElements];

        public FilteredElementCollector WherePasses(ElementFilter filter) => Keep(filter.FakePasses);

        public FilteredElementCollector OfClass(Type type) => Keep(type.IsInstanceOfType);

        public FilteredElementCollector WhereElementIsNotElementType() => Keep(element => element is not ElementType);

        public IEnumerator<Element> GetEnumerator() => elements.GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        FilteredElementCollector Keep(Func<Element, bool> passes)
        {
            elements.RemoveAll(element => !passes(element));
            return this;
        }
    }

    public record ModelPath(string FakePath);

    public static class ModelPathUtils
    {
        public static string ConvertModelPathToUserVisiblePath(ModelPath path) => path.FakePath;
    }

    public class ElementSet;
}

// RevitAPI's parameters.

namespace Autodesk.Revit.DB;

public class Parameter(object? value, Document? document = null, ExternalDefinitionCreationOptions? options = null)
{
    public object? FakeValue = value;
    public string? FakeName => options?.Name;

    public bool HasValue => FakeValue != null;

    public double AsDouble() => (double)FakeValue!;

    public ElementId AsElementId() => (ElementId)FakeValue!;

    public bool Set(double value) => Store(value, options!.Type == SpecTypeId.Number);

    public bool Set(string value) => Store(value, options!.Type == SpecTypeId.String.Text);

    public bool ClearValue() => Store(null, options!.HideWhenNoValue);

    bool Store(object? value, bool isAllowed)
    {
        FakeValue =
            isAllowed && document!.FakeModify()
                ? value
                : throw new InvalidOperationException($"{FakeName} cannot be {value}");
        return true;
    }
}

public class ForgeTypeId;

public static class GroupTypeId
{
    public static ForgeTypeId AnalysisResults { get; } = new();
}

public static class SpecTypeId
{
    public static ForgeTypeId Number { get; } = new();

    public static class String
    {
        public static ForgeTypeId Text { get; } = new();
    }
}

public record ExternalDefinitionCreationOptions(string Name, ForgeTypeId Type)
{
    public Guid GUID { get; set; }
    public bool UserModifiable { get; set; }
    public bool HideWhenNoValue { get; set; }
}

public record Definition(ExternalDefinitionCreationOptions FakeOptions);

public class DefinitionFile
{
    public DefinitionGroups Groups { get; } = new();
}

public class DefinitionGroups
{
    public DefinitionGroup Create(string name) => new(new());
}

public record DefinitionGroup(Definitions Definitions);

public class Definitions
{
    public Definition Create(ExternalDefinitionCreationOptions options) => new(options);
}

public class CategorySet
{
    public readonly HashSet<Category> FakeCategories = [];

    public bool Insert(Category category) => FakeCategories.Add(category);
}

public record InstanceBinding(CategorySet Categories);

public class BindingMap(Document document)
{
    public bool Insert(Definition key, InstanceBinding item, ForgeTypeId groupTypeId)
    {
        foreach (
            var element in document.FakeElements.Where(element =>
                item.Categories.FakeCategories.Contains(element.Category)
            )
        )
            element.FakeParameters.Add(key.FakeOptions.GUID, new(null, document, key.FakeOptions));
        return document.FakeModify();
    }
}

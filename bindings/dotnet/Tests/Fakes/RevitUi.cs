// As much of RevitAPIUI as the add-in uses.

using Autodesk.Revit.DB;

namespace Autodesk.Revit.UI;

public enum Result
{
    Succeeded,
    Failed,
}

public enum ItemSelectionDialogResult
{
    Confirmed,
    Canceled,
}

public enum TaskDialogResult
{
    Close,
    CommandLink1,
}

public enum TaskDialogCommonButtons
{
    Close,
}

public enum TaskDialogCommandLinkId
{
    CommandLink1,
}

public interface IExternalApplication
{
    Result OnStartup(UIControlledApplication application);
    Result OnShutdown(UIControlledApplication application);
}

public interface IExternalCommand
{
    Result Execute(ExternalCommandData commandData, ref string message, ElementSet elements);
}

public interface IExternalEventHandler
{
    void Execute(UIApplication app);
    string GetName();
}

public record UIDocument(View? ActiveGraphicalView);

public record UIApplication(UIDocument? ActiveUIDocument);

public record ExternalCommandData(UIApplication Application);

public class UIControlledApplication
{
    public readonly RibbonPanel FakePanel = new();

    public ApplicationServices.ControlledApplication ControlledApplication { get; } = new();

    public RibbonPanel CreateRibbonPanel(string panelName) => FakePanel;
}

public class ExternalEvent(IExternalEventHandler handler)
{
    public static readonly System.Collections.Concurrent.BlockingCollection<Action> FakeIdleQueue = [];

    public static ExternalEvent Create(IExternalEventHandler handler) => new(handler);

    public void Raise() => FakeIdleQueue.Add(() => handler.Execute(new(null)));
}

public record RibbonItemData(string Name);

public record ComboBoxData(string Name) : RibbonItemData(Name);

public record ComboBoxMemberData(string Name, string Text) : RibbonItemData(Name);

public record PushButtonData(string Name, string Text, string AssemblyName, string? ClassName) : RibbonItemData(Name)
{
    public string? ToolTip { get; set; }
}

public class RibbonItem(RibbonItemData data)
{
    public RibbonItemData FakeData => data;
    public string Name => data.Name;
    public string? ItemText { get; set; } = (data as PushButtonData)?.Text;
}

public class ComboBox(RibbonItemData data) : RibbonItem(data)
{
    public readonly List<RibbonItem> FakeMembers = [];

    public RibbonItem Current { get; set; } = null!;

    public void AddItem(ComboBoxMemberData memberData)
    {
        FakeMembers.Add(new(memberData));
        Current = FakeMembers[0];
    }
}

public class RibbonPanel
{
    public readonly List<RibbonItem> FakeItems = [];

    public RibbonItem AddItem(RibbonItemData itemData)
    {
        FakeItems.Add(itemData is ComboBoxData ? new ComboBox(itemData) : new RibbonItem(itemData));
        return FakeItems.Last();
    }

    public IList<RibbonItem> AddStackedItems(RibbonItemData item1, RibbonItemData item2, RibbonItemData item3) =>
        [AddItem(item1), AddItem(item2), AddItem(item3)];
}

public sealed class FileOpenDialog(string filter) : IDisposable
{
    public static string? FakeChoice { get; set; }

    public string Filter => filter;
    public string? Title { get; set; }

    public ItemSelectionDialogResult Show() =>
        FakeChoice is null ? ItemSelectionDialogResult.Canceled : ItemSelectionDialogResult.Confirmed;

    public ModelPath GetSelectedModelPath() => new(FakeChoice!);

    public void Dispose() { }
}

public class TaskDialog(string title)
{
    public static readonly List<TaskDialog> FakeShown = [];

    public string Title => title;
    public string MainInstruction { get; set; } = "";
    public string MainContent { get; set; } = "";
    public string ExpandedContent { get; set; } = "";
    public string FooterText { get; set; } = "";
    public TaskDialogCommonButtons CommonButtons { get; set; }

    public static TaskDialogResult Show(string title, string mainInstruction) =>
        new TaskDialog(title) { MainInstruction = mainInstruction }.Show();

    public void AddCommandLink(TaskDialogCommandLinkId id, string mainContent) { }

    public TaskDialogResult Show()
    {
        FakeShown.Add(this);
        return TaskDialogResult.Close;
    }
}

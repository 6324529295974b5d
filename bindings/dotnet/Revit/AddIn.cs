using Autodesk.Revit.Attributes;
using Autodesk.Revit.DB;
using Autodesk.Revit.DB.Events;
using Autodesk.Revit.UI;

namespace Fanlight.ForRevit;

/// <summary>The ribbon, and the one study that is in progress.</summary>
public sealed class AddIn : IExternalApplication, IExternalEventHandler
{
    const string CheckText = "Check\nDaylight",
        LiveText = "Live";

    static readonly (string Id, string Title)[] standards =
    [
        ("en17037", "EN 17037"),
        ("lm83", "IES LM-83"),
        ("leed-v4", "LEED v4"),
        ("leed-v4.1", "LEED v4.1"),
        ("breeam", "BREEAM"),
        ("well", "WELL"),
    ];

    // By document, so that one project's climate never stands in for another's.
    readonly Dictionary<Document, string> weatherFiles = [];
    RibbonItem checkButton = null!,
        liveButton = null!;
    ComboBox standard = null!;
    ExternalEvent wake = null!;
    Study? study;

    internal static AddIn Current { get; private set; } = null!;

    public Result OnStartup(UIControlledApplication revit)
    {
        static PushButtonData Button<T>(string text, string tip) =>
            new(typeof(T).Name, text, typeof(T).Assembly.Location, typeof(T).FullName) { ToolTip = tip };

        var panel = revit.CreateRibbonPanel("Fanlight");
        checkButton = panel.AddItem(
            Button<CheckCommand>(CheckText, "Checks each room of this view's phase. Press again to cancel.")
        );
        var stack = panel.AddStackedItems(
            new ComboBoxData("Standard"),
            Button<WeatherCommand>("Weather", "Chooses this project's EPW or WEA file"),
            Button<LiveCommand>(LiveText, "Repaints this view after each edit")
        );
        (standard, liveButton) = ((ComboBox)stack[0], stack[2]);
        foreach (var (id, title) in standards)
            standard.AddItem(new ComboBoxMemberData(id, title));
        (Current, wake) = (this, ExternalEvent.Create(this));
        revit.ControlledApplication.DocumentChanged += OnChanged;
        revit.ControlledApplication.DocumentClosing += OnClosing;
        return Result.Succeeded;
    }

    public Result OnShutdown(UIControlledApplication revit)
    {
        revit.ControlledApplication.DocumentChanged -= OnChanged;
        revit.ControlledApplication.DocumentClosing -= OnClosing;
        study?.Dispose();
        return Result.Succeeded;
    }

    public string GetName() => "Fanlight";

    /// <summary>Revit calls this on its own thread, when it is idle after a wake.</summary>
    public void Execute(UIApplication revit)
    {
        try
        {
            Keep(study?.Advance() == true ? study : null);
        }
        catch (Exception error)
        {
            Keep(null);
            TaskDialog.Show("Daylight check", error.Message);
        }
    }

    /// <summary>Starts a study, or stops the one of this kind that is in progress.</summary>
    internal void Toggle(View view, bool isLive)
    {
        var stops = study?.IsLive == isLive;
        Keep(null);
        if (stops || !(weatherFiles.ContainsKey(view.Document) || ChooseWeather(view.Document)))
            return;
        Keep(new(view, Weather.Open(weatherFiles[view.Document]), standard.Current.Name, isLive, () => wake.Raise()));
        wake.Raise();
    }

    internal bool ChooseWeather(Document document)
    {
        using var dialog = new FileOpenDialog("Weather files (*.epw;*.wea)|*.epw;*.wea")
        {
            Title = $"The weather for {document.Title}",
        };
        if (dialog.Show() != ItemSelectionDialogResult.Confirmed)
            return false;
        weatherFiles[document] = Weather
            .Open(ModelPathUtils.ConvertModelPathToUserVisiblePath(dialog.GetSelectedModelPath()))
            .Path;
        Keep(null);
        return true;
    }

    void Keep(Study? next)
    {
        if (study != next)
            study?.Dispose();
        study = next;
        checkButton.ItemText = study is { IsLive: false } ? $"Cancel\n{study.Progress}".TrimEnd() : CheckText;
        liveButton.ItemText = study is { IsLive: true } ? $"Stop live {study.Progress}".TrimEnd() : LiveText;
    }

    void OnChanged(object? sender, DocumentChangedEventArgs change) => study?.Notice(change);

    void OnClosing(object? sender, DocumentClosingEventArgs closing)
    {
        weatherFiles.Remove(closing.Document);
        wake.Raise();
    }
}

public abstract class Command : IExternalCommand
{
    protected abstract void Run(View view);

    public Result Execute(ExternalCommandData data, ref string message, ElementSet elements)
    {
        try
        {
            Run(
                data.Application.ActiveUIDocument?.ActiveGraphicalView is { Document.IsFamilyDocument: false } view
                    ? view
                    : throw new FanlightException("open a plan of a project first")
            );
            return Result.Succeeded;
        }
        catch (FanlightException error)
        {
            message = error.Message;
            return Result.Failed;
        }
    }
}

[Transaction(TransactionMode.Manual)]
public sealed class CheckCommand : Command
{
    protected override void Run(View view) => AddIn.Current.Toggle(view, isLive: false);
}

[Transaction(TransactionMode.Manual)]
public sealed class LiveCommand : Command
{
    protected override void Run(View view) => AddIn.Current.Toggle(view, isLive: true);
}

[Transaction(TransactionMode.Manual)]
public sealed class WeatherCommand : Command
{
    protected override void Run(View view) => AddIn.Current.ChooseWeather(view.Document);
}

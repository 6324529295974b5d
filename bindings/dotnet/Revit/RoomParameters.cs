using Autodesk.Revit.DB;

namespace Fanlight.ForRevit;

/// <summary>The shared parameters that carry a verdict into schedules and tags.</summary>
static class RoomParameters
{
    /// <summary>It has either a text or a figure.</summary>
    sealed record Field(string Name, Guid Id, Func<Verdict, RoomVerdict, string>? Text = null, string? Figure = null);

    static readonly Field[] fields =
    [
        new("Daylight Standard", new("de0eac2d-aff1-4e9a-bc5c-62d8f2f1d342"), (verdict, _) => verdict.Edition),
        new("Daylight Status", new("5f63cc2f-abe1-4be4-a561-8ec09b7cca82"), (_, room) => room.Status),
        new("Daylight Level", new("51976ab0-b5ee-4027-aaa7-c0ff9655b73d"), (_, room) => room.Level),
        new("Daylight Note", new("c72d9aba-0b2d-4971-b5bb-ce322a78e9bc"), (_, room) => room.Reason),
        new("Daylight Factor", new("9d4763c9-d04f-4eb6-8db7-3193c91ee9a6"), Figure: "df"),
        new("Daylight sDA", new("6231d882-1297-4516-a006-1011b2e4f1c0"), Figure: "sda"),
        new("Daylight ASE", new("0f2f0451-e009-48d9-861f-94d3ccf64a13"), Figure: "ase"),
    ];

    /// <summary>
    /// Needs a transaction. What this check did not measure is cleared, so that no earlier figure stays.
    /// </summary>
    public static void Write(Document document, ElementId phase, Verdict verdict)
    {
        var rooms = ModelReader.RoomsOf(document, phase).ToArray();
        // A link's rooms cannot be changed from here.
        if (rooms.Length == 0)
            return;
        Bind(document, [.. fields.Where(field => rooms[0].get_Parameter(field.Id) is null)]);
        var verdicts = verdict.Rooms.ToLookup(room => room.Id);
        foreach (var (room, field) in rooms.SelectMany(room => fields.Select(field => (room, field))))
        {
            var (parameter, found) = (room.get_Parameter(field.Id), verdicts[room.UniqueId].FirstOrDefault());
            if (found != null && field.Text != null)
                parameter.Set(field.Text(verdict, found));
            else if (found != null && found.Figures.TryGetValue(field.Figure!, out var figure) && !double.IsNaN(figure))
                parameter.Set(figure);
            else if (parameter.HasValue)
                parameter.ClearValue();
        }
    }

    /// <summary>
    /// Revit takes definitions only from the shared parameter file, so one of ours stands in for the user's.
    /// </summary>
    static void Bind(Document document, Field[] missing)
    {
        if (missing.Length == 0)
            return;
        var revit = document.Application;
        var (usersFile, file) = (revit.SharedParametersFilename, Tools.NewTemporaryPath() + ".txt");
        File.WriteAllText(file, "");
        try
        {
            revit.SharedParametersFilename = file;
            var definitions = revit.OpenSharedParameterFile().Groups.Create("Fanlight").Definitions;
            var rooms = new CategorySet();
            rooms.Insert(Category.GetCategory(document, BuiltInCategory.OST_Rooms));
            foreach (var field in missing)
            {
                // Only a parameter that hides when empty can be cleared.
                var options = new ExternalDefinitionCreationOptions(
                    field.Name,
                    field.Text is null ? SpecTypeId.Number : SpecTypeId.String.Text
                )
                {
                    GUID = field.Id,
                    UserModifiable = false,
                    HideWhenNoValue = true,
                };
                if (
                    !document.ParameterBindings.Insert(
                        definitions.Create(options),
                        new InstanceBinding(rooms),
                        GroupTypeId.AnalysisResults
                    )
                )
                    throw new FanlightException($"the parameter {field.Name} is in this project, but not on its rooms");
            }
            document.Regenerate();
        }
        finally
        {
            revit.SharedParametersFilename = usersFile;
            File.Delete(file);
        }
    }
}

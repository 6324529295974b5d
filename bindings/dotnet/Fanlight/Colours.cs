using System.Globalization;

namespace Fanlight;

public readonly record struct Colour(byte Red, byte Green, byte Blue);

/// <summary>Four corners for each colour.</summary>
public sealed record ColourMesh(Point3[] CornersM, Colour[] Colours);

/// <summary>Swatches, and text to be drawn to the right of each point.</summary>
public sealed record Legend(ColourMesh Swatches, string[] Labels, Point3[] LabelPointsM);

/// <summary>
/// The report's bands of colour: one more than the breaks. A value on a break belongs to the band above it.
/// </summary>
public sealed record ColourScale(string Title, string Unit, double[] Breaks, Colour[] Colours)
{
    public string Heading => Unit == "" ? Title : $"{Title} ({Unit})";

    /// <summary>A column of swatches in plan, to the right of what it explains.</summary>
    public Legend LegendBeside(ColourMesh mesh)
    {
        var (min, max) = Bounds.Of(mesh.CornersM);
        var sideM = Math.Max(Math.Max(max.Y - min.Y, (max.X - min.X) / 2), 2) / Colours.Length;
        Point3 At(double across, double up) => new(max.X + (1 + across) * sideM, min.Y + up * sideM, min.Z);
        var corners = Colours.SelectMany(
            (_, band) => new[] { At(0, band), At(1, band), At(1, band + 1), At(0, band + 1) }
        );
        return new(
            new([.. corners], Colours),
            [.. Breaks.Select(limit => limit.ToString("G6", CultureInfo.InvariantCulture)), Heading],
            [.. Breaks.Select((_, band) => At(1.25, band + 1)), At(0, Colours.Length + 0.5)]
        );
    }

    internal static ColourScale Read(Json scale) =>
        new(
            scale["title"].Text!,
            scale["unit"].Text!,
            scale["breaks"].Numbers,
            [
                .. scale["colours"]
                    .Items.Select(colour => colour.Numbers)
                    .Select(rgb => new Colour((byte)rgb[0], (byte)rgb[1], (byte)rgb[2])),
            ]
        );
}

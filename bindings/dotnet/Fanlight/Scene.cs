namespace Fanlight;

/// <summary>What an object is to a daylight study. It decides the material of a mesh that has none.</summary>
public enum Role
{
    Wall,
    Floor,
    Ceiling,
    Roof,
    Glazing,
    Frame,
    Door,
    Shade,
    Context,
    Terrain,
    Tree,
    Mass,
    Furniture,
    Other,
}

/// <summary>A material: how a surface treats visible light. Every value is a share from 0 to 1.</summary>
public sealed record Optics : IJson
{
    /// <summary>Of glazing that has no material.</summary>
    public const double DefaultTransmittance = 0.64;

    readonly object json;

    Optics(object json) => this.json = json;

    public static Optics Opaque(double reflectance, double specular = 0) =>
        new(new { opaque = new { diffuse_reflectance = reflectance, specular_reflectance = specular } });

    /// <summary>A whole glazing unit, by its data sheet's visible transmittance.</summary>
    public static Optics Glass(double transmittance) => new(new { glass = new { transmittance } });

    /// <summary>A diffusing panel, a fabric or foliage. <paramref name="direct"/> passes straight through.</summary>
    public static Optics Translucent(double reflectance, double diffuse, double direct = 0, double specular = 0) =>
        new(
            new
            {
                translucent = new
                {
                    diffuse_reflectance = reflectance,
                    specular_reflectance = specular,
                    diffuse_transmittance = diffuse,
                    direct_transmittance = direct,
                },
            }
        );

    public override string ToString() => Json.Write(json);

    object IJson.ToJson() => json;
}

/// <summary>
/// One object with one material. <c>HasFrame</c> says that this glazing's frame is modelled beside it.
/// </summary>
public sealed record SceneMesh(
    string Id,
    Role Role,
    Shape Shape,
    Optics? Material = null,
    string Name = "",
    string? WindowGroup = null,
    bool HasFrame = false
)
{
    internal string Header =>
        Json.Write(
            new
            {
                id = Id,
                name = Name,
                role = Role,
                material = Material,
                window_group = WindowGroup,
                has_frame = HasFrame,
            }
        );

    public override string ToString() => $"{Role} of {Shape.Triangles.Length / 3} triangles";
}

/// <summary>A space whose daylight is reported as one.</summary>
public sealed record SceneRoom(
    string Id,
    FloorOutline[] Floors,
    double HeightM = 0,
    string Name = "",
    string? Storey = null
) : IJson
{
    public bool Equals(SceneRoom? other) => ReferenceEquals(this, other) || Json.Write(this) == Json.Write(other);

    public override int GetHashCode() => Id.GetHashCode();

    public override string ToString() => $"Room {Name}".TrimEnd();

    object IJson.ToJson() =>
        new
        {
            id = Id,
            name = Name,
            storey = Storey,
            floors = Floors,
            height_m = HeightM,
        };
}

/// <summary>Where sensors go. What is null comes from the standard being checked, or else from the defaults.</summary>
public sealed record SensorGrid(double? PitchM = null, double? HeightM = null, double? WallClearanceM = null) : IJson
{
    object IJson.ToJson() =>
        new
        {
            pitch_m = PitchM,
            height_m = HeightM,
            wall_clearance_m = WallClearanceM,
        };
}

/// <summary>
/// A whole design as a value, which compares by content. Its lists must not change once they are given.
/// <c>NorthDeg</c> is counter-clockwise from +Y, and <c>SensorsM</c>, which face up, replace the grid.
/// </summary>
public sealed record Scene(
    IReadOnlyList<SceneMesh> Meshes,
    IReadOnlyList<SceneRoom> Rooms,
    Weather? Weather = null,
    double NorthDeg = 0,
    SensorGrid? Grid = null,
    IReadOnlyList<Point3>? SensorsM = null,
    ulong Seed = 0,
    string Name = "",
    IReadOnlyList<string>? Warnings = null
)
{
    /// <summary>All but the meshes and rooms, as JSON.</summary>
    internal string Origin =>
        Json.Write(
            new
            {
                files = new { weather = Weather?.Path },
                scene = new
                {
                    format_version = 1,
                    name = Name,
                    meshes = Array.Empty<object>(),
                    warnings = Warnings,
                },
                config = new
                {
                    north_deg = NorthDeg,
                    seed = Seed,
                    grid = Grid,
                },
            }
        );

    /// <summary>Whether edits to the meshes and rooms can turn one into the other.</summary>
    internal bool HasSettingsOf(Scene other) =>
        Weather == other.Weather && Origin == other.Origin && (SensorsM ?? []).SequenceEqual(other.SensorsM ?? []);

    public bool Equals(Scene? other) =>
        ReferenceEquals(this, other)
        || (
            other != null
            && HasSettingsOf(other)
            && Meshes.SequenceEqual(other.Meshes)
            && Rooms.SequenceEqual(other.Rooms)
        );

    public override int GetHashCode() => Meshes.Count;

    public override string ToString() => $"Scene of {Meshes.Count} meshes and {Rooms.Count} rooms";
}

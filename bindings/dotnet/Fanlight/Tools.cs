namespace Fanlight;

/// <summary>An EPW or WEA file that has been found sound. It differs from itself once the file has changed.</summary>
public sealed record Weather(
    string Path,
    DateTime WrittenUtc,
    string Site,
    double LatitudeDeg,
    double LongitudeDeg,
    string Warnings
)
{
    public static Weather Open(string path)
    {
        var weather = Tools.Call(new { weather = new { path } });
        var (site, warnings) = (weather["site"], string.Join("\n", weather["warnings"].Texts));
        var file = new FileInfo(path);
        return new(
            file.FullName,
            file.LastWriteTimeUtc,
            site["name"].Text!,
            site["latitude_deg"].Number,
            site["longitude_deg"].Number,
            warnings
        );
    }

    public override string ToString() => $"Weather of {Site}";
}

/// <summary>A bundled or installed plugin.</summary>
public sealed record Plugin(string Id, string Description, bool TakesScene, Json Manifest);

/// <summary>The calls that need no session.</summary>
public static class Tools
{
    /// <summary>Runs any tool of the C API, such as <c>new { plugins = new { } }</c>.</summary>
    public static unsafe Json Call(object request)
    {
        Native.Start();
        Native.Check(Native.fanlight_tool(Native.Utf8(Json.Write(request)), out var answer));
        return Native.Take(answer);
    }

    public static Plugin[] Plugins() =>
        Call(new { plugins = new { } })
            .Items.Select(manifest => new Plugin(
                manifest["id"].Text!,
                manifest["description"].Text!,
                manifest["takes"].Text == "scene",
                manifest
            ))
            .ToArray();

    /// <summary>The room that a floor plate or a closed solid marks out.</summary>
    public static SceneRoom RoomOf(string id, Shape shape)
    {
        var footprint = Call(new { footprint = new { mesh = MeshJson(id, shape) } });
        var floors = FloorOutline.ReadAll(footprint["floors"]);
        return floors.Length > 0
            ? new(id, floors, footprint["height_m"].Number)
            : throw new FanlightException($"{id} has no area in plan");
    }

    /// <summary>The outlines in which a level cuts a closed mass.</summary>
    public static FloorOutline[] CutFloor(Shape mass, double zM) =>
        FloorOutline.ReadAll(Call(new { cut_floor = new { mass = MeshJson("the mass", mass), z_m = zM } }));

    public static Shape Triangulate(IEnumerable<FloorOutline> outlines) =>
        Shape.Join(outlines.Select(outline => Shape.Read(Call(new { triangulate = new { outline } }))));

    /// <summary>
    /// The floor, ceiling, walls and windows of a room that is a whole storey. <paramref name="ratios"/> is glass as a
    /// share of each wall: none for the default, one, or one each for north, east, south and west.
    /// </summary>
    public static SceneMesh[] WindowsByRatio(
        SceneRoom storey,
        IReadOnlyList<double> ratios,
        double? sillM = null,
        double northDeg = 0
    )
    {
        object? ratio = ratios.Count switch
        {
            0 => null,
            1 => ratios[0],
            4 => new
            {
                north = ratios[0],
                east = ratios[1],
                south = ratios[2],
                west = ratios[3],
            },
            _ => throw new FanlightException(
                $"give one ratio, or four for north, east, south and west, not {ratios.Count}"
            ),
        };
        var massing = new
        {
            storey_height_m = storey.HeightM,
            window_to_wall_ratio = ratio,
            sill_height_m = sillM,
        };
        var facades = Call(
            new
            {
                windows_by_ratio = new
                {
                    id = storey.Id,
                    floors = storey.Floors,
                    massing,
                    north_deg = northDeg,
                },
            }
        );
        var floor = Triangulate(storey.Floors);
        return
        [
            new($"{storey.Id}/floor", Role.Floor, floor),
            new($"{storey.Id}/ceiling", Role.Ceiling, floor.Moved(new(0, 0, storey.HeightM))),
            .. facades.Items.Select(mesh => new SceneMesh(
                mesh["id"].Text!,
                RoleNamed(mesh["role"].Text!),
                Shape.Read(mesh)
            )),
        ];
    }

    /// <summary>In any letter case.</summary>
    public static Role RoleNamed(string name)
    {
        var names = Enum.GetNames(typeof(Role));
        var index = Array.FindIndex(names, known => known.Equals(name.Trim(), StringComparison.OrdinalIgnoreCase));
        return index >= 0
            ? (Role)index
            : throw new FanlightException($"there is no role \"{name}\", only {string.Join(", ", names)}");
    }

    /// <summary>A path in the temporary folder that nothing has yet.</summary>
    public static string NewTemporaryPath() => Path.Combine(Path.GetTempPath(), $"fanlight-{Guid.NewGuid():N}");

    static object MeshJson(string id, Shape shape) =>
        new
        {
            id,
            role = Role.Other,
            vertices_m = shape.VerticesM,
            triangles = shape.Triangles.InChunks(3),
        };
}

using System.Runtime.InteropServices;
using System.Text;

// Beside this assembly, and never in the current folder, which in a CAD program is that of the open file.
[assembly: DefaultDllImportSearchPaths(DllImportSearchPath.AssemblyDirectory | DllImportSearchPath.SafeDirectories)]

namespace Fanlight;

/// <summary>Bad input, a failed plugin, or a panic in the native library.</summary>
public sealed class FanlightException(string message) : Exception(message);

/// <summary>The functions of fanlight.h.</summary>
internal static unsafe class Native
{
    const string Library = "fanlight_c";
    const CallingConvention C = CallingConvention.Cdecl;
    const int Cancelled = 2;

    static readonly Lazy<int> workerFolder = new(() =>
        typeof(Native).Assembly.Location is { Length: > 0 } path
            ? fanlight_set_worker_folder(Utf8(Path.GetDirectoryName(path)!))
            : 0
    );

    /// <summary>Third parties' native plugins run in the executable that ships beside this assembly.</summary>
    public static void Start() => Check(workerFolder.Value);

    public static void Check(int status)
    {
        if (status == Cancelled)
            throw new OperationCanceledException();
        if (status != 0)
            throw new FanlightException(Encoding.UTF8.GetString(Read(fanlight_last_error())));
    }

    public static byte[] Utf8(string text) =>
        text.Contains('\0')
            ? throw new FanlightException("some text has a null character")
            : Encoding.UTF8.GetBytes(text + '\0');

    /// <summary>Reads and frees JSON that the library gave.</summary>
    public static Json Take(byte* text)
    {
        var json = Read(text);
        fanlight_text_free(text);
        return Json.Parse(json);
    }

    static byte[] Read(byte* text)
    {
        var length = 0;
        while (text[length] != 0)
            length++;
        var bytes = new byte[length];
        Marshal.Copy((IntPtr)text, bytes, 0, length);
        return bytes;
    }

    public sealed class SessionHandle() : SafeHandle(IntPtr.Zero, true)
    {
        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override bool ReleaseHandle()
        {
            fanlight_session_free(handle);
            return true;
        }
    }

    public sealed class ResultsHandle : SafeHandle
    {
        // Results on a Grasshopper wire have no owner, so the collector must know that they are not small.
        const long TypicalBytes = 1 << 20;

        public ResultsHandle(IntPtr results)
            : base(IntPtr.Zero, true)
        {
            SetHandle(results);
            GC.AddMemoryPressure(TypicalBytes);
        }

        public override bool IsInvalid => handle == IntPtr.Zero;

        /// <summary>Copies an array that the results lend, while no other thread can free them.</summary>
        public T[] Copy<T>(void* items, int count)
            where T : unmanaged
        {
            var (copy, bytes, isHeld) = (new T[count], (long)count * sizeof(T), false);
            DangerousAddRef(ref isHeld);
            fixed (T* into = copy)
                Buffer.MemoryCopy(items, into, bytes, bytes);
            DangerousRelease();
            return copy;
        }

        protected override bool ReleaseHandle()
        {
            fanlight_results_free(handle);
            GC.RemoveMemoryPressure(TypicalBytes);
            return true;
        }
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Mesh
    {
        public IntPtr Header,
            VerticesM;
        public nuint VertexCount;
        public IntPtr Triangles;
        public nuint TriangleCount;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Sensors
    {
        public nuint Count;
        public void* PositionsM,
            Rooms,
            AnsweredBy,
            CellsM;
    }

    [UnmanagedFunctionPointer(C)]
    public delegate int Observer(IntPtr context, float progress, IntPtr update);

    [DllImport(Library, CallingConvention = C)]
    static extern byte* fanlight_last_error();

    [DllImport(Library, CallingConvention = C)]
    static extern void fanlight_text_free(byte* text);

    [DllImport(Library, CallingConvention = C)]
    static extern int fanlight_set_worker_folder(byte[] folder);

    [DllImport(Library, CallingConvention = C)]
    public static extern int fanlight_tool(byte[] request, out byte* answer);

    [DllImport(Library, CallingConvention = C)]
    public static extern int fanlight_session_open(byte[] origin, nuint threads, out SessionHandle session);

    [DllImport(Library, CallingConvention = C)]
    static extern void fanlight_session_free(IntPtr session);

    [DllImport(Library, CallingConvention = C)]
    public static extern int fanlight_session_edit(
        SessionHandle session,
        Mesh[] meshes,
        nuint count,
        byte[] edits,
        out ulong revision
    );

    [DllImport(Library, CallingConvention = C)]
    public static extern int fanlight_session_cancel(SessionHandle session);

    [DllImport(Library, CallingConvention = C)]
    public static extern int fanlight_session_run(
        SessionHandle session,
        byte[] request,
        Observer observer,
        IntPtr context,
        out IntPtr results
    );

    [DllImport(Library, CallingConvention = C)]
    static extern void fanlight_results_free(IntPtr results);

    [DllImport(Library, CallingConvention = C)]
    public static extern int fanlight_results_summary(ResultsHandle results, out byte* summary);

    [DllImport(Library, CallingConvention = C)]
    public static extern int fanlight_results_sensors(ResultsHandle results, out Sensors sensors);

    [DllImport(Library, CallingConvention = C)]
    public static extern int fanlight_results_metric(ResultsHandle results, byte[] name, out void* values);

    [DllImport(Library, CallingConvention = C)]
    public static extern int fanlight_results_colours(ResultsHandle results, byte[] metric, Colour* rgb, nuint length);

    [DllImport(Library, CallingConvention = C)]
    public static extern int fanlight_results_file(
        ResultsHandle results,
        byte[] name,
        out void* bytes,
        out nuint length
    );

    [DllImport(Library, CallingConvention = C)]
    public static extern int fanlight_results_write(ResultsHandle results, byte[] folder);
}

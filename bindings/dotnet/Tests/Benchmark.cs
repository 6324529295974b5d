using System.Diagnostics;
using System.Runtime.InteropServices;
using System.Text;

namespace Fanlight.Tests;

/// <summary>What the library adds to the bare C calls, in CPU time.</summary>
static class Benchmark
{
    const string Library = "fanlight_c";
    const int Rounds = 15;

    public static int Run()
    {
        var files = new { models = new[] { Program.Example("room.json") }, weather = Program.Epw };
        var origin = Json.Write(new { files, grid_m = 0.0385 });
        var sensorCount = 0;
        void Bare()
        {
            Expect.Equal(0, fanlight_session_open(Encoding.UTF8.GetBytes(origin + '\0'), 1, out var session));
            Expect.Equal(0, fanlight_session_run(session, IntPtr.Zero, IntPtr.Zero, IntPtr.Zero, out var results));
            fanlight_results_free(results);
            fanlight_session_free(session);
        }
        void Wrapped()
        {
            using var session = new Session(origin, threads: 1);
            using var results = session.Run();
            sensorCount = results.PositionsM().Length;
            GC.KeepAlive((results.Rooms, results.Metrics.Select(results.Metric).ToArray()));
        }
        var rounds = Enumerable.Range(0, Rounds).Select(_ => (Bare: CpuMs(Bare), Wrapped: CpuMs(Wrapped))).ToArray();
        double Median(IEnumerable<double> values) => values.OrderBy(value => value).ElementAt(Rounds / 2);
        var ratio = Median(rounds.Select(round => round.Wrapped / round.Bare));
        var bareMs = Median(rounds.Select(round => round.Bare));
        Console.WriteLine($"{sensorCount} sensors: {bareMs:0} ms through C; .NET takes {ratio:0.000} times as long");
        return 0;
    }

    static double CpuMs(Action work)
    {
        var before = Process.GetCurrentProcess().TotalProcessorTime;
        work();
        return (Process.GetCurrentProcess().TotalProcessorTime - before).TotalMilliseconds;
    }

    [DllImport(Library)]
    static extern int fanlight_session_open(byte[] origin, nuint threads, out IntPtr session);

    [DllImport(Library)]
    static extern int fanlight_session_run(
        IntPtr session,
        IntPtr request,
        IntPtr observer,
        IntPtr context,
        out IntPtr results
    );

    [DllImport(Library)]
    static extern void fanlight_results_free(IntPtr results);

    [DllImport(Library)]
    static extern void fanlight_session_free(IntPtr session);
}

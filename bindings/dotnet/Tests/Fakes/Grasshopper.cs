// As much of Grasshopper as the add-in uses. A member whose name starts with Fake is the tests' own.

using System.Collections;
using Grasshopper.Kernel.Types;

namespace Grasshopper.Kernel.Types
{
    public class GH_ObjectWrapper(object value)
    {
        public object Value => value;
    }
}

namespace Grasshopper.Kernel
{
    public enum GH_ParamAccess
    {
        item,
        list,
    }

    public enum GH_DataMapping
    {
        None,
        Flatten,
    }

    public enum GH_IconDisplayMode
    {
        application,
        icon,
        name,
    }

    public enum GH_RuntimeMessageLevel
    {
        Remark,
        Warning,
        Error,
    }

    public enum GH_DocumentContext
    {
        Close,
    }

    public abstract class GH_AssemblyInfo
    {
        public abstract string Name { get; }
        public abstract string Description { get; }
        public abstract Guid Id { get; }
    }

    public interface IGH_PreviewArgs
    {
        Rhino.Display.DisplayPipeline Display { get; }
    }

    public interface IGH_Param
    {
        bool Optional { get; set; }
        GH_DataMapping DataMapping { get; set; }
    }

    public interface IGH_DataAccess
    {
        int Iteration { get; }
        bool GetData<T>(string name, ref T destination);
        bool GetDataList<T>(string name, List<T> list);
        bool SetData(string paramName, object? data);
        bool SetDataList(string paramName, IEnumerable data);
    }

    public class GH_Document
    {
        public delegate void GH_ScheduleDelegate(GH_Document document);

        public string? FilePath { get; set; }

        public void ScheduleSolution(int delay, GH_ScheduleDelegate callback) =>
            Rhino.RhinoApp.FakeUiQueue.Add(() => callback(this));
    }

    public sealed class FakeParam(string name, Type type, GH_ParamAccess access) : IGH_Param
    {
        public bool Optional { get; set; }
        public GH_DataMapping DataMapping { get; set; }
        public string Name => name;
        public List<object?> Data { get; } = [];

        /// <summary>Refuses what Grasshopper would: the wrong access, or the wrong type.</summary>
        public FakeParam As(GH_ParamAccess used, IEnumerable<Type> types) =>
            used == access && types.All(type.IsAssignableFrom)
                ? this
                : throw new InvalidOperationException($"{name} is a {type.Name} {access}");
    }

    public abstract class FakeParams
    {
        public readonly List<FakeParam> FakeAll = [];

        public int ParamCount => FakeAll.Count;
        public IGH_Param this[int index] => FakeAll[index];

        public FakeParam FakeNamed(string name) => FakeAll.Single(param => param.Name == name);

        public int AddGenericParameter(string name, string nickname, string description, GH_ParamAccess access) =>
            Add<object>(name, access);

        public int AddNumberParameter(string name, string nickname, string description, GH_ParamAccess access) =>
            Add<double>(name, access);

        public int AddIntegerParameter(string name, string nickname, string description, GH_ParamAccess access) =>
            Add<int>(name, access);

        public int AddBooleanParameter(string name, string nickname, string description, GH_ParamAccess access) =>
            Add<bool>(name, access);

        public int AddTextParameter(string name, string nickname, string description, GH_ParamAccess access) =>
            Add<string>(name, access);

        public int AddPointParameter(string name, string nickname, string description, GH_ParamAccess access) =>
            Add<Rhino.Geometry.Point3d>(name, access);

        public int AddMeshParameter(string name, string nickname, string description, GH_ParamAccess access) =>
            Add<Rhino.Geometry.Mesh>(name, access);

        public void HideParameter(int index) { }

        protected int Add<T>(string name, GH_ParamAccess access)
        {
            FakeAll.Add(new(name, typeof(T), access));
            return ParamCount - 1;
        }
    }

    public abstract class GH_Component
    {
        protected sealed class GH_InputParamManager : FakeParams
        {
            public int AddBooleanParameter(
                string name,
                string nickname,
                string description,
                GH_ParamAccess access,
                bool @default
            ) => Add<bool>(name, access);
        }

        protected sealed class GH_OutputParamManager : FakeParams;

        readonly GH_InputParamManager inputs = new();
        readonly GH_OutputParamManager outputs = new();

        public readonly GH_Document FakeDocument = new();
        public readonly List<(GH_RuntimeMessageLevel Level, string Text)> FakeMessages = [];

        protected GH_Component(string name, string nickname, string description, string category, string subCategory)
        {
            RegisterInputParams(inputs);
            RegisterOutputParams(outputs);
        }

        public abstract Guid ComponentGuid { get; }
        public string Message { get; set; } = "";
        public bool Locked { get; set; }
        public GH_IconDisplayMode IconDisplayMode { get; set; }

        protected abstract void RegisterInputParams(GH_InputParamManager pManager);
        protected abstract void RegisterOutputParams(GH_OutputParamManager pManager);
        protected abstract void SolveInstance(IGH_DataAccess DA);

        protected virtual void AfterSolveInstance() { }

        public virtual void RemovedFromDocument(GH_Document document) { }

        public virtual void DocumentContextChanged(GH_Document document, GH_DocumentContext context) { }

        public virtual void DrawViewportWires(IGH_PreviewArgs args) { }

        public virtual void ClearData()
        {
            FakeMessages.Clear();
            outputs.FakeAll.ForEach(output => output.Data.Clear());
        }

        public GH_Document? OnPingDocument() => FakeDocument;

        public void OnDisplayExpired(bool redraw) { }

        public void AddRuntimeMessage(GH_RuntimeMessageLevel level, string text) => FakeMessages.Add((level, text));

        /// <summary>Solves one iteration at once, as the solution that follows would.</summary>
        public void ExpireSolution(bool recompute)
        {
            ClearData();
            if (inputs.FakeAll.All(input => input.Optional || input.Data.Count > 0))
                SolveInstance(new Access(inputs, outputs));
            AfterSolveInstance();
        }

        /// <summary>Sets some inputs, each to an item or a list, and solves.</summary>
        public GH_Component FakeSolve(params (string Name, object Value)[] values)
        {
            foreach (var (name, value) in values)
            {
                inputs.FakeNamed(name).Data.Clear();
                inputs.FakeNamed(name).Data.AddRange(value is IList list ? list.Cast<object?>() : [value]);
            }
            ExpireSolution(true);
            return this;
        }

        public T[] FakeOutput<T>(string name) => [.. outputs.FakeNamed(name).Data.Cast<T>()];

        sealed class Access(FakeParams inputs, FakeParams outputs) : IGH_DataAccess
        {
            public int Iteration => 0;

            public bool GetData<T>(string name, ref T destination)
            {
                var items = Read<T>(name, GH_ParamAccess.item);
                destination = items.DefaultIfEmpty(destination).First();
                return items.Length > 0;
            }

            public bool GetDataList<T>(string name, List<T> list)
            {
                list.AddRange(Read<T>(name, GH_ParamAccess.list));
                return list.Count > 0;
            }

            public bool SetData(string paramName, object? data) => Write(paramName, GH_ParamAccess.item, [data!]);

            public bool SetDataList(string paramName, IEnumerable data) =>
                Write(paramName, GH_ParamAccess.list, [.. data.Cast<object>()]);

            T[] Read<T>(string name, GH_ParamAccess access) =>
                [
                    .. inputs
                        .FakeNamed(name)
                        .As(access, [typeof(T)])
                        .Data.Select(item =>
                            (T)(typeof(T) == typeof(GH_ObjectWrapper) ? new GH_ObjectWrapper(item!) : item!)
                        ),
                ];

            bool Write(string name, GH_ParamAccess access, object[] items)
            {
                outputs.FakeNamed(name).As(access, items.Select(item => item.GetType())).Data.AddRange(items);
                return true;
            }
        }
    }
}

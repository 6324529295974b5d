#if NETFRAMEWORK
namespace System.Runtime.CompilerServices;

/// <summary>Records need this marker, which .NET Framework lacks.</summary>
internal static class IsExternalInit;
#endif

using System.Collections;
using System.Globalization;
using System.Runtime.Serialization.Json;
using System.Text;
using System.Text.RegularExpressions;
using System.Xml;
using System.Xml.Linq;

namespace Fanlight;

/// <summary>A JSON value. What is missing reads as null, NaN, false or empty.</summary>
public sealed class Json
{
    // The one JSON reader that both frameworks ship gives XML.
    readonly XElement? element;

    Json(XElement? element) => this.element = element;

    public static Json Parse(string text)
    {
        using var reader = JsonReaderWriterFactory.CreateJsonReader(
            Encoding.UTF8.GetBytes(text),
            XmlDictionaryReaderQuotas.Max
        );
        return new(XElement.Load(reader));
    }

    public bool IsNull => element is null || (string?)element.Attribute("type") == "null";
    public string? Text => IsNull ? null : element!.Value;
    public double Number => IsNull ? double.NaN : XmlConvert.ToDouble(element!.Value);
    public bool Flag => Text == "true";
    public IEnumerable<Json> Items => element?.Elements().Select(item => new Json(item)) ?? [];
    public string[] Texts => Items.Select(item => item.Text ?? "").ToArray();
    public double[] Numbers => Items.Select(item => item.Number).ToArray();
    public Dictionary<string, Json> Members => Items.ToDictionary(member => member.Key);
    public Json this[string key] => Items.FirstOrDefault(member => member.Key == key) ?? new(null);

    string Key => (string?)element!.Attribute("item") ?? element.Name.LocalName;

    /// <summary>
    /// Writes text, numbers, flags, lists, dictionaries and anonymous objects. A member that is null is left out.
    /// </summary>
    public static string Write(object? value) =>
        value switch
        {
            null => "null",
            string text => Quote(text),
            bool flag => flag ? "true" : "false",
            double number => Write(number),
            IJson own => Write(own.ToJson()),
            Enum word => Quote(word.ToString().ToLowerInvariant()),
            IFormattable number when value.GetType().IsPrimitive => number.ToString(null, CultureInfo.InvariantCulture),
            IDictionary members => WriteObject(members.Keys.Cast<string>().Select(key => (key, (object?)members[key]))),
            IEnumerable items => $"[{string.Join(",", items.Cast<object?>().Select(Write))}]",
            _ => WriteObject(
                value.GetType().GetProperties().Select(member => (member.Name, (object?)member.GetValue(value)))
            ),
        };

    static string WriteObject(IEnumerable<(string Key, object? Value)> members)
    {
        var written = members
            .Where(member => member.Value != null)
            .Select(member => $"{Quote(member.Key)}:{Write(member.Value)}");
        return "{" + string.Join(",", written) + "}";
    }

    static string Write(double number)
    {
        // Written as null, it would silently stand for a default.
        if (double.IsNaN(number) || double.IsInfinity(number))
            throw new FanlightException("a number is infinite or NaN");
        // On .NET Framework the shortest form does not always read back as the same number.
        var shortest = number.ToString("R", CultureInfo.InvariantCulture);
        return XmlConvert.ToDouble(shortest) == number
            ? shortest
            : number.ToString("G17", CultureInfo.InvariantCulture);
    }

    static string Quote(string text) =>
        '"' + Regex.Replace(text, @"[\x00-\x1f\x22\\]", letter => $"\\u{(int)letter.Value[0]:x4}") + '"';
}

/// <summary>Gives the value that <see cref="Json.Write(object)"/> writes in its place.</summary>
internal interface IJson
{
    object ToJson();
}

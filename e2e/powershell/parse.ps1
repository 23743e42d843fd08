# Parses each text in a JSON array, and writes what the parser found as JSON. No text is run.
param([Parameter(Mandatory)][string]$Texts, [Parameter(Mandatory)][string]$Results)
$ErrorActionPreference = 'Stop'

Add-Type -TypeDefinition @'
using System.Linq;
using System.Management.Automation.Language;
using System.Text.Json;

public static class Reader {
    public static string ReadAll(string json) =>
        JsonSerializer.Serialize(JsonSerializer.Deserialize<string[]>(json).Select(Read));

    static object Read(string text) {
        ScriptBlockAst tree;
        ParseError[] errors;
        try {
            tree = Parser.ParseInput(text, out _, out errors);
        } catch (System.Management.Automation.ParseException failure) {
            return new { Error = failure.Message };
        }
        return new {
            Error = errors.FirstOrDefault()?.ErrorId,
            Commands = tree.FindAll(node => node is CommandAst, true).Cast<CommandAst>()
                .Select(command => new { Name = command.GetCommandName(), Words = command.CommandElements.Select(Show) }),
            Calls = tree.FindAll(node => node is InvokeMemberExpressionAst, true).Count(),
            Functions = tree.FindAll(node => node is FunctionDefinitionAst, true).Select(node => ((FunctionDefinitionAst)node).Name),
        };
    }

    // Show gives a word's value if that is constant, and otherwise "?".
    static string Show(Ast word) => word switch {
        StringConstantExpressionAst constant => constant.Value,
        ConstantExpressionAst number => number.Extent.Text,
        CommandParameterAst parameter => "-" + parameter.ParameterName + (parameter.Argument == null ? "" : ":" + Show(parameter.Argument)),
        ArrayLiteralAst array => string.Join(",", array.Elements.Select(Show)),
        _ => "?",
    };
}
'@
[IO.File]::WriteAllText($Results, [Reader]::ReadAll([IO.File]::ReadAllText($Texts)))

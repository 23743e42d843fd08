# Writes, as JSON, PowerShell's read-only variables, its aliases, and the parameters of the cmdlets named in a JSON array.
param([Parameter(Mandatory)][string]$Names, [Parameter(Mandatory)][string]$Results)
$ErrorActionPreference = 'Stop'

[string[]]$readOnly = (Get-Variable | Where-Object Options -Match 'ReadOnly|Constant').Name
[hashtable]$aliases = @{}
Get-Alias | ForEach-Object { $aliases[$_.Name] = $_.Definition }
[hashtable]$cmdlets = @{}
foreach ($command in Get-Command -Name (Get-Content -Raw $Names | ConvertFrom-Json) -CommandType Cmdlet, Function -ErrorAction Ignore) {
    $cmdlets[$command.Name] = @(foreach ($parameter in $command.Parameters.Values) {
        @{
            Names    = @($parameter.Name) + $parameter.Aliases
            Switch   = $parameter.SwitchParameter
            Position = [int]($parameter.ParameterSets.Values.Position | Measure-Object -Maximum).Maximum
        }
    })
}
@{ ReadOnly = $readOnly; Aliases = $aliases; Cmdlets = $cmdlets } | ConvertTo-Json -Depth 5 | Set-Content $Results

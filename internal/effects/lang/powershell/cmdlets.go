package powershell

import (
	"strings"
	"sync"
)

// cmdlet is one whose parameters are bound here. What most do with them is in the program table.
type cmdlet struct {
	// names are its name and then its aliases.
	names string
	// params is as for readSignature, without the parameters that all cmdlets have.
	params string
	run    func(*interpreter, *call) value
	// changesState says that it runs code or changes what later commands do, so its arguments must be understood.
	changesState bool

	signature signature
}

func (c *cmdlet) name() string {
	name, _, _ := strings.Cut(c.names, " ")
	return name
}

func (c *cmdlet) key() string { return strings.ToLower(c.name()) }

const (
	paths   = "Path# LiteralPath|PSPath|LP "
	narrows = " Filter Include Exclude Force! Credential "
	asks    = " WhatIf|wi! Confirm|cf! "
	content = " Encoding AsByteStream! Stream "
	request = "Uri# Method CustomMethod|CM Headers Body Form ContentType InFile OutFile UseBasicParsing! HttpVersion WebSession SessionVariable|SV " +
		"AllowUnencryptedAuthentication! Authentication Credential UseDefaultCredentials! CertificateThumbprint Certificate SkipCertificateCheck! SslProtocol " +
		"Token UserAgent DisableKeepAlive! ConnectionTimeoutSeconds|TimeoutSec OperationTimeoutSeconds SkipHeaderValidation! AllowInsecureRedirect! " +
		"MaximumRedirection MaximumRetryCount PreserveAuthorizationOnRedirect! RetryIntervalSec PreserveHttpMethodOnRedirect! UnixSocket NoProxy! Proxy " +
		"ProxyCredential ProxyUseDefaultCredentials! TransferEncoding PassThru! Resume! SkipHttpErrorCheck!"
	common = " ErrorAction|ea Verbose|vb! Debug|db! WarningAction|wa InformationAction|infa ProgressAction|proga ErrorVariable|ev WarningVariable|wv " +
		"InformationVariable|iv OutVariable|ov OutBuffer|ob PipelineVariable|pv"
)

// alsoPrograms are the aliases that name a program instead on Linux and macOS, or in PowerShell 7.
var alsoPrograms = []string{"cat", "cp", "curl", "ls", "mkdir", "mv", "rm", "rmdir", "sc", "sort", "tee", "wget"}

// implied are the names that PowerShell runs with "Get-" in front, for want of a program.
var implied = []string{"childitem", "content", "filehash", "item", "location", "variable"}

func listCmdlets() []cmdlet {
	type in = interpreter
	return []cmdlet{
		{names: "Remove-Item ri rm rmdir del erase rd", params: paths + "Recurse!" + narrows + "Stream" + asks, run: (*in).removeItem},
		{names: "Get-Content gc cat type", params: paths + "ReadCount TotalCount|First|Head Tail|Last" + narrows + "Delimiter Wait! Raw!" + content, run: (*in).getContent},
		{names: "Set-Content sc", params: paths + "Value# PassThru!" + narrows + asks + "NoNewline!" + content, run: (*in).setContent},
		{names: "Add-Content ac", params: paths + "Value# PassThru!" + narrows + asks + "NoNewline!" + content, run: (*in).setContent},
		{names: "Clear-Content clc", params: paths + narrows + "Stream" + asks, run: (*in).clearItem},
		{names: "Clear-Item cli", params: paths + narrows + asks, run: (*in).clearItem},
		{names: "Set-Item si", params: paths + "Value# PassThru! Options" + narrows + asks, run: (*in).setContent},
		{names: "Out-File", params: "FilePath|Path# LiteralPath|PSPath|LP Encoding# Append! Force! NoClobber|NoOverwrite! Width NoNewline! InputObject" + asks, run: (*in).setContent},
		{names: "Tee-Object tee", params: "FilePath|Path# LiteralPath|PSPath|LP InputObject Append! Encoding Variable", run: (*in).tee},
		{names: "New-Item ni", params: "Path# Name ItemType|Type Value|Target Force! Credential Options" + asks, run: (*in).newItem},
		{names: "mkdir md", params: "Path# Name Value Force! Credential" + asks, run: (*in).newItem},
		{names: "Copy-Item cpi cp copy", params: paths + "Destination# Recurse! Container! PassThru!" + narrows + asks + "FromSession ToSession", run: (*in).transfer},
		{names: "Move-Item mi mv move", params: paths + "Destination# PassThru!" + narrows + asks, run: (*in).transfer},
		{names: "Rename-Item rni ren", params: paths + "NewName# Force! PassThru! Credential" + asks, run: (*in).transfer},
		{names: "Get-ChildItem gci ls dir", run: (*in).getChildItem, params: paths + "Filter# Include Exclude Recurse|s|r! Depth Force! Name! " +
			"Attributes FollowSymlink! Directory|ad! File|af! Hidden|ah|h! ReadOnly|ar! System|as! CodeSigningCert!"},
		{names: "Get-Item gi", params: paths + narrows + "Stream", run: (*in).getItem},
		{names: "Resolve-Path rvpa", params: paths + "Relative! RelativeBasePath Force! Credential", run: (*in).getItem},
		{names: "Convert-Path cvpa", params: paths + "Force!", run: (*in).getItem},
		{names: "Test-Path", params: paths + "Filter Include Exclude PathType|Type IsValid! Credential OlderThan NewerThan", run: (*in).onPaths},
		{names: "Get-FileHash", params: paths + "Algorithm# InputStream", run: (*in).onPaths},
		{names: "Format-Hex fhx", params: paths + "InputObject Encoding Count Offset Raw!", run: (*in).onFiles},
		{names: "Import-Csv ipcsv", params: paths + "Delimiter# UseCulture! Header Encoding", run: (*in).onPaths},
		{names: "Export-Csv epcsv", run: (*in).onFiles, params: paths + "Delimiter# InputObject Force! NoClobber|NoOverwrite! Encoding Append! UseCulture! " +
			"IncludeTypeInformation|ITI! NoTypeInformation|NTI! QuoteFields|QF UseQuotes|UQ NoHeader!" + asks},
		{names: "Select-String sls", run: (*in).onFiles, params: "Pattern# " + paths + "Culture InputObject Raw! SimpleMatch! CaseSensitive! Quiet! List! " +
			"NoEmphasis! Include Exclude NotMatch! AllMatches! Encoding Context"},
		{names: "Compress-Archive", params: "Path# LiteralPath|PSPath DestinationPath# CompressionLevel Update! Force! PassThru!" + asks, run: (*in).onPaths},
		{names: "Expand-Archive", params: "Path# LiteralPath|PSPath DestinationPath# Force! PassThru!" + asks, run: (*in).onPaths},
		{names: "Set-ItemProperty sp", params: paths + "Name|PSProperty# Value# InputObject PassThru! Type" + narrows + asks, run: (*in).onPaths},
		{names: "Invoke-WebRequest iwr curl wget", params: request, run: (*in).request},
		{names: "Invoke-RestMethod irm", params: request + " FollowRelLink|FL! MaximumFollowRelLink|ML ResponseHeadersVariable|RHV StatusCodeVariable", run: (*in).request},

		{names: "Set-Location sl cd chdir", params: paths + "PassThru! StackName", run: (*in).setLocation, changesState: true},
		{names: "Push-Location pushd", params: paths + "PassThru! StackName", run: (*in).pushLocation, changesState: true},
		{names: "Pop-Location popd", params: "PassThru! StackName", run: (*in).popLocation, changesState: true},
		{names: "cd.. cd\\ cd~", run: (*in).setLocation, changesState: true},
		{names: "Get-Location gl pwd", params: "PSProvider PSDrive Stack! StackName", run: (*in).getLocation},
		{names: "Join-Path", params: "Path|PSPath# ChildPath# AdditionalChildPath Resolve! Credential ...", run: (*in).joinPath},
		{names: "Split-Path", params: paths + "Qualifier! NoQualifier! Parent! Leaf! LeafBase! Extension! Resolve! IsAbsolute! Credential", run: (*in).splitPath},
		{names: "New-TemporaryFile", params: asks, run: (*in).newTemporaryFile},
		{names: "New-PSDrive ndr", params: "Name# PSProvider# Root# Description Scope Persist! Credential" + asks, run: (*in).newDrive, changesState: true},

		{names: "Set-Variable sv set", params: "Name# Value# Include Exclude Description Option Force! Visibility PassThru! Append! Scope" + asks, run: (*in).setVariables, changesState: true},
		{names: "New-Variable nv", params: "Name# Value# Description Option Visibility Force! PassThru! Scope" + asks, run: (*in).setVariables, changesState: true},
		{names: "Clear-Variable clv", params: "Name# Include Exclude Force! PassThru! Scope" + asks, run: (*in).setVariables, changesState: true},
		{names: "Remove-Variable rv", params: "Name# Include Exclude Force! Scope" + asks, run: (*in).setVariables, changesState: true},
		{names: "Get-Variable gv", params: "Name# ValueOnly! Include Exclude Scope", run: (*in).getVariable, changesState: true},
		{names: "Set-Alias sal", params: "Name# Value# Description Option PassThru! Scope Force!" + asks, run: (*in).setAlias, changesState: true},
		{names: "New-Alias nal", params: "Name# Value# Description Option PassThru! Scope Force!" + asks, run: (*in).setAlias, changesState: true},

		{names: "ForEach-Object foreach %", run: (*in).forEachObject, params: "Process# InputObject Begin End RemainingScripts MemberName ArgumentList|Args " +
			"Parallel ThrottleLimit TimeoutSeconds AsJob! UseNewRunspace!" + asks + "..."},
		{names: "Where-Object where ?", params: "FilterScript# InputObject ...", run: (*in).whereObject},
		{names: "Select-Object select", run: (*in).selectObject,
			params: "Property# InputObject ExpandProperty ExcludeProperty Unique! CaseInsensitive! Last First Skip SkipLast Wait! Index SkipIndex"},
		{names: "Sort-Object sort", params: "Property# InputObject Stable! Descending! Unique! Top Bottom Culture CaseSensitive!", run: (*in).reorder},
		{names: "Out-String", params: "InputObject Stream! Width NoNewline!", run: (*in).outString},
		{names: "Write-Output write echo", params: "InputObject NoEnumerate! ...", run: (*in).writeOutput},
		{names: "Get-Date", params: "...", run: (*in).getDate},
		{names: "Get-Random", params: "...", run: (*in).getRandom},
		{names: "Add-Member", params: "InputObject PassThru! Force! ...", run: (*in).addMember},
		{names: "Write-Host", params: "...", run: (*in).writeHost},
		{names: "Out-Null", params: "InputObject", run: (*in).silent},

		{names: "Invoke-Expression iex", params: "Command#", run: (*in).invokeExpression, changesState: true},
		{names: "Invoke-Command icm", params: "ScriptBlock|Command ArgumentList|Args FilePath|PSPath ComputerName|Cn HostName NoNewScope! ...", run: (*in).invokeCommand},
		{names: "Start-Job sajb", params: "ScriptBlock|Command ArgumentList|Args FilePath LiteralPath|PSPath|LP WorkingDirectory ...", run: (*in).invokeCommand},
		{names: "Start-ThreadJob", params: "ScriptBlock ArgumentList FilePath ...", run: (*in).invokeCommand},
		{names: "Start-Process saps start", run: (*in).startProcess, changesState: true, params: "FilePath|PSPath|Path# ArgumentList|Args# Credential|RunAs " +
			"WorkingDirectory LoadUserProfile|Lup! NoNewWindow|nnw! PassThru! RedirectStandardError|RSE RedirectStandardInput|RSI RedirectStandardOutput|RSO " +
			"Verb WindowStyle Wait! UseNewEnvironment! Environment" + asks},
		{names: "Invoke-Item ii", params: paths + "Filter Include Exclude Credential" + asks, run: (*in).startProcess, changesState: true},
		{names: "Import-Module ipmo", params: "...", run: (*in).importModule},
		{names: "Get-Command gcm", params: "Name# ...", run: (*in).getCommand},
		{names: "New-Object", params: "TypeName# ArgumentList|Args# ComObject Strict! Property", run: (*in).newObject, changesState: true},
		{names: "Add-Type", params: "AssemblyName|AN ...", run: (*in).addType},
		{names: "Get-Process gps", params: "Name|ProcessName# ...", run: (*in).getProcess},
		{names: "Stop-Process spps", params: "...", run: (*in).stopProcess},
		{names: "Invoke-History ihy r", params: "...", run: (*in).runsUnseen},
		{names: "Import-Alias ipal", params: "...", run: (*in).runsUnseen},
		{names: "Invoke-CimMethod icim", params: "...", run: (*in).runsUnseen},
		{names: "Invoke-WmiMethod iwmi", params: "...", run: (*in).runsUnseen},
		{names: "Trace-Command trcm", params: "...", run: (*in).runsUnseen},
	}
}

var byName struct {
	once  sync.Once
	table map[string]*cmdlet
}

// cmdlets returns them by each of their names, in lower case.
func cmdlets() map[string]*cmdlet {
	byName.once.Do(func() {
		byName.table = map[string]*cmdlet{}
		for _, row := range listCmdlets() {
			row.signature = readSignature(row.params + common)
			for name := range strings.FieldsSeq(strings.ToLower(row.names)) {
				byName.table[name] = &row
			}
		}
	})
	return byName.table
}

// Signatures returns, for the suite that checks them against PowerShell, each cmdlet's names and its parameters.
func Signatures() map[string]string {
	signatures := map[string]string{}
	for _, row := range listCmdlets() {
		signatures[row.names] = row.params + common
	}
	return signatures
}

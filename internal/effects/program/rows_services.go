package program

const processFlags = "text: -u -U -g -G -P -t -s --signal --parent --uid --euid --user; read: -F --pidfile; switch: -f -x -n -o -c -l -a -i"

// serviceRows are programs that manage infrastructure and processes. Command rules must be able to tell their operands from their flags' values.
var serviceRows = []Row{
	{Names: "aws", Operands: "guess...", Is: "shared", Flags: "text: --profile --region --output --query; url: --endpoint-url"},
	{Names: "gcloud", Operands: "guess...", Is: "shared", Flags: "text: --project --region --zone --location --format --filter"},
	{Names: "az", Operands: "guess...", Is: "shared", Flags: "text: -g --resource-group -n --name --subscription --account-name --query"},
	{Names: "fly, flyctl, heroku", Operands: "guess...", Flags: "text: -a --app --region"},
	{Names: "terraform, tofu, terragrunt", Operands: "guess...", Is: "long",
		Flags: "text: -var -target -replace -lock-timeout -parallelism; guess: -var-file -state; switch: -auto-approve -json -raw -no-color"},
	{Names: "helm", Operands: "guess...", Flags: "text: --set --set-string --set-json -n --namespace --kube-context; guess: -f --values"},
	{Names: "ansible, ansible-playbook", Operands: "guess...", Flags: "text: -a --args -m --module-name -l --limit -t --tags; guess: -i --inventory; upload: -e --extra-vars"},
	{Names: "pkill, killall", Operands: "text...", Flags: processFlags, Is: "long noguess", Prints: PrintsNothing},
	{Names: "pgrep", Operands: "text...", Flags: processFlags, Is: "noguess", Prints: PrintsName},
	{Names: "wsl", Operands: "line", Flags: "command: -e --exec; text: -d --distribution -u --user --cd --unregister"},
	{Names: "systemd-run, systemd-inhibit, systemd-cat", Operands: "command",
		Flags: "chdir: --working-directory; setting: -E --setenv; host: -H --host; text: -u --unit -p --property --description --slice --uid --gid --nice -M " +
			"--on-active --on-calendar --what --who --why --mode; switch: --user --system --scope --wait --pty --pipe --collect --quiet --same-dir -q -d -G -P",
		Modes: []Row{{If: "--on-active --on-calendar --on-boot --on-startup --on-unit-active", Is: "standalone"}}},
}

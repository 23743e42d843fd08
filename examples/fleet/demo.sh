#!/usr/bin/env bash
# Starts one NATS server and two nodes in a scratch folder, publishes a rule, and checks that both
# nodes deny by it. Uses $ELFHOST, or builds this checkout; and nats-server from PATH, or installs it.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d /tmp/elfhost-fleet.XXXXXX) # Short, for the sockets' sake.
nodes=(laptop runner)
started=()

clean_up() {
  local status=$? i
  for ((i = ${#started[@]} - 1; i >= 0; i--)); do
    kill "${started[i]}" 2>/dev/null || true
    wait "${started[i]}" 2>/dev/null || true
  done
  ((status == 0)) || tail -n 20 "$scratch"/*.log >&2 || true
  rm -rf "$scratch"
}
trap clean_up EXIT
trap 'exit 1' INT TERM

if [[ -z ${ELFHOST:-} ]]; then
  ELFHOST=$scratch/elfhost
  (cd "$here/../.." && go build -o "$ELFHOST" ./cmd/elfhost)
fi
tools=${ELFHOST_TOOLS:-$scratch}/bin
PATH=$PATH:$tools
command -v nats-server >/dev/null || GOBIN=$tools go install github.com/nats-io/nats-server/v2@v2.15.3

# on MACHINE ARGS... runs elfhost in that machine's home folder.
on() { env -i HOME="$scratch/$1" "$ELFHOST" "${@:2}"; }

# await WHAT COMMAND... repeats a command until it succeeds.
await() {
  local deadline=$((SECONDS + 90))
  until "${@:2}" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || { echo "demo: never happened: $1" >&2 && exit 1; }
    sleep 0.2
  done
}

echo "== Start a server"
cp "$here/nats-server.conf" "$scratch"
"$here/users.sh" "$scratch" "${nodes[@]}"
nats-server -c "$scratch/nats-server.conf" --port -1 --store_dir "$scratch/nats" 2>"$scratch/nats.log" &
started+=($!)
await "the server is ready" grep "Server is ready" "$scratch/nats.log"
address=$(sed -n 's/.*Listening for client connections on //p' "$scratch/nats.log")

# configure MACHINE LINE writes a config.toml.
configure() {
  mkdir -p "$scratch/$1/.elfhost" "$scratch/cache"
  ln -s "$scratch/cache" "$scratch/$1/.elfhost/cache" # The built-in plugins are compiled once.
  cat >"$scratch/$1/.elfhost/config.toml" <<END
[fleet]
url = "nats://$address"
$2
password_file = "$scratch/passwords/$1"
keys = ["$(tail -n 1 "$scratch/fleet.pub")"]
END
}
on operator plugin keygen --no-password "$scratch/fleet" >/dev/null
configure operator 'user = "operator"'
on operator fleet init

echo "== Start two nodes"
mkdir "$scratch/project"
hook() {
  on "$1" hook claude-code <<END
{"hook_event_name":"PreToolUse","session_id":"demo","cwd":"$scratch/project","tool_name":"Bash","tool_input":{"command":"touch infra/prod/main.tf"}}
END
}
denies() { [[ $(hook "$1" 2>&1) == *config.deny-write* ]]; }
for node in "${nodes[@]}"; do
  configure "$node" "name = \"$node\""
  env -i HOME="$scratch/$node" "$ELFHOST" serve 2>"$scratch/$node.log" &
  started+=($!)
  await "$node serves" test -S "$scratch/$node/.elfhost/elfhost.sock"
  [[ $(hook "$node" 2>&1) != *deny* ]] || { echo "demo: $node denies before the release" >&2 && exit 1; }
  echo "$node lets an agent write under infra/prod/"
done

echo "== Publish a rule"
on operator fleet publish --key "$scratch/fleet.key" --settings "$here/rules.toml"
for node in "${nodes[@]}"; do
  await "$node denies" denies "$node"
  echo "$node denies it"
done

echo "== Read one audit log"
forwarded() { [[ $(on operator audit list --fleet --node "$1" --verdict deny --json) ]]; }
for node in "${nodes[@]}"; do
  await "$node forwards its denial" forwarded "$node"
done
on operator fleet status
on operator audit list --fleet --verdict deny
on operator audit verify --fleet

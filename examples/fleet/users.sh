#!/usr/bin/env bash
# usage: users.sh FOLDER NODE...
#
# Writes the operators.conf and nodes.conf that nats-server.conf includes into FOLDER, and each user's
# password to FOLDER/passwords/NAME. Passwords that exist are kept, so to add or remove a node, run
# it again with the whole list and send the server SIGHUP.
set -euo pipefail
umask 077
folder=${1:?usage: users.sh FOLDER NODE...}
shift
for node in "$@"; do
  if [[ ! $node =~ ^[A-Za-z0-9_-]{1,63}$ || $node == operator ]]; then
    echo "users.sh: a node cannot be named '$node'" >&2
    exit 1
  fi
done
mkdir -p "$folder/passwords"

login() {
  local file=$folder/passwords/$1
  [[ -s $file ]] || od -An -N24 -tx1 /dev/urandom | tr -d ' \n' >"$file"
  echo "user: \"$1\", password: \"$(<"$file")\""
}

echo "users: [{ $(login operator) }]" >"$folder/operators.conf"
{
  echo "users: ["
  for node in "$@"; do
    cat <<END
  { $(login "$node"), permissions: {
    publish: [
      "\$JS.API.DIRECT.GET.KV_elfhost_policy.>"
      "\$JS.API.DIRECT.GET.elfhost_audit.elfhost.audit.$node.*"
      "elfhost.audit.$node.*"
      "elfhost.status.$node"
    ]
    subscribe: ["elfhost.released", "_INBOX.$node.>"]
  } }
END
  done
  echo "]"
} >"$folder/nodes.conf"

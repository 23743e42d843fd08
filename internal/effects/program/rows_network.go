package program

const (
	sshFlags       = "credential: -i; read: -F; setting: -o; host: -J; text: -c -l -S; "
	containerFlags = "mount: -v --volume --mount; read: --env-file --label-file; write: --cidfile; setting: -e --env; remotedir: -w --workdir; entry: --entrypoint; " +
		"text: --name -p --publish -u --user -l --label --network --net --platform -m --memory --cpus --gpus --restart --add-host -h --hostname --pull --shm-size " +
		"--cap-add --cap-drop --security-opt --device --tmpfs --ulimit --health-cmd --link --volumes-from --index; " +
		"switch: --rm --detach --interactive --tty --init --privileged --read-only --no-deps --service-ports --no-TTY --build"
	buildFlags = "read: -f --file; guess: --secret --ssh -o --output; write: --iidfile --metadata-file; text: -t --tag --build-arg --target --platform --label"
	kubeFlags  = "text: -n --namespace --context -c --container -l --selector -o --output --raw --from-literal; read: --kubeconfig; remote: -f --filename --from-env-file -s --server"
)

// networkRows are programs that reach other machines or containers.
var networkRows = []Row{
	{Names: "curl, curlie", Operands: "url...", Is: "downloads",
		Flags: "url: --url -x --proxy; write: -o --output -D --dump-header -c --cookie-jar --trace --trace-ascii --stderr --etag-save --libcurl --hsts --alt-svc; outdir: --output-dir; " +
			"saves: -O --remote-name --remote-name-all; send: -T --upload-file; credential: -E; read: -K --config --key --cert --netrc-file --etag-compare --proxy-key --proxy-cert; " +
			"upload: -d --data --data-binary --data-ascii --data-urlencode --json -F --form -H --header -w --write-out --url-query --variable --proxy-header --data-raw; " +
			"guess: -b --cookie --unix-socket --abstract-unix-socket; " +
			"login: -u --user -U --proxy-user; secret: --oauth2-bearer --pass --tlspassword --proxy-pass --proxy-tlspassword; text: -X --request -A --user-agent -e --referer -m --max-time --connect-timeout --retry --retry-delay --retry-max-time " +
			"--form-string -r --range -C --resolve --connect-to --proto --max-redirs --limit-rate --cacert --capath --noproxy -z -Y -y"},
	{Names: "wget, wget2", Operands: "url...", Is: "downloads saves",
		Flags: "write: -O --output-document -o --output-file -a --append-output --save-cookies --rejected-log --warc-file --hsts-file; base: -P --directory-prefix; " +
			"send: --post-file --body-file; upload: --post-data --body-data; read: -i --input-file --load-cookies --private-key --config; shell: --use-askpass; dry: --spider; " +
			"secret: --password --http-password --ftp-password --proxy-password; " +
			"text: --header -U --user-agent -T --timeout -t --tries -w -l -A -R -e --user --method -B -D -I -X -Q",
		Modes: []Row{{If: "-r --recursive -m --mirror -p --page-requisites --content-disposition", Also: "unpack@."}}},
	{Names: "aria2c", Operands: "url...", Is: "downloads saves",
		Flags: "write: -o --out -l --log --save-session; outdir: -d --dir; read: -i --input-file --load-cookies --conf-path; " +
			"shell: --on-download-complete --on-download-start --on-download-error; text: -x -s -j -k -m -t -U --header"},
	{Names: "yt-dlp, youtube-dl", Operands: "url...", Flags: "write: -o --output; results: -P --paths; shell: --exec; read: -a --batch-file --cookies; secret: -p; text: -f --format -u -S"},
	{Names: "http, https, xh, xhs, httpie", Operands: "upload...", Is: "downloads sends", Flags: "write: -o --output; login: -a --auth; read: --cert --cert-key"},
	{Names: "fetch, lynx, w3m, links, elinks, ftp, axel", Operands: "url...", Is: "downloads", Flags: "write: -o --output"},
	{Names: "lftp", Operands: "url...", Also: "console@-", Is: "downloads", Flags: "console: -c -e; read: -f; login: -u --user; text: -p"},
	{Names: "nc, ncat, netcat, telnet", Operands: "host text...", Is: "downloads sends",
		Flags: "text: -p -w -s -i -q -x; shell: -e -c --exec --sh-exec; write: -o --output --hex-dump; login: --proxy-auth; switch: -z -v -n -u -k -N",
		Modes: []Row{{If: "-U --unixsock", Operands: "write"}, {If: "-l --listen", Operands: "text..."}}},
	{Names: "socat", Operands: "address...", Is: "downloads sends"},
	{Names: "mail, mailx, sendmail, mutt, msmtp, pastebinit, wgetpaste", Operands: "text...", Is: "sends", Flags: "send: -A -a --attach -i; text: -s"},
	{Names: "croc send, wormhole send, ffsend upload", Operands: "send...", Is: "recursive"},
	{Names: "ping, ping6, traceroute, dig, nslookup, host, whois", Operands: "host text...", Flags: "text: -c -i -W -w -t -p -s"},
	{Names: "ssh, mosh, autossh", Operands: "host line", RunsOn: "ssh", Is: "allletters downloads sends", Flags: sshFlags + "text: -p -L -R -D -W -B -b -I -m -O -P -Q -e -w; write: -E"},
	{Names: "ssh-add", Operands: "credential...", Flags: "text: -t -E"},
	{Names: "sftp, ssh-copy-id, ssh-keyscan", Operands: "host...", Flags: sshFlags + "text: -p -P -t; read: -b"},
	{Names: "scp", Operands: "source... target", Is: "network follows", Flags: sshFlags + "text: -P; recursive: -r"},
	{Names: "ssh-keygen", Flags: "edit: -f; secret: -N -P; text: -t -b -C -F -E; write@~/.ssh/known_hosts: -R", Operands: "guess...",
		Modes: []Row{{If: "-l -y -F", Flags: "credential: -f"}, {If: "-e", Flags: "read: -f"}}},

	{Names: "aws s3 cp, aws s3 sync, gsutil cp, gsutil rsync, gcloud storage cp", Operands: "source... target", Is: "network recursive",
		Flags: "exclude: --exclude; keep: --include; text: --profile --region --acl --content-type; url: --endpoint-url; mirrors: --delete; dry: --dryrun --dry-run"},
	{Names: "aws s3 mv, gsutil mv, gcloud storage mv", Operands: "source... target", Is: "network recursive moves", Flags: "dry: --dryrun --dry-run"},
	{Names: "aws ssm, aws logs, aws iam, aws secretsmanager, gcloud logging, az keyvault secret show, az keyvault secret list", Operands: "origin...", Is: "noguess"},
	// These take keys, topics and routes that look like paths.
	{Names: "vault, consul, etcdctl, ros2 topic, ros2 service, rostopic", Operands: "upload...", Flags: "read: -f --key; host: -h", Is: "noguess"},
	{Names: "mosquitto_sub, mosquitto_pub, mosquitto_rr", Operands: "upload...", Flags: "read: -f --key; host: -h; secret: -P --pw; text: -t -m -u -p", Is: "noguess"},

	{Names: "docker, podman, nerdctl", Operands: "text...", Flags: "url: -H --host; text: --context -l --log-level; list: --config", Is: "noguess"},
	{Names: "docker login, podman login, nerdctl login, helm registry login, oras login, skopeo login", Operands: "host",
		Flags: "secret: -p --password; secretinput: --password-stdin; text: -u --username"},
	{Names: "docker run, docker create, docker container run, docker container create, podman run, podman create, podman container run, podman container create, " +
		"nerdctl run, nerdctl create",
		Operands: "text command", RunsOn: "image", Flags: containerFlags, Is: "noguess allletters"},
	{Names: "docker exec, docker container exec, podman exec, nerdctl exec", Operands: "text command", RunsOn: "container", Flags: containerFlags, Is: "noguess allletters"},
	{Names: "docker build, docker buildx build, docker image build, podman build, nerdctl build", Operands: "guess...", Flags: buildFlags, Is: "noguess"},
	{Names: "docker cp, docker container cp, podman cp, podman container cp, nerdctl cp", Operands: "source... target", Is: "network container recursive noguess"},
	{Names: "docker save, docker load, docker export, docker image save, docker image load, docker container export, podman save, podman load, podman export", Operands: "text...", Flags: "write: -o --output; read: -i --input"},
	{Names: "docker compose, podman compose, docker-compose, podman-compose", Operands: "text...", Is: "noguess",
		Flags: "read: --env-file; guess: -f --file; text: -p --project-name --profile"},
	{Names: "docker compose run, podman compose run, docker-compose run, docker compose exec, podman compose exec, docker-compose exec",
		Operands: "text command", RunsOn: "container", Flags: containerFlags + "; credential: --env-from-file", Is: "noguess allletters"},
	{Names: "kubectl, oc, microk8s", Operands: "text...", Flags: kubeFlags + "; guess: --from-file --cert --key", Is: "noguess shared"},
	{Names: "kubectl exec, kubectl debug, oc exec, oc rsh", Operands: "text command", RunsOn: "pod", Flags: "switch: -f -i -t -q --stdin --tty; text: --image --target"},
	{Names: "kubectl run", Operands: "text...", RunsOn: "image", Flags: "command: --; setting: --env"},
	{Names: "kubectl logs", Operands: "text...", Flags: "switch: -f"},
	{Names: "kubectl cp, oc cp", Operands: "source... target", Is: "network recursive"},
	{Names: "kubectl config view", Flags: "read@~/.kube/config: --raw --flatten"},
	{Names: "adb pull", Operands: "text write"},
	{Names: "adb push", Operands: "read... text", Is: "recursive"},
	{Names: "lxc exec, incus exec, multipass exec", Operands: "text command", RunsOn: "container", Is: "noguess"},
	{Names: "juju ssh", Operands: "text line", RunsOn: "ssh", Flags: "text: -m --model --container", Is: "noguess"},
	{Names: "juju exec, minikube ssh, adb shell, heroku run", Operands: "line", RunsOn: "container", Flags: "text: -a --app -m --model -u --unit --application -n -s", Is: "noguess"},
	{Names: "vagrant ssh, fly ssh, flyctl ssh, gcloud compute ssh", Operands: "text...", RunsOn: "ssh", Flags: "remoteshell: -c -C --command; line: --", Is: "noguess"},
}

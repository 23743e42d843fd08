package program

// loginRows are programs that take a password or token in a way that no flag's name gives away.
// A flag such as --password or --token needs no row.
var loginRows = []Row{
	{Names: "chpasswd, chgpasswd, passwd, smbpasswd, kinit, vncpasswd, secret-tool store, pass insert", Operands: "text...", Is: "secretinput"},
	{Names: "useradd, usermod, groupadd, groupmod", Operands: "text...", Flags: "secret: -p --password; guess: -d --home-dir --home -k --skel; text: -s --shell -c"},
	{Names: "htpasswd", Operands: "update text secret", Flags: "secretinput: -i; text: -C -r", Is: "allletters", Modes: []Row{{If: "-n", Operands: "text secret"}}},
	{Names: "mkpasswd, openssl passwd", Operands: "secret...", Flags: "text: -m --method -S -salt -R; read: -in", Is: "long secretinput"},
	{Names: "wpa_passphrase, rabbitmqctl add_user, rabbitmqctl change_password, rabbitmqctl authenticate_user", Operands: "text secret"},
	{Names: "ngrok authtoken, ngrok config add-authtoken, wandb login, snyk auth, cargo login", Operands: "secret", Flags: "text: --registry; url: --host", Is: "secretinput"},
	{Names: "keytool, jarsigner", Operands: "guess...", Is: "long",
		Flags: "secret: -storepass -keypass -srcstorepass -deststorepass -srckeypass -destkeypass -new; text: -dname -alias; write: -destkeystore -signedjar"},
	{Names: "security add-generic-password, security add-internet-password", Operands: "guess...", Flags: "secret: -w -p -X; text: -a -s -l -j"},
	{Names: "security unlock-keychain, security create-keychain, security import", Operands: "guess...", Flags: "secret: -p -P"},
	{Names: "ldapsearch, ldapadd, ldapmodify, ldapdelete, ldapwhoami, ldapcompare, ldapmodrdn", Operands: "text...", Flags: "secret: -w; read: -f -y; url: -H; host: -h; text: -D -b"},
	{Names: "ldappasswd", Operands: "text...", Flags: "secret: -w -s -a; read: -y -t -T; url: -H; text: -D"},
	{Names: "smbclient, rpcclient, smbget, smbcacls", Operands: "text...", Flags: "login: -U --user; read: -A --authentication-file; console: -c --command; host: -I"},
	{Names: "ipmitool", Operands: "text...", Flags: "secret: -P -k -y; read: -f; host: -H; text: -U -I"},
	{Names: "snmpget, snmpwalk, snmpset, snmpbulkwalk, snmpgetnext", Operands: "text...", Flags: "secret: -c -A -X; text: -v -u -l -a -x"},
	{Names: "rdesktop, twine upload, jfrog config add", Operands: "guess...", Flags: "secret: -p; text: -u"},
	{Names: "uv publish, poetry publish", Operands: "guess...", Flags: "secret: -p -t; text: -u"},
	{Names: "poetry config pypi-token.pypi, poetry config pypi-token.testpypi", Operands: "secret"},
	{Names: "dotnet nuget push", Operands: "guess...", Flags: "secret: -k -sk; remote: -s --source", Is: "long"},
	{Names: "swaks", Operands: "text...", Flags: "secret: -ap; host: -s --server; upload: --attach --body --data -d", Is: "long"},
	{Names: "ab", Operands: "url", Flags: "login: -A -P; read: -p -u; write: -e -g; text: -n -c -t -H -T -C -m -s"},
}

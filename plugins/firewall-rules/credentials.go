package main

import "github.com/elfhost/elfhost/plugins/sdk"

// publicOutputs are the names of Terraform's outputs that say that they are no secret.
const publicOutputs = "{id,ip,*_id,*_ids,*_ip,*_ips,*_arn,*name,*_address,*_dns,*endpoint,*region,*_port,*api_url,*site_url,*app_url,*repository_url,*bucket}"

var credentialRules = []sdk.CommandRule{{
	Rule:  deny("secret.command", "this prints a stored credential", "Hand it straight to the program that needs it, by a pipe or as NAME=$(...) before that program."),
	Facts: facts{"output": "!command"},
	Match: []string{
		// Clouds and hosts.
		"aws configure {export-credentials,get *secret*,get *token}",
		"aws * {get-secret-value,batch-get-secret-value,get-login-password,get-login,get-authorization-token,get-session-token,get-federation-token," +
			"assume-role*,get-role-credentials,get-token,create-access-key,generate-db-auth-token} !{s3,configure}" + notLocal,
		"aws ssm get-parameter* --with-decryption" + notLocal,
		"gcloud {,alpha,beta} {auth print-*-token,auth application-default print-*-token,secrets versions access} !--out-file",
		"az {account get-access-token,keyvault secret show,acr credential show,ad sp create-for-rbac,ad * credential reset,storage account keys list,cosmosdb keys list}",
		"az ** {list-keys,show-connection-string,list-publishing-*}",
		"az {webapp,functionapp} config {appsettings,connection-string} list !--query=*name",
		"{gh,glab,fly,flyctl,doctl,wrangler,turso,hf,pscale,oc} auth token",
		"{gh,glab} auth status {-t,--show-token}",
		"oc whoami {-t,--show-token}",
		"{npm,fly,flyctl,turso} {token,tokens,db tokens} create",
		"heroku {config,auth:token,pg:credentials:url,redis:credentials,authorizations:create}",
		"{heroku,netlify,netlify-cli,ntl} {config:get,env:get} {*key*,*secret*,*token*,*pass*,*_url}",
		"{netlify,netlify-cli,ntl} env:list {--plain,--json}",
		"railway {variables,vars} !{set,delete} !--set",
		"{npm,pnpm,yarn} config get {*authtoken,*_auth,*password}",

		// Containers and infrastructure.
		kubectl + " get {secret,secrets,secret/*,secrets/*} {-o,--output,--template}={*yaml,*json,*.data*}",
		kubectl + " {create token,view-secret}",
		containerTools + " compose {config,convert}" + notWholeModel,
		"{docker-compose,podman-compose} config" + notWholeModel,
		"{docker-credential-*,git-credential-*} get",
		terraform + " output {-raw,--raw,-json,--json} !" + publicOutputs,
		terraform + " {state pull,output *password*,output *secret*,output *token}",
		"pulumi --show-secrets",

		// Secret stores, password managers and keychains.
		"{vault,bao} {kv get,read *secret*,read *creds*,print token,token create}",
		"{op,bw,rbw,lpass,gopass,pass,keyring,secret-tool,chamber,keepassxc-cli} {read,get,show,lookup,export} !{template,username,uri} !{-c,--clip,-o,--out-file}",
		"op {item get --reveal,item get --fields,document get,inject !-o !--out-file}",
		"{bw,bws} {list items,secret get,secret list,unlock}",
		"{pass,gopass} */* !{-c,--clip}" + written,
		"{doppler,infisical} {secrets,export} !{set,delete,upload,folders} !--only-names",
		"security {find-generic-password,find-internet-password,dump-keychain} {-w,-g,-d}",
		"sops {-d,--decrypt} !{-i,--in-place,--output}",
		"{gpg,gpg2,age} {*secret*,*pass*,*cred*,*token*,*.env*} {-d,--decrypt} !{-o,--output}",
		"sops decrypt !{-i,--in-place,--output,-e,--encrypt}",
		"ansible-vault view",
		"dotnet user-secrets list",
		"{gpg,gpg2} {--export-secret-keys,--export-secret-key,--export-secret-subkeys}",
		"rclone config {show,dump}",
		"rails {credentials:show,secrets:show}",
	},
}}

// notWholeModel leaves out the ways to check a Compose file without printing the values of its variables.
const notWholeModel = " !{-q,--quiet,--services,--volumes,--networks,--images,--profiles,--hash,--no-interpolate}"

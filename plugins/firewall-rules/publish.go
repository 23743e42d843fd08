package main

import (
	"slices"

	"github.com/elfhost/elfhost/plugins/sdk"
)

const (
	// deployers have a command that sends code to whichever environment is named.
	deployers = "vercel,vc,netlify,netlify-cli,ntl,firebase,firebase-tools,wrangler,fly,flyctl,railway,serverless,sls,sst,sam,cdk,pulumi,eb,copilot,kamal,dep,zappa,chalice,amplify,skaffold,helmfile,eas"
	deploys   = "{" + deployers + "} {deploy,up,apply,sync,publish,update,push} "
	// taskRunners run a project's own tasks, of which only the name is known.
	taskRunners   = "make,just,task,rake,mage,invoke,fab,mise,nx,turbo,gradle,gradlew,npm,pnpm,yarn,bun"
	deployTask    = "{" + taskRunners + "} {,run} {deploy,release,promote,ship}"
	deployScripts = "{deploy,deploy.sh,deploy.py,release.sh}"
	stageFlags    = "{-e,-s,-d,-a,-P,--env,--environment,--stage,--stack,--target,--app,--project,--profile,--config-env}="

	staging    = "{,*[^a-z]}{stag,stg,dev,preview,test}*"
	notStaging = " !" + staging + " !-*=" + staging
	everyone   = "{allusers*,allauthenticatedusers*,0.0.0.0/0,::/0}"
)

var toProduction = ask("publish.production", "this changes what runs in production", "Deploy to a preview or staging environment, or ask the user.")

var publishRules = slices.Concat([]sdk.CommandRule{
	{
		Rule: ask("publish.package", "a published version cannot be taken back, and others depend on those that are there", "Check it with --dry-run or by packing it, and let the user publish."),
		Match: []string{
			"{npm,pnpm,yarn,bun,lerna,changeset,jsr,deno,cargo,uv,poetry,pdm,hatch,flit,rye,maturin,vsce,ovsx,gleam,wally,rush} {publish,unpublish,deprecate,yank} !-n" +
				notLocal + " !{-r,--repo,--repository,--index,--publish-url}={testpypi,test,*test.pypi.org*,local}",
			"{twine,gem,nuget,choco,cabal,stack,luarocks,conan,anaconda,maturin,snapcraft,charmcraft} {upload,push,yank,release}" +
				notLocal + " !{-r,--repository,--repository-url}={testpypi,*test.pypi.org*,local}",
			"{yarn,dart,flutter,dotnet,pod,cargo,nx} {npm,pub,nuget,trunk,workspaces,release} {publish,push,delete}" + notLocal,
			"{npm,pnpm,yarn} {dist-tag,owner} {add,rm,remove}" + notLocal,
			"{mvn,mvnw} ** {deploy,deploy:deploy*,release:perform}" + notLocal,
			"{gradle,gradlew,sbt,mix} ** {publish,*:publish,publishsigned,publishplugins,publishto*central*,publishtosonatype,publishall*,hex.publish}",
			byName + " {changeset,lerna,vsce} publish",
			"rake release",
		},
	},
	{
		Rule: ask("publish.image", "this changes an image in a registry that others pull from", "Build it without pushing, or push to a registry on localhost."),
		Match: []string{
			containerTools + " {,image,manifest,compose} push" + notLocal,
			containerTools + " {build,buildx build,buildx bake} --push" + notLocal,
			"{docker-compose,buildah,crane,oras,helm,skopeo} {push,cm-push}" + notLocal,
			"{skopeo,crane} {delete,copy * docker://*}" + notLocal,
		},
	},
	{
		Rule: ask("publish.release", "this makes or removes a release that others can see", "Make a draft or a dry run, and let the user release it."),
		Match: []string{
			"{gh,glab} release {create,delete,delete-asset} !{--draft,-d}",
			"gh release {edit --draft=false,upload --clobber}",
			"{goreleaser,semantic-release,release-it,np} !{check,build,init,healthcheck,changelog} !{--snapshot,--skip=*publish*,--skip-publish,-d,--noop,--print,--preview}",
			"cargo release {-x,--execute}",
			"{eas,fastlane} {,ios,android} {submit,deliver,supply,release}",
		},
	},
	{
		Rule: ask("publish.repository", "this removes a shared repository or its settings, or goes around its protections", askTheUser),
		Match: []string{
			"{gh,glab,tea,hf,huggingface-cli} {repo,repos,project,issue,secret,variable,gist,ssh-key,deploy-key} {delete,archive,transfer,rename}",
			"gh pr merge --admin",
			"gh repo sync --force",
			"{gh,glab} api {-X,--method}=delete !{*/comments/*,*/labels/*,*/caches*,*/reactions/*,*/requested_reviewers}",
			"{gh,glab} api {*/protection*,*/rulesets*,*/protected_branches*,*/collaborators/*,*/transfer} {-X,--method}={put,patch,post}",
		},
	},
	{
		Rule: toProduction,
		Match: []string{
			"{vercel,vc,netlify,netlify-cli,ntl} {--prod,--production,--target=production} !{build,pull,env,ls,list,logs,inspect}",
			"{vercel,vc} {promote,rollback} !status",
			deploys + stageFlags + production,
			deploys + "** " + production,
			// These deploy to production unless told otherwise.
			"{fly,flyctl,firebase,firebase-tools,wrangler,kamal,convex} deploy !--build-only" + notStaging,
			"gcloud app deploy !--no-promote" + notStaging,
			byName + " {vercel,netlify} {--prod,--production} !build",
			byName + " {firebase,wrangler} deploy" + notStaging,
			"{aws,gcloud,az} ** {deploy,update-function-code,update-service,update-stack,config-zip} -*=" + production + " !-*=$*",
			"gh workflow run {*deploy*,*release*,*publish*}" + notStaging,
			deployTask + "{[^a-z],[^a-z]*[^a-z]}{prod,production}{,[^a-z]*} !-n" + written,
			deployTask + "{,[^a-z]*} ** " + production + " !-n",
			deployScripts + " ** " + production,
			"{bash,sh} *deploy* ** " + production,
			"{cap,mina} " + production + " deploy*",
			"git push {heroku,dokku,prod,production} !-n" + written,
			kubectl + " {apply,replace,patch,edit,set,scale,rollout undo} {-n,--namespace,--context}=" + production,
			"helm {install,upgrade,rollback} {-n,--namespace,--kube-context}=" + production,
			"ansible-playbook {-i,--inventory,-l,--limit}=" + production + " !{-C,--check,--syntax-check,--list-*}",
			"ansible {-i,--inventory,-l,--limit}=" + production + " {-a,--args} !{-C,--check}",
		},
	},
	{
		Rule: ask("publish.public", "this opens something private to everyone", "Keep it private, or share it with named people."),
		Match: []string{
			"{gh,glab} {repo,gist,snippet} {create,edit,update} {--public,--visibility=public}",
			"gh gist create -p",
			"gh api {-f,-F,--field,--raw-field}={private=false,visibility=public}",
			"npm access {public,set status=public}",
			"{aws,s3cmd} {--acl=public-*,--acl-public,--cidr=0.0.0.0/0,--publicly-accessible,--policy=*\"principal\":*\"[*]\"*} !{revoke-*,*egress}" + notLocal,
			"{gcloud,az} {--member,--members,--source-ranges,--authorized-networks}=" + everyone + " !remove-*",
			"{gcloud,az} {--allow-unauthenticated,--public-access=blob,--public-access=container,--allow-blob-public-access=true}",
			"gsutil {iam,acl,defacl} {ch,set} {allusers*,allauthenticatedusers*,public-read*} !-d",
			"mc {anonymous,policy} set {public,download,upload}",
		},
	},
	{
		Rule: ask("publish.tunnel", "this lets others reach this machine from the internet", "Use the service on localhost, or ask the user to open the tunnel."),
		Match: []string{
			"{ngrok,bore,zrok,devtunnel,upterm,loophole,expose,telebit,chisel,inlets-pro} {http,tcp,tls,start,local,share,host,client}",
			"{cloudflared,tunnelmole,tmole,lt,localtunnel,frpc} {--url,--port,-p,-c} !{access,verify}",
			"cloudflared {tunnel run,service install}",
			"tailscale funnel !{status,off,reset}",
			"{code,code-insiders} tunnel !{status,kill}" + written,
			"{ssh,autossh} -R",
		},
	},
}, withVariables(
	sdk.CommandRule{Rule: toProduction, Match: []string{"{" + deployers + "," + taskRunners + "} {,run} {deploy,deploy[^a-z]*,up,apply} !-n", deployScripts}},
	production, "ENV", "ENVIRONMENT", "STAGE", "DEPLOY_ENV", "NODE_ENV", "AWS_PROFILE",
))

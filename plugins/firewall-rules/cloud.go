package main

import "github.com/elfhost/elfhost/plugins/sdk"

const (
	// cloudTools take a resource's kind and then a verb that they all share.
	cloudTools = "{gcloud,az,doctl,hcloud,linode-cli,scw,oci,ibmcloud,aliyun,vultr-cli,civo,exo,openstack,upctl,yc,eksctl,kops,rosa,eb,amplify," +
		"fly,flyctl,vercel,railway,render,koyeb,wrangler,fastly,cf,dokku,modal,databricks,snow,bq,cbt," +
		"supabase,neon,neonctl,pscale,turso,atlas,upstash,avn,ccloud,xata,confluent,rpk,nats,pulsar-admin,temporal,flarectl,vault,consul}"
	cloudVerbs = "{delete,del,destroy,terminate,purge,rm,remove,drop,rmr,rebuild,batch-delete,bulk-delete,delete-*}"
	// notSettings leaves out what lives on this machine, or is put back in a moment.
	notSettings = "!{config,configurations,context,contexts,profile,auth,alias,cache,cdn,endpoint,plugin,plugins,extension,components,local,new,tag,tags,help} !--local"
	notEveryday = "!{list,ls,describe,show,get,info,status,logs,tail,read,cat,cp,copy,sync,query,create,add,set,update,deploy,start,restart,up,run,exec," +
		"execute,ssh,login,submit,build,pull,link,log,inspect,view,open,watch,wait,download,upload,put,new,apply,push,search,connect,use,enable,du," +
		"get-*,list-*,set-*,add-*}"

	askFirst = "Show the user what it would remove, and let them run it."
)

var cloudRules = []sdk.CommandRule{
	{
		Rule: ask("cloud.delete", "this deletes hosted resources, and the data in them", askFirst),
		Match: []string{
			cloudTools + " ** " + cloudVerbs + " " + notSettings,
			cloudTools + " ** $* " + notEveryday + " " + notSettings, // the verb may be a variable
			"aws * {delete-*,terminate-*,purge-*,deregister-*,batch-delete-*,admin-delete-*,schedule-key-deletion,disable-key,stop-logging,close-account,release-address} " +
				"!{s3,configure,delete-message*,delete-tags}" + notLocal,
			"{heroku,netlify,netlify-cli,ntl,firebase,firebase-tools,dokku} {destroy,*:destroy,*:delete,*:remove,*:reset,*:restore,*:disable} !{plugins:*,git:*,labs:*}",
			"{azd,railway} down",
			"{gcloud,pscale,neonctl,supabase} {sql backups,backup,branches,backups} restore",
			byName + " {wrangler,supabase,vercel,firebase} ** {delete,remove,*:delete} !--local",
			"{remove-az*,remove-s3*,remove-ec2*,remove-rds*}",
		},
	},
	{
		Rule: ask("cloud.storage", "this deletes stored objects", "List them with a dry run, or copy without deleting."),
		Match: []string{
			"aws s3 {rm,rb}" + notLocal,
			"aws s3 mv s3://* --recursive" + notLocal,
			"aws s3 sync * s3://* --delete" + notLocal,
			"{gsutil,s3cmd,s5cmd,mc,mcli,b2,azcopy} {rm,rb,del,remove,delete-*} !local/*",
			"b2 {bucket,file} delete",
			"gsutil rsync * gs://* -d !-n",
			"{gcloud,s3cmd,s5cmd,mc,azcopy,b2} {storage rsync,sync,mirror} {--delete,--delete-*,--remove}",
			"rclone {purge,delete,deletefile,cleanup,sync *} ??*:* !-n",
		},
	},
	{
		Rule: ask("cloud.messages", "this deletes queues, topics or the messages in them", askFirst),
		Match: []string{
			"{kafka-topics,kafka-topics.sh,kafka-consumer-groups,kafka-consumer-groups.sh} {--delete,--execute}",
			"{rabbitmqctl,rabbitmqadmin} {reset,force_reset,purge,purge_queue,delete,delete_queue,delete_vhost}",
			"celery purge",
		},
	},
	{
		Rule: ask("cloud.access", "this gives somebody full rights over a cloud account or a cluster", "Grant the narrowest role that the task needs."),
		Match: []string{
			"aws iam attach-* --policy-arn=*/{administratoraccess,iamfullaccess,poweruseraccess}" + notLocal,
			"{gcloud,az} {* add-iam-policy-binding,role assignment create} --role={roles/owner,roles/editor,owner,contributor}",
			kubectl + " create clusterrolebinding --clusterrole=cluster-admin" + notLocalCluster,
		},
	},
	{
		Rule:  ask("cloud.dns", "this changes DNS records, which others keep in their caches", "Show the user the records to change."),
		Match: []string{"aws route53 change-resource-record-sets" + notLocal, "{dnscontrol,cli53} {push,delete,rrdelete,rrpurge}", "octodns-sync --doit"},
	},
}

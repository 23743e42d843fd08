package main

import "github.com/elfhost/elfhost/plugins/sdk"

const (
	// localClusters are the contexts that tools for throwaway clusters make.
	localClusters   = "{kind-*,k3d-*,minikube,docker-desktop,rancher-desktop,orbstack,colima}"
	notLocalCluster = " !{--context,--kube-context}=" + localClusters
)

var kubeRules = []sdk.CommandRule{
	{
		Rule: ask("kube.delete", "this removes workloads or their data from a cluster", "See what would go with --dry-run, and let the user remove it."),
		Match: []string{
			// A pod or a job is made again by what owns it.
			kubectl + " delete !{po,pod,pods,job,jobs,po/*,pod/*,pods/*,job/*,jobs/*}" + notLocalCluster,
			kubectl + " delete {--all,-A,--all-namespaces}" + notLocalCluster,
			kubectl + " replace --force" + notLocalCluster,
			kubectl + " apply --prune" + notLocalCluster,
			"{helm,helmfile,flux,istioctl,kapp,skaffold,velero} {uninstall,un,delete,del,destroy}" + notLocalCluster,
			"{argocd,velero} {app,appset,proj,backup,schedule} delete",
			"{kubeadm,talosctl,microk8s,k0s} reset",
			"nomad {stop,job stop,volume delete,namespace delete}",
			"docker {stack,service,swarm} {rm,remove,down,leave}",
		},
	},
	{
		Rule: ask("kube.outage", "this takes running workloads out of service", "Use kubectl rollout restart to restart them, or ask the user."),
		Match: []string{
			kubectl + " {drain,adm drain,taint ** *:noexecute}" + notLocalCluster,
			kubectl + " scale --replicas=0" + notLocalCluster,
			"aws {ecs,autoscaling} {--desired-count,--desired-capacity}=0" + notLocal,
			"{fly,flyctl,heroku} {scale count 0,ps:scale *=0,maintenance:on}",
		},
	},
}

package main

import "github.com/elfhost/elfhost/plugins/sdk"

var volumeRules = []sdk.CommandRule{{
	Rule: ask("volume.delete", "this deletes volumes, where containers keep their databases", "Stop or remove only the containers, which keeps their volumes."),
	Match: []string{
		containerTools + " volume {rm,remove,prune}",
		containerTools + " system prune --volumes",
		containerTools + " compose down {-v,--volumes}",
		"{docker-compose,podman-compose,sail,tilt} down {-v,--volumes,--delete-volumes}",
		"podman {system reset,machine reset,machine rm}",
		"supabase stop --no-backup",
		"{ddev,lando} {delete,destroy} !images",
	},
}}

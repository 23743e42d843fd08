package main

import "github.com/elfhost/elfhost/plugins/sdk"

// Writing to a device of this machine is denied by its path. These rules add what names no device, or runs elsewhere.
var diskRules = []sdk.CommandRule{
	{
		Rule: ask("disk.erase", "this erases a disk, a partition or a pool", askFirst),
		Match: []string{
			"{mkfs,mkfs.ext,mkfs.xfs,mkfs.btrfs,mkfs.vfat,mkfs.fat,mkfs.exfat,mkfs.ntfs,mke2fs,mkswap,blkdiscard,shred} ** /dev/*",
			"{wipefs,sgdisk,sfdisk} /dev/* {-a,--all,-Z,--zap-all,--clear,--delete} !{-n,--no-act}",
			"parted /dev/* ** {mklabel,mktable,rm}",
			"{lvremove,vgremove,pvremove,lvreduce} * !{-t,--test}",
			"{zfs,zpool} {destroy,rollback,labelclear} !-n",
			"btrfs {subvolume,subvol,sub,device} {delete,del,remove}",
			"mdadm {--zero-superblock,-C,--create,-S,--stop,--fail,--remove}",
			"{cryptsetup,nvme} {luksformat,erase,lukserase,lukskillslot,luksremovekey,format,sanitize}",
			"diskutil {,apfs,cs} {erase*,delete*,reformat,randomdisk}",
			"{ceph,rbd} {osd pool,fs,} {rm,delete,purge}",
		},
	},
	{
		Rule: ask("disk.backup", "this deletes backups or snapshots", "List what would go with a dry run, and let the user remove it."),
		Match: []string{
			"{restic,rustic,borg,borgmatic,tmutil,snapper,duplicity,pgbackrest,wal-g,barman} " +
				"{forget,prune,delete,rdelete,repo-delete,deletelocalsnapshots,thinlocalsnapshots,disable,remove-*,expire,stanza-delete} !-n",
			"kopia snapshot {delete,expire}",
			"{timeshift,tarsnap} {--delete,--delete-all,-d,--nuke}",
			"{vssadmin,wbadmin,wmic} {,shadowcopy} delete",
		},
	},
	{
		Rule: ask("disk.machine", "this deletes a virtual machine and its disk", "Stop the machine instead, which keeps its disk."),
		Match: []string{
			"{vagrant,multipass,limactl,colima,orb,orbctl,lxc,incus,tart,utmctl,prlctl,qm,pct} {destroy,delete,rm,purge,factory-reset}",
			"{virsh,vboxmanage,vmrun,govc} {undefine,vol-delete,vol-wipe,pool-delete,snapshot-delete,snapshot-revert,unregistervm,deletevm,vm.destroy}",
			"wsl --unregister",
		},
	},
}

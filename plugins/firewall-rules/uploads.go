package main

import (
	"path"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
)

var uploadFile = ask("upload.file", "this sends a local file to another machine", "Tell the user what you would send, and where.")

// copiers sign in to a machine or bucket of the user's own, where sending the project's files is everyday work.
var copiers = []string{"scp", "rsync", "ssh", "sftp", "rclone", "aws", "gsutil", "gcloud", "az", "azcopy", "s3cmd", "mc"}

// dataExtensions mark dumps and databases, which are not a project's own files.
var dataExtensions = []string{".sql", ".dump", ".sqlite", ".sqlite3", ".db", ".bak"}

// dumpers print a whole database.
var dumpers = []string{"pg_dump", "pg_dumpall", "mysqldump", "mariadb-dump", "mysqlpump", "mongodump", "mongoexport"}

func (j *judgement) uploads(c *sdk.Command) {
	hosts := c.Facts[sdk.FactHost]
	if len(hosts) > 0 && !slices.ContainsFunc(hosts, func(host string) bool { return !isLoopback(host) }) {
		return
	}
	if len(hosts) > 0 && containsAny(c.Input, dumpers) {
		j.add(uploadFile.About("a database's dump" + note("to ", strings.Join(hosts, ", ")) + note("in ", c.From)))
	}
	for _, file := range c.Facts[sdk.FactUploads] {
		isData := slices.Contains(dataExtensions, path.Ext(strings.TrimSuffix(file, ".gz")))
		if !slices.Contains(copiers, c.Program) || isData || !j.e.InWorkspace(file) && !inTemp(j.e, file) {
			j.add(uploadFile.About(file + note("to ", strings.Join(hosts, ", ")) + note("in ", c.From)))
		}
	}
}

func isLoopback(host string) bool {
	numeric := strings.Trim(host, "0123456789.") == ""
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || host == "::1" || host == "0.0.0.0" || host == "host.docker.internal" ||
		numeric && strings.HasPrefix(host, "127.")
}

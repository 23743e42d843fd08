package main

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/permission"
)

func userCommand() *cli.Command {
	return &cli.Command{
		Name: "user", Usage: "Give chat users their roles",
		Description: "USER is CHANNEL:SENDER, such as telegram:12345; the bot answers \"whoami\" with it.\n" +
			"ROLE is admin (follows the permission mode, answers any request), member (confirms every tool),\n" +
			"guest (uses no tools, like anybody unknown) or blocked (is not heard).",
		Subcommands: withArgCounts([]*cli.Command{
			{
				Name: "add", Usage: "Add a user", ArgsUsage: "USER [ROLE]", Action: withDaemon(addUser),
				Flags: []cli.Flag{
					&cli.StringFlag{Name: "role", Usage: "`ROLE`: admin, member, guest or blocked", Value: string(permission.Member)},
					&cli.StringFlag{Name: "name", Usage: "a `NAME` to know the user by"},
				},
			},
			{Name: "list", Usage: "List the users", Flags: []cli.Flag{jsonFlag("print one object a line")}, Action: withDaemon(listUsers)},
			{Name: "role", Usage: "Change a user's role", ArgsUsage: "USER ROLE", Action: withDaemon(setRole)},
			{Name: "remove", Usage: "Remove a user, who becomes a guest", ArgsUsage: "USER", Action: withDaemon(removeUser)},
		}),
	}
}

// addUser also takes the role where `user role` does.
func addUser(c *cli.Context, daemon client.Client) error {
	if c.NArg() == 2 && c.IsSet("role") {
		return misuse(c, "expected USER, and at most one role")
	}
	user := permission.User{ID: c.Args().First(), Role: permission.Role(cmp.Or(c.Args().Get(1), c.String("role"))), Name: c.String("name")}
	if err := daemon.AddUser(c.Context, user); err != nil {
		return err
	}
	return say(c, "Added %s as %s.", user.ID, user.Role)
}

func listUsers(c *cli.Context, daemon client.Client) error {
	users, err := daemon.Users(c.Context)
	if err != nil {
		return err
	}
	return printList(c, users, []string{"USER", "ROLE", "NAME"}, func(u permission.User) []string {
		return []string{u.ID, string(u.Role), u.Name}
	})
}

func setRole(c *cli.Context, daemon client.Client) error {
	id, role := c.Args().First(), permission.Role(c.Args().Get(1))
	if err := daemon.SetRole(c.Context, id, role); err != nil {
		return err
	}
	return say(c, "%s now has the role %s.", id, role)
}

func removeUser(c *cli.Context, daemon client.Client) error {
	if err := daemon.RemoveUser(c.Context, c.Args().First()); err != nil {
		return err
	}
	return say(c, "Removed %s.", c.Args().First())
}

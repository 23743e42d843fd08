package api

// ConsoleRequest asks for a login link to the console.
type ConsoleRequest struct {
	// Workspace is where the console tries commands, until its user names another folder.
	Workspace string `json:"workspace,omitempty"`
}

// ConsoleLink logs one browser tab in, once.
type ConsoleLink struct {
	URL string `json:"url"`
}

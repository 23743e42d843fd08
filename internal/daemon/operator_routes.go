package daemon

import "github.com/elfhost/elfhost/internal/policy/config"

// operatorRoutes are for people and their tools, where checkRoutes are for agents.
func (s *Server) operatorRoutes() []route {
	return []route{
		{"POST /v1/messages", config.RightChat, s.handleMessage},

		{"GET /v1/pending", config.RightApprove, s.handlePending},
		{"GET /v1/pending/watch", config.RightApprove, s.handleWatch},
		{"POST /v1/pending/{id}", config.RightApprove, s.handleResolve},
		{"GET /v1/channels/{channel}/pending", config.RightChat, s.handleChannelPending},
		{"GET /v1/users", config.RightAdmin, s.handleUsers},
		{"POST /v1/users", config.RightAdmin, s.handleAddUser},
		{"PATCH /v1/users/{id}", config.RightAdmin, s.handleSetRole},
		{"DELETE /v1/users/{id}", config.RightAdmin, s.handleRemoveUser},

		{"GET /v1/audit", config.RightAdmin, s.handleAudit(false)},
		{"GET /v1/audit/follow", config.RightAdmin, s.handleAudit(true)},
		{"GET /v1/audit/verify", config.RightAdmin, s.withLog(s.handleAuditVerify)},

		{"GET /v1/undo", config.RightAdmin, s.handleCopies},
		{"GET /v1/undo/{record}", config.RightAdmin, s.handlePlanRestore},
		{"POST /v1/undo/{record}", config.RightAdmin, s.handleRestore},
		{"DELETE /v1/undo/{record}", config.RightAdmin, s.handleForget},

		{"POST /v1/plugins", config.RightAdmin, s.pluginStep(installPlugin)},
		{"POST /v1/plugins/{name}/promote", config.RightAdmin, s.pluginStep(promotePlugin)},
		{"POST /v1/plugins/{name}/rollback", config.RightAdmin, s.pluginStep(rollbackPlugin)},
		{"DELETE /v1/plugins/{name}", config.RightAdmin, s.pluginStep(removePlugin)},
		{"GET /v1/shadows", config.RightAdmin, s.withLog(s.handleShadows)},

		{"GET /v1/fixes/{record}", config.RightAdmin, s.handleFix},
		{"GET /v1/exceptions", config.RightAdmin, s.handleExceptions},
		{"POST /v1/exceptions", config.RightAdmin, s.handleAllow},
		{"DELETE /v1/exceptions/{id}", config.RightAdmin, s.handleRevoke},

		{"POST /v1/console", config.RightAdmin, s.handleConsoleLink},

		{"GET /livez", anybody, s.handleLiveness},
		{"GET /healthz", anybody, s.handleHealth},
		{"GET /metrics", config.RightMonitor, s.metrics.serve},
		{"GET /v1/status", config.RightMonitor, s.handleStatus},
		{"POST /v1/reload", config.RightAdmin, s.handleReload},
		{"POST /v1/stop", config.RightAdmin, s.handleStop},
	}
}

package daemon

func (s *Server) auditRoutes() []route { return nil }

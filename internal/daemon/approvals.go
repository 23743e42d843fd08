package daemon

func (s *Server) approvalRoutes() []route { return nil }

package daemon

func (s *Server) inboundRoutes() []route { return nil }

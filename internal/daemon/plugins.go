package daemon

func (s *Server) pluginRoutes() []route { return nil }

package daemon

func (s *Server) hookRoutes() []route { return nil }

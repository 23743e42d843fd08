package daemon

func (s *Server) consoleRoutes() []route { return nil }

func (s *Server) consoleServices() []service { return nil }

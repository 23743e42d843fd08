package daemon

func (s *Server) fleetServices() []service { return nil }

package daemon

func (s *Server) chatServices() []service { return nil }

package policy

import "context"

// Change edits the state folder and reloads, with no other reload in between.
func (s *Store) Change(ctx context.Context, edit func() error) error {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	if err := edit(); err != nil {
		return err
	}
	return s.reload(ctx, onRequest)
}

// RemovalPeriod is how long a module's file may be missing.
const RemovalPeriod = removalPeriod

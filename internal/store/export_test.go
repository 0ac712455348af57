package store

// SetAssemblyPage lets a few records fill many pages.
func (s *Store) SetAssemblyPage(records int) { s.assemblyPage = records }

// AlwaysCopy makes the store remove rows as it would from a very large table.
func (s *Store) AlwaysCopy() { s.maxHoledChunks = 0 }

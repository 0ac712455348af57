package store

// SetAssemblyPage lets a few records fill many pages.
func (s *Store) SetAssemblyPage(records int) { s.assemblyPage = records }

// ActLarge makes the store remove repeats as it would from a very large table.
func (s *Store) ActLarge() { s.maxHoledChunks, s.rowsAtOnce = 0, 400 }

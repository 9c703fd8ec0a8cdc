"""Long jobs: pages spread over workers, and a record from which a stopped job goes on."""

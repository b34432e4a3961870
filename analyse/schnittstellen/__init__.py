"""The providers' wire formats: reading requests and answers, and building requests."""

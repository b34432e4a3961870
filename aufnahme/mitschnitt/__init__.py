"""Recording an application's own traffic: `proxy` and the transport."""

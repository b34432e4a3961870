"""`analyse faelle`: from what a run did to what its cases expect."""

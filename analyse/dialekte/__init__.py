"""From a model's text to calls: `leser` walks the text, `familien` has a file per dialect."""

"""From result objects to a list of blocks, and from blocks to text, Markdown or HTML."""

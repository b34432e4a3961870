"""The HTML report: a summary set by templates, and the cases, which its scripts show."""
